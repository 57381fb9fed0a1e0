/** Column values in memory, their encodings and their sort keys. */
@NullMarked
package dev.giveway.internal.parquet.column;

import org.jspecify.annotations.NullMarked;
