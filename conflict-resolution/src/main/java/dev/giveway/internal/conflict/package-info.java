/** Conflict detection and resolution between writes and clustering plans. */
@NullMarked
package dev.giveway.internal.conflict;

import org.jspecify.annotations.NullMarked;
