/** The commit path that writers and clustering share, and the lifecycle of a plan. */
@NullMarked
package dev.giveway.internal.commit;

import org.jspecify.annotations.NullMarked;
