package dev.giveway.hudi;

import dev.giveway.internal.Internal;
import dev.giveway.internal.timeline.MetadataReader;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.StoragePath;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/** Lists the metadata table. No class of Hudi's is loaded until there is something to read. */
@Internal
public final class HudiMetadataReader implements MetadataReader {
  @Override
  public boolean isUsable() {
    return Engine.find().isPresent();
  }

  @Override
  public Map<StoragePath, Long> listFiles(TableStore store, Collection<String> partitions) {
    return MetadataListing.readListing(store, Optional.of(partitions));
  }

  @Override
  public Map<StoragePath, Long> listAllFiles(TableStore store) {
    return MetadataListing.readListing(store, Optional.empty());
  }
}
