/** Linear and curve orders, in memory and external. */
@NullMarked
package dev.giveway.internal.parquet.sort;

import org.jspecify.annotations.NullMarked;
