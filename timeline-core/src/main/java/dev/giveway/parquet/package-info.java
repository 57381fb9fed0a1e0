/** The exception for a corrupt data file. */
@NullMarked
package dev.giveway.parquet;

import org.jspecify.annotations.NullMarked;
