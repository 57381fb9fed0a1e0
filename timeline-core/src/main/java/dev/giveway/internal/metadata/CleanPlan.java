package dev.giveway.internal.metadata;

import dev.giveway.internal.util.Fields;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The files that a clean instant deletes.
 *
 * @param retainedFrom the earliest commit whose snapshot stays complete. Hudi rejects time travel
 *     before it, and treats every earlier replacecommit as cleaned.
 * @param savepoints those that retained files, which Hudi examines again once they are deleted
 */
public record CleanPlan(
    String retainedFrom,
    String retainedAction,
    String lastCommit,
    List<String> savepoints,
    List<StoragePath> files)
    implements TableServicePlan {
  private static final String POLICY = "KEEP_LATEST_COMMITS";
  private static final String SAVEPOINTS = "savepointed_timestamps";
  private static final int VERSION = 2;

  /** Decodes a clean's requested file. Paths are resolved by partition and name. */
  public static CleanPlan decodePlan(byte[] content) {
    Fields plan = Fields.ofAvro(content);
    if (!plan.has("policy")) {
      throw new IllegalArgumentException("it holds no clean plan");
    }
    List<StoragePath> files = new ArrayList<>();
    plan.get("filePathsToBeDeletedPerPartition")
        .asMap()
        .forEach((partition, infos) ->
            infos.asList().stream()
                .filter(info -> !info.get("isBootstrapBaseFile").isTrue())
                .forEach(info ->
                    files.add(PlanPaths.resolveUri(partition, info.get("filePath").asText()))));
    plan.get("filesToBeDeletedPerPartition")
        .asMap()
        .forEach((partition, names) ->
            names.asTextList().forEach(name -> files.add(PlanPaths.resolveUri(partition, name))));
    Fields earliest = plan.get("earliestInstantToRetain");
    List<String> savepoints =
        Stream.of(plan.get("extraMetadata").asTextMap().getOrDefault(SAVEPOINTS, "").split(",", -1))
            .filter(time -> !time.isEmpty())
            .toList();
    return new CleanPlan(
        earliest.get("timestamp").asTextOr(""),
        earliest.get("action").asTextOr(""),
        plan.get("lastCompletedCommitTimestamp").asTextOr(""),
        savepoints,
        files);
  }

  /**
   * The partitions whose directories one of Hudi's cleans deletes whole, savepointed files
   * included.
   */
  public static List<String> decodeDeletedPartitions(byte[] plan) {
    return Fields.ofAvro(plan).get("partitionsToBeDeleted").asTextList();
  }

  /** Decodes a completed savepoint into the data files that it keeps. */
  public static List<StoragePath> decodeSavepoint(byte[] content) {
    Fields savepoint = Fields.ofAvro(content);
    if (!savepoint.has("savepointedBy")) {
      throw new IllegalArgumentException("it holds no savepoint");
    }
    List<StoragePath> files = new ArrayList<>();
    savepoint
        .get("partitionMetadata")
        .asMap()
        .forEach((partition, kept) ->
            kept.get("savepointDataFile")
                .asTextList()
                .forEach(name -> files.add(PlanPaths.resolveUri(partition, name))));
    return files;
  }

  @Override
  public Action getAction() {
    return Action.CLEAN;
  }

  @Override
  public byte[] encode(String location) {
    return MetadataSchema.CLEAN_PLAN.encode(
        Map.of(
            "earliestInstantToRetain",
            Map.of("timestamp", retainedFrom, "action", retainedAction, "state", "COMPLETED"),
            "lastCompletedCommitTimestamp",
            lastCommit,
            "policy",
            POLICY,
            "version",
            VERSION,
            "filesToBeDeletedPerPartition",
            Map.of(),
            "filePathsToBeDeletedPerPartition",
            PlanPaths.byPartition(
                files,
                file -> Map.of("filePath", location + "/" + file, "isBootstrapBaseFile", false)),
            "partitionsToBeDeleted",
            List.of(),
            "extraMetadata",
            getExtraMetadata()));
  }

  /** Encodes the completed file. */
  public byte[] encodeResult(InstantTime clean, Duration elapsed) {
    Map<String, Object> partitions = new TreeMap<>();
    PlanPaths.byPartition(files, StoragePath::name)
        .forEach((partition, names) ->
            partitions.put(
                partition,
                Map.of(
                    "partitionPath",
                    partition,
                    "policy",
                    POLICY,
                    "deletePathPatterns",
                    names,
                    "successDeleteFiles",
                    names,
                    "failedDeleteFiles",
                    List.of(),
                    "isPartitionDeleted",
                    false)));
    return MetadataSchema.CLEAN.encode(
        Map.of(
            "startCleanTime",
            clean.value(),
            "timeTakenInMillis",
            elapsed.toMillis(),
            "totalFilesDeleted",
            files.size(),
            "earliestCommitToRetain",
            retainedFrom,
            "lastCompletedCommitTimestamp",
            lastCommit,
            "partitionMetadata",
            partitions,
            "version",
            VERSION,
            "extraMetadata",
            getExtraMetadata()));
  }

  private Map<String, String> getExtraMetadata() {
    return savepoints.isEmpty() ? Map.of() : Map.of(SAVEPOINTS, String.join(",", savepoints));
  }
}
