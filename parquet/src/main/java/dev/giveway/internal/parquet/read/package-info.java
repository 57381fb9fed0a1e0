/** Decodes column chunks. */
@NullMarked
package dev.giveway.internal.parquet.read;

import org.jspecify.annotations.NullMarked;
