package dev.giveway.hudi;

import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.metadata.HoodieBackedTableMetadata;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.storage.StoragePathInfo;

/** One read of the metadata table's {@code files} partition, by Hudi's own reader. */
final class MetadataListing {
  private MetadataListing() {}

  /** The size of each listed file in {@code partitions}, or in all partitions if it is empty. */
  static Map<StoragePath, Long> readListing(
      TableStore store, Optional<Collection<String>> partitions) {
    try (EngineSession engine = Engine.current().open(store.getStorage())) {
      return readListing(
          engine.context().getStorageConf(), store.getStorage().location(), partitions);
    } catch (Exception e) {
      throw HudiFailures.wrapFailure(
          "Cannot read the metadata table of " + store.getStorage().location(), e);
    }
  }

  private static Map<StoragePath, Long> readListing(
      StorageConfiguration<?> configuration,
      String location,
      Optional<Collection<String>> partitions)
      throws IOException {
    HoodieTableMetaClient table =
        HoodieTableMetaClient.builder().setConf(configuration).setBasePath(location).build();
    try (HoodieBackedTableMetadata metadata =
        new HoodieBackedTableMetadata(
            new HoodieLocalEngineContext(configuration),
            table.getStorage(),
            HoodieMetadataConfig.newBuilder().enable(true).build(),
            location)) {
      if (!metadata.enabled()) {
        throw new IOException("Hudi could not open it");
      }
      Map<String, String> partitionsByUri = new HashMap<>();
      for (String partition :
          partitions.isPresent() ? partitions.get() : metadata.getAllPartitionPaths()) {
        partitionsByUri.put(
            FSUtils.constructAbsolutePath(table.getBasePath(), partition).toString(), partition);
      }
      Map<String, List<StoragePathInfo>> listed =
          metadata.getAllFilesInPartitions(partitionsByUri.keySet());
      Map<StoragePath, Long> sizes = new HashMap<>();
      partitionsByUri.forEach((uri, partition) -> {
        for (StoragePathInfo file : listed.getOrDefault(uri, List.of())) {
          sizes.put(StoragePath.of(partition).resolve(file.getPath().getName()), file.getLength());
        }
      });
      return sizes;
    }
  }
}
