/** Encodes column chunks. */
@NullMarked
package dev.giveway.internal.parquet.write;

import org.jspecify.annotations.NullMarked;
