/** Rollback of pending instants, and removal of the files that they leave. */
@NullMarked
package dev.giveway.internal.rollback;

import org.jspecify.annotations.NullMarked;
