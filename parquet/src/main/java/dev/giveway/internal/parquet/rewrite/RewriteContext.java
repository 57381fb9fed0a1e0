package dev.giveway.internal.parquet.rewrite;

import dev.giveway.Progress;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.internal.parquet.schema.OutputColumns;
import dev.giveway.internal.parquet.util.Workers;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * The state that all stages of one rewrite share.
 *
 * @param isPatch whether the output is an input's next version, which may stay compressed as it was
 */
public record RewriteContext(
    OutputColumns columns,
    RewriteOptions options,
    OutputFormat format,
    Workers workers,
    Progress progress,
    long rowCount,
    boolean isPatch) {
  public MemoryBudget getMemoryBudget() {
    return new MemoryBudget(columns, options, format.codec());
  }

  /**
   * The codec whose input pages may be copied without recompression, or null. A sort preserves no
   * page, and a non-default zstd level requires recompression.
   */
  @Nullable CompressionCodecName getReusableCodec() {
    boolean defaultLevel =
        format.codec() != CompressionCodecName.ZSTD
            || options.zstdLevel() == ParquetFiles.DEFAULT_ZSTD_LEVEL;
    return columns.sortLeaves.length == 0 && defaultLevel ? format.codec() : null;
  }

  /** Throws if the rewrite should stop. */
  public void checkCancelled() {
    workers.checkCancelled();
  }
}
