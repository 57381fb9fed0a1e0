package dev.giveway.storage;

import java.time.Instant;

/**
 * A file or directory. {@code modified} is by the store's clock, and means nothing for a directory.
 */
public record FileStatus(StoragePath path, long bytes, Instant modified, boolean folder) {}
