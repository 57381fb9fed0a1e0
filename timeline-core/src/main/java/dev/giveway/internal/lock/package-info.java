/** Locks between the threads of one process. */
@NullMarked
package dev.giveway.internal.lock;

import org.jspecify.annotations.NullMarked;
