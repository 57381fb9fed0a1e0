/** Reads schemas, metadata and writer settings from Parquet footers. */
@NullMarked
package dev.giveway.internal.parquet.footer;

import org.jspecify.annotations.NullMarked;
