/** What every part of Giveway shares: errors, and the process's clock, threads and randomness. */
@NullMarked
package dev.giveway;

import org.jspecify.annotations.NullMarked;
