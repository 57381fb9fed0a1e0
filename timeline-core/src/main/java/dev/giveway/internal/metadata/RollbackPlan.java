package dev.giveway.internal.metadata;

import dev.giveway.format.CancelRequest;
import dev.giveway.internal.util.Fields;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What a rollback instant undoes: its target, and the data files to delete or deleted. */
public record RollbackPlan(InstantTime target, Action targetAction, List<StoragePath> files)
    implements TableServicePlan {
  /** Decodes a rollback's requested file. Paths are resolved by partition and name. */
  public static RollbackPlan decodePlan(byte[] content) {
    Fields plan = Fields.ofAvro(content);
    List<StoragePath> files = new ArrayList<>();
    for (Fields request : plan.get("RollbackRequests").asList()) {
      String partition = request.get("partitionPath").asText();
      request
          .get("filesToBeDeleted")
          .asTextList()
          .forEach(uri -> files.add(PlanPaths.resolveUri(partition, uri)));
    }
    Fields target = plan.get("instantToRollback");
    return new RollbackPlan(
        InstantTime.of(target.get("commitTime").asText()),
        new Action(target.get("action").asText()),
        files);
  }

  @Override
  public Action getAction() {
    return Action.ROLLBACK;
  }

  @Override
  public byte[] encode(String location) {
    List<Map<String, Object>> requests = new ArrayList<>();
    groupUrisByPartition(location)
        .forEach((partition, uris) ->
            requests.add(
                Map.of(
                    "partitionPath",
                    partition,
                    "fileId",
                    "",
                    "latestBaseInstant",
                    "",
                    "filesToBeDeleted",
                    uris,
                    "logBlocksToBeDeleted",
                    Map.of())));
    return MetadataSchema.ROLLBACK_PLAN.encode(
        Map.of("instantToRollback", encodeTargetInstant(), "RollbackRequests", requests));
  }

  /**
   * Encodes the completed file. The request and the size go in fields that Hudi's schema lacks, so
   * Hudi skips them. They outlive the target, which can be erased.
   */
  public byte[] encodeResult(
      String location,
      InstantTime rollback,
      Duration elapsed,
      Optional<CancelRequest> request,
      long deletedBytes) {
    Map<String, Object> partitions = new TreeMap<>();
    groupUrisByPartition(location)
        .forEach((partition, uris) ->
            partitions.put(
                partition,
                Map.of(
                    "partitionPath",
                    partition,
                    "successDeleteFiles",
                    uris,
                    "failedDeleteFiles",
                    List.of(),
                    "rollbackLogFiles",
                    Map.of(),
                    "logFilesFromFailedCommit",
                    Map.of())));
    return MetadataSchema.ROLLBACK.encode(
        Map.of(
            "startRollbackTime",
            rollback.value(),
            "timeTakenInMillis",
            elapsed.toMillis(),
            "totalFilesDeleted",
            files.size(),
            "commitsRollback",
            List.of(target.value()),
            "partitionMetadata",
            partitions,
            "instantsRollback",
            List.of(encodeTargetInstant()),
            "givewayRequest",
            request.map(CancelRequest::fields).orElse(Map.of()),
            "givewayDeletedBytes",
            deletedBytes));
  }

  private Map<String, String> encodeTargetInstant() {
    return Map.of("commitTime", target.value(), "action", targetAction.name());
  }

  private Map<String, List<String>> groupUrisByPartition(String location) {
    return PlanPaths.byPartition(files, file -> location + "/" + file);
  }
}
