package dev.giveway.internal.parquet.rewrite;

import java.nio.file.Path;

/** The values of a validated {@code RewriteSettings} that the stages of a rewrite read. */
public record RewriteOptions(
    long targetFileBytes,
    long rowGroupBytes,
    int zstdLevel,
    long memoryBytes,
    Path spillDirectory,
    int threadCount) {}
