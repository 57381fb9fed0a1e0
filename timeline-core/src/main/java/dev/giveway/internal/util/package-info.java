/** Parsing, retries and cancellation, for all modules. */
@NullMarked
package dev.giveway.internal.util;

import org.jspecify.annotations.NullMarked;
