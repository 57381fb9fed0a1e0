/** Replaces and deletes rows of one file without assembling records. */
@NullMarked
package dev.giveway.internal.parquet.patch;

import org.jspecify.annotations.NullMarked;
