package dev.giveway.records.columns;

import dev.giveway.GivewayException;
import dev.giveway.internal.DaemonThreads;
import dev.giveway.internal.Internal;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.internal.parquet.rewrite.RewriteOptions;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link ColumnRewriter} writes, and what it may use. Start from {@link #defaults}.
 *
 * @param targetFileBytes the rows are spread evenly over the fewest files of about this size or
 *     less
 * @param rowGroupBytes the compressed size of a row group, lowered to a third of the memory budget
 * @param codec null to keep the codec of the table, or outside a table that of the last input
 * @param zstdLevel ignored by the other codecs
 * @param memoryBytes the heap that one rewrite may fill; divide it among rewrites that run at once
 * @param spillFolder a local directory for sorts that do not fit in memory
 * @param threads how many columns are worked on at once. With 1 all runs on the caller's thread
 * @param executor runs the threads other than the caller's. It may be busy, or reject them
 */
public record RewriteSettings(
    long targetFileBytes,
    long rowGroupBytes,
    @Nullable CompressionCodecName codec,
    int zstdLevel,
    long memoryBytes,
    Path spillFolder,
    int threads,
    Executor executor) {
  private static final long MIN_MEMORY_BYTES = 64 * 1024;
  private static final int MAX_ZSTD_LEVEL = 22;

  public RewriteSettings {
    requireValid(targetFileBytes > 0, "targetFileBytes must be > 0, got " + targetFileBytes + ".");
    requireValid(rowGroupBytes > 0, "rowGroupBytes must be > 0, got " + rowGroupBytes + ".");
    requireValid(
        codec == null || OutputFormat.isWritable(codec),
        "Cannot write the codec " + codec + ". Use gzip, snappy, zstd, lz4_raw or uncompressed.");
    requireValid(
        zstdLevel >= 1 && zstdLevel <= MAX_ZSTD_LEVEL,
        "zstdLevel must be from 1 to " + MAX_ZSTD_LEVEL + ", got " + zstdLevel + ".");
    requireValid(
        memoryBytes >= MIN_MEMORY_BYTES,
        "memoryBytes must be at least 64 KiB, got " + memoryBytes + ".");
    requireValid(threads > 0, "threads must be >= 1, got " + threads + ".");
  }

  private static void requireValid(boolean condition, String message) {
    if (!condition) {
      throw GivewayException.refused(message);
    }
  }

  /**
   * Files of 1 GiB with row groups of 128 MiB, the inherited codec, zstd level 3, two fifths of the
   * heap, the system's temporary directory, and a thread for each processor.
   */
  public static RewriteSettings defaults() {
    return new RewriteSettings(
        1L << 30,
        128L << 20,
        null,
        ParquetFiles.DEFAULT_ZSTD_LEVEL,
        Runtime.getRuntime().maxMemory() / 5 * 2,
        Path.of(System.getProperty("java.io.tmpdir")),
        Runtime.getRuntime().availableProcessors(),
        task -> DaemonThreads.startThread("giveway-rewrite", task));
  }

  public RewriteSettings withTargetFileBytes(long bytes) {
    return with(builder -> builder.targetFileBytes = bytes);
  }

  public RewriteSettings withRowGroupBytes(long bytes) {
    return with(builder -> builder.rowGroupBytes = bytes);
  }

  public RewriteSettings withCodec(CompressionCodecName name) {
    return with(builder -> builder.codec = name);
  }

  public RewriteSettings withZstdLevel(int level) {
    return with(builder -> builder.zstdLevel = level);
  }

  public RewriteSettings withMemoryBytes(long bytes) {
    return with(builder -> builder.memoryBytes = bytes);
  }

  public RewriteSettings withSpillFolder(Path directory) {
    return with(builder -> builder.spillDirectory = directory);
  }

  public RewriteSettings withThreads(int count) {
    return with(builder -> builder.threads = count);
  }

  public RewriteSettings withExecutor(Executor runner) {
    return with(builder -> builder.executor = runner);
  }

  @Internal
  public RewriteOptions toOptions() {
    return new RewriteOptions(
        targetFileBytes, rowGroupBytes, zstdLevel, memoryBytes, spillFolder, threads);
  }

  private RewriteSettings with(Consumer<Builder> change) {
    Builder builder = new Builder();
    change.accept(builder);
    return new RewriteSettings(
        builder.targetFileBytes,
        builder.rowGroupBytes,
        builder.codec,
        builder.zstdLevel,
        builder.memoryBytes,
        builder.spillDirectory,
        builder.threads,
        builder.executor);
  }

  /** A mutable copy. */
  private final class Builder {
    long targetFileBytes = targetFileBytes();
    long rowGroupBytes = rowGroupBytes();
    @Nullable CompressionCodecName codec = codec();
    int zstdLevel = zstdLevel();
    long memoryBytes = memoryBytes();
    Path spillDirectory = spillFolder();
    int threads = threads();
    Executor executor = executor();
  }
}
