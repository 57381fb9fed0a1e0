/** Keeps the checkpoints that Hudi's writers store in commit metadata where they look for them. */
@NullMarked
package dev.giveway.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
