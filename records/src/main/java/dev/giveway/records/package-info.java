/** Reads and writes the rows of copy-on-write tables. */
@NullMarked
package dev.giveway.records;

import org.jspecify.annotations.NullMarked;
