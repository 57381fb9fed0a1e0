/** Normalizes and merges Parquet schemas. */
@NullMarked
package dev.giveway.internal.parquet.schema;

import org.jspecify.annotations.NullMarked;
