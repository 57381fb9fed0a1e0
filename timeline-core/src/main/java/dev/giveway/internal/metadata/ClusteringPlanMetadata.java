package dev.giveway.internal.metadata;

import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.LogFile;
import dev.giveway.internal.layout.FileSlice;
import dev.giveway.internal.util.Fields;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The content of a clustering plan.
 *
 * @param groups the input files of each rewrite, as paths inside this table
 * @param parameters the strategy's, such as the sort columns
 * @param extra what Giveway adds; empty in a plan that Hudi made
 */
public record ClusteringPlanMetadata(
    List<Group> groups, String strategy, Map<String, String> parameters, Map<String, String> extra)
    implements TableServicePlan {
  /** Hudi's usual strategy, which Giveway's plans name too. */
  public static final String SORT_AND_SIZE =
      "org.apache.hudi.client.clustering.run.strategy.SparkSortAndSizeExecutionStrategy";

  private static final String CANCELLABLE = "giveway.cancellable";
  private static final String PRIORITY = "giveway.priority";
  private static final String TOMBSTONE = "giveway.disarmed";

  /** A {@link FileSlice} as a plan stores it: by path, with no sizes. */
  public record Input(
      FileGroupId group, Optional<StoragePath> baseFile, List<StoragePath> logFiles) {
    public static Input of(FileSlice slice) {
      return new Input(
          slice.fileGroupId(),
          slice.baseFile().map(BaseFile::path),
          slice.logFiles().stream().map(LogFile::path).toList());
    }
  }

  /** Files that are rewritten together, and how many files are expected of them. */
  public record Group(List<Input> inputs, int outputFiles) {}

  public ClusteringPlanMetadata {
    // Parsed here, so that an invalid priority is reported as corruption of the file.
    Integer.parseInt(extra.getOrDefault(PRIORITY, "0"));
  }

  /** A plan made by Giveway. */
  public static ClusteringPlanMetadata of(
      List<Group> groups,
      Map<String, String> parameters,
      int priority,
      boolean cancellable,
      String owner) {
    return new ClusteringPlanMetadata(
        groups,
        SORT_AND_SIZE,
        parameters,
        Map.of(
            PRIORITY,
            Integer.toString(priority),
            CANCELLABLE,
            Boolean.toString(cancellable),
            CommitMetadata.OWNER,
            owner));
  }

  /** A plan with no inputs: it blocks Hudi's archival, and no job can execute it. */
  public static byte[] encodeTombstone() {
    return new ClusteringPlanMetadata(List.of(), SORT_AND_SIZE, Map.of(), Map.of(TOMBSTONE, "true"))
        .encode("");
  }

  /** The requested file of an overwrite, which shares a plan's encoding. */
  public static byte[] encodeWithoutPlan() {
    return MetadataSchema.REQUESTED_REPLACE.encode(Map.of());
  }

  /** Decodes a requested file, or returns empty for an overwrite's. */
  public static Optional<ClusteringPlanMetadata> decode(byte[] content) {
    Fields requested = Fields.ofAvro(content);
    if (!requested.has("clusteringPlan")) {
      throw new IllegalArgumentException("it holds no plan");
    }
    return of(requested);
  }

  /**
   * The same for Hudi's history, which keeps an overwrite's inflight file where a plan would be.
   */
  public static Optional<ClusteringPlanMetadata> decodeIfPlan(byte[] content) {
    return of(Fields.ofAvro(content));
  }

  private static Optional<ClusteringPlanMetadata> of(Fields requested) {
    if (!requested.get("operationType").asTextOr("").equals("CLUSTER")) {
      return Optional.empty();
    }
    Fields plan = requested.get("clusteringPlan");
    List<Group> groups =
        plan.get("inputGroups").asList().stream()
            .map(group ->
                new Group(
                    group.get("slices").asList().stream()
                        .map(ClusteringPlanMetadata::decodeInput)
                        .toList(),
                    (int) group.get("numOutputFileGroups").asLong()))
            .toList();
    Fields strategy = plan.get("strategy");
    return Optional.of(
        new ClusteringPlanMetadata(
            groups,
            strategy.get("strategyClassName").asTextOr(""),
            strategy.get("strategyParams").asTextMap(),
            plan.get("extraMetadata").asTextMap()));
  }

  private static Input decodeInput(Fields slice) {
    String partition = slice.get("partitionPath").asTextOr("");
    String uri = slice.get("dataFilePath").asTextOr("");

    return new Input(
        FileGroupId.of(StoragePath.of(partition).value(), slice.get("fileId").asText()),
        uri.isEmpty() ? Optional.empty() : Optional.of(PlanPaths.resolveUri(partition, uri)),
        slice.get("deltaFilePaths").asTextList().stream()
            .map(logUri -> PlanPaths.resolveUri(partition, logUri))
            .toList());
  }

  @Override
  public Action getAction() {
    return Action.CLUSTERING;
  }

  @Override
  public byte[] encode(String location) {
    List<Map<String, Object>> inputGroups =
        groups.stream()
            .map(group ->
                Map.<String, Object>of(
                    "slices",
                    group.inputs().stream().map(input -> encodeSlice(input, location)).toList(),
                    "metrics",
                    Map.of(),
                    "numOutputFileGroups",
                    group.outputFiles()))
            .toList();
    Map<String, Object> plan =
        Map.of(
            "inputGroups",
            inputGroups,
            "strategy",
            Map.of("strategyClassName", strategy, "strategyParams", parameters),
            "extraMetadata",
            extra,
            "preserveHoodieMetadata",
            true,
            "missingSchedulePartitions",
            List.of());
    return MetadataSchema.REQUESTED_REPLACE.encode(
        Map.of("operationType", "CLUSTER", "clusteringPlan", plan, "extraMetadata", Map.of()));
  }

  private static Map<String, Object> encodeSlice(Input input, String location) {
    return Map.of(
        "fileId",
        input.group().fileId(),
        "partitionPath",
        input.group().partition(),
        "dataFilePath",
        input.baseFile().map(path -> location + "/" + path).orElse(""),
        "deltaFilePaths",
        input.logFiles().stream().map(path -> location + "/" + path).toList(),
        "bootstrapFilePath",
        "");
  }

  public List<Input> getInputs() {
    return groups.stream().flatMap(group -> group.inputs().stream()).toList();
  }

  public List<FileGroupId> getFileGroups() {
    return getInputs().stream().map(Input::group).toList();
  }

  public boolean isTombstone() {
    return extra.containsKey(TOMBSTONE);
  }

  /** Whether the plan itself says that writers may cancel it. */
  public boolean isMarkedCancellable() {
    return Boolean.parseBoolean(extra.get(CANCELLABLE));
  }

  /**
   * Whether writers write to both its old and its new groups, so that it must never be cancelled.
   */
  public boolean resizesBuckets() {
    return strategy.contains("ConsistentBucket") || strategy.contains("ConsistentHashing");
  }

  public int getPriorityOrDefault(int fallback) {
    return extra.containsKey(PRIORITY) ? Integer.parseInt(extra.get(PRIORITY)) : fallback;
  }
}
