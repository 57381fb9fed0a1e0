/** Hudi's record key bloom filter and key range. */
@NullMarked
package dev.giveway.internal.parquet.bloom;

import org.jspecify.annotations.NullMarked;
