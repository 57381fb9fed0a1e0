/** Rewrites Parquet files a column at a time, and builds the footers that Hudi's index reads. */
@NullMarked
package dev.giveway.records.columns;

import org.jspecify.annotations.NullMarked;
