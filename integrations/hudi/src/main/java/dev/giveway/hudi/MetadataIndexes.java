package dev.giveway.hudi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.HudiKeys;
import dev.giveway.internal.timeline.MetadataWriter;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.Fields;
import dev.giveway.storage.StoragePath;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The indexes in a table's metadata table, as its properties and definitions give them. */
record MetadataIndexes(Set<String> names, Set<String> inflightNames, Fields definitions) {
  static final String RECORD_INDEX = "record_index";
  static final String BLOOM_FILTERS = "bloom_filters";
  private static final String COLUMN_STATS = "column_stats";
  private static final Set<String> MAINTAINED =
      Set.of("files", COLUMN_STATS, "partition_stats", BLOOM_FILTERS, RECORD_INDEX);

  static MetadataIndexes of(TableStore store) {
    TableConfig config = store.getConfig();
    StoragePath path =
        StoragePath.of(
            config
                .property("hoodie.table.index.defs.path")
                .orElse(".hoodie/.index_defs/index.json"));
    byte[] definitions = store.getStorage().read(path).orElse("{}".getBytes(UTF_8));
    return new MetadataIndexes(
        names(config, HudiKeys.METADATA_PARTITIONS),
        names(config, HudiKeys.METADATA_PARTITIONS_INFLIGHT),
        DamagedMetadataException.decode(path, definitions, Fields::ofJson).get("indexDefinitions"));
  }

  private static Set<String> names(TableConfig config, String key) {
    return config.property(key).stream()
        .flatMap(list -> Stream.of(list.split(",")))
        .map(String::strip)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  void requireMaintainable(MetadataWriter.Change change) {
    if (!inflightNames.isEmpty()) {
      throw GivewayException.refused(
          "Hudi is building the index "
              + String.join(", ", inflightNames)
              + ". Wait for that to end, or drop the index.");
    }
    for (String name : names) {
      // A secondary index maps values to keys, so it does not care which file a row is in.
      if (!MAINTAINED.contains(name)
          && !(name.startsWith("secondary_index_") && change == MetadataWriter.Change.FILES)) {
        throw GivewayException.refused(
            "The table has the index "
                + name
                + ", which Giveway cannot maintain through this change. Make the change with Hudi, or drop the index.");
      }
    }
  }

  boolean hasGlobalRecordIndex() {
    return names.contains(RECORD_INDEX)
        && !Boolean.parseBoolean(
            definitions.get(RECORD_INDEX).get("indexOptions").get("isPartitioned").asTextOr(""));
  }

  /** Settings under which Hudi's writer keeps exactly these indexes, and builds or drops none. */
  Map<String, String> toWriteProperties() {
    Map<String, Object> settings = new TreeMap<>();
    settings.put("enable", true);
    settings.put("index.async", true);
    settings.put("auto.delete.partitions", false);
    settings.put("streaming.write.enabled", false);
    settings.put("index.column.stats.enable", names.contains(COLUMN_STATS));
    settings.put("index.partition.stats.enable", names.contains("partition_stats"));
    settings.put("index.bloom.filter.enable", names.contains(BLOOM_FILTERS));
    settings.put("global.record.level.index.enable", hasGlobalRecordIndex());
    settings.put(
        "record.level.index.enable", names.contains(RECORD_INDEX) && !hasGlobalRecordIndex());
    List<String> columns = definitions.get(COLUMN_STATS).get("sourceFields").asTextList();
    if (!columns.isEmpty()) {
      settings.put("index.column.stats.column.list", String.join(",", columns));
    }
    return settings.entrySet().stream()
        .collect(
            Collectors.toMap(
                entry -> "hoodie.metadata." + entry.getKey(),
                entry -> entry.getValue().toString()));
  }
}
