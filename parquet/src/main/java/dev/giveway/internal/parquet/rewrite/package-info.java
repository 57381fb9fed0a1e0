/** Loads batches of rows within a memory budget, and writes them to files. */
@NullMarked
package dev.giveway.internal.parquet.rewrite;

import org.jspecify.annotations.NullMarked;
