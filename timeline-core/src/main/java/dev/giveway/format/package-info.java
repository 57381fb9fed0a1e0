/** A table's properties and settings, and the record of a cancellation. */
@NullMarked
package dev.giveway.format;

import org.jspecify.annotations.NullMarked;
