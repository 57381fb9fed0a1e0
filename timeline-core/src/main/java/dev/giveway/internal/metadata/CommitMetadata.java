package dev.giveway.internal.metadata;

import dev.giveway.files.FileGroupId;
import dev.giveway.internal.util.Fields;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The content of a completed commit, or of a writer's inflight file.
 *
 * @param operation Hudi's name for it, such as {@code UPSERT} or {@code CLUSTER}
 * @param replaced the ids of the file groups that a replacecommit retires, by partition
 */
public record CommitMetadata(
    String operation,
    List<WriteStat> stats,
    Map<String, List<String>> replaced,
    Map<String, String> extra) {
  /** The key in {@link #extra} of the table's Avro schema, without meta columns. */
  public static final String SCHEMA = "schema";

  /** The key in {@link #extra} of the schema with column ids, which schema-on-read needs. */
  public static final String INTERNAL_SCHEMA = "latest_schema";

  /** The key in {@link #extra} of the process that wrote this. Hudi's files lack it. */
  public static final String OWNER = "giveway.owner";

  private static final Set<String> SERVICES = Set.of("CLUSTER", "COMPACT", "LOG_COMPACT", "INDEX");

  /** Decodes Avro, or the JSON of table version 6. */
  public static CommitMetadata decode(byte[] content) {
    Fields commit =
        content.length > 0 && content[0] == '{' ? Fields.ofJson(content) : Fields.ofAvro(content);
    if (!commit.has("partitionToWriteStats")) {
      throw new IllegalArgumentException("it holds no commit");
    }
    List<WriteStat> stats = new ArrayList<>();
    commit
        .get("partitionToWriteStats")
        .asMap()
        .forEach((partition, files) ->
            files.asList().forEach(stat -> stats.add(WriteStat.decode(partition, stat))));
    Map<String, List<String>> replaced = new TreeMap<>();
    commit
        .get("partitionToReplaceFileIds")
        .asMap()
        .forEach((partition, ids) -> replaced.put(partition, ids.asTextList()));
    return new CommitMetadata(
        commit.get("operationType").asTextOr("UNKNOWN"),
        stats,
        replaced,
        commit.get("extraMetadata").asTextMap());
  }

  /** Encodes this for a file of the given action. Inflight files always take a commit's form. */
  public byte[] encode(Action action) {
    Map<String, List<Map<String, Object>>> byPartition = new TreeMap<>();
    stats.forEach(stat ->
        byPartition
            .computeIfAbsent(stat.group().partition(), key -> new ArrayList<>())
            .add(stat.toFields()));
    MetadataSchema form =
        action.completesAs().equals(Action.REPLACE_COMMIT)
            ? MetadataSchema.REPLACE_COMMIT
            : MetadataSchema.COMMIT;
    return form.encode(
        Map.of(
            "partitionToWriteStats",
            byPartition,
            "compacted",
            false,
            "extraMetadata",
            extra,
            "operationType",
            operation,
            "partitionToReplaceFileIds",
            replaced));
  }

  /** Whether a table service made it, moving rows without changing them. */
  public boolean isTableService() {
    return SERVICES.contains(operation);
  }

  public Optional<String> getSchema() {
    return Optional.ofNullable(extra.get(SCHEMA))
        .filter(text -> text.stripLeading().startsWith("{"));
  }

  /** The paths of the files that it wrote, or empty if a write statistic has no path. */
  public Optional<PathSet> getRecordedFiles() {
    return stats.stream().anyMatch(stat -> stat.path().isEmpty())
        ? Optional.empty()
        : Optional.of(PathSet.of(stats.stream().map(stat -> StoragePath.of(stat.path()))));
  }

  public List<FileGroupId> getReplacedGroups() {
    return replaced.entrySet().stream()
        .flatMap(ids -> ids.getValue().stream().map(id -> FileGroupId.of(ids.getKey(), id)))
        .toList();
  }

  /** The approximate size of this object in memory. */
  public long estimateHeapBytes() {
    long bytesPerStat = 400;
    long bytesPerString = 80;
    return bytesPerStat * stats.size()
        + bytesPerString * replaced.values().stream().mapToLong(List::size).sum()
        + extra.values().stream().mapToLong(text -> bytesPerString + text.length()).sum();
  }
}
