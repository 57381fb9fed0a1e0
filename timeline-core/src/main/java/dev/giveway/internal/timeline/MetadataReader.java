package dev.giveway.internal.timeline;

import dev.giveway.storage.StoragePath;
import java.util.Collection;
import java.util.Map;
import java.util.ServiceLoader;

/**
 * Hudi's own reader of the file listing in its metadata table. {@code giveway-hudi} provides it
 * through {@link ServiceLoader}. It takes no lock and writes nothing.
 */
public interface MetadataReader {
  /** Whether the classes of Hudi that it needs are available. */
  boolean isUsable();

  /** The size in bytes of each file that the metadata table lists in {@code partitions}. */
  Map<StoragePath, Long> listFiles(TableStore store, Collection<String> partitions);

  /** As {@link #listFiles}, for every partition that the metadata table lists. */
  Map<StoragePath, Long> listAllFiles(TableStore store);
}
