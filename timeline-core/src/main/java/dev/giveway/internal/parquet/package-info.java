/** Runs parquet-java on Giveway's storage, with no Hadoop file system or configuration. */
@NullMarked
package dev.giveway.internal.parquet;

import org.jspecify.annotations.NullMarked;
