package dev.giveway.internal.metadata;

import dev.giveway.storage.StoragePath;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Data files as Hudi's plans name them: by partition, with an absolute URI. */
final class PlanPaths {
  private PlanPaths() {}

  /** Uses only the URI's last part, since the rest is stale once the table is copied or moved. */
  static StoragePath resolveUri(String partition, String uri) {
    return StoragePath.of(partition).resolve(uri.substring(uri.lastIndexOf('/') + 1));
  }

  static <T> Map<String, List<T>> byPartition(
      List<StoragePath> files, Function<StoragePath, T> form) {
    return files.stream()
        .collect(
            Collectors.groupingBy(
                file -> file.parent().value(),
                TreeMap::new,
                Collectors.mapping(form, Collectors.toList())));
  }
}
