/** Reads a user's Parquet, Avro, JSON and CSV files. */
@NullMarked
package dev.giveway.records.internal.input;

import org.jspecify.annotations.NullMarked;
