/** Reads Parquet files as Avro rows. */
@NullMarked
package dev.giveway.records.internal.read;

import org.jspecify.annotations.NullMarked;
