/** Worker threads and temporary files, for the rewriter and the row writer. */
@NullMarked
package dev.giveway.internal.parquet.util;

import org.jspecify.annotations.NullMarked;
