package dev.giveway.internal.inspection;

import dev.giveway.format.CancelRequest;
import dev.giveway.internal.metadata.CleanPlan;
import dev.giveway.internal.metadata.RollbackPlan;
import dev.giveway.internal.util.Fields;
import dev.giveway.storage.StoragePath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The files that a rollback or a clean deletes, and the instants that it rolls back.
 *
 * @param cause the request behind a rollback that Giveway completed; Hudi records none
 * @param sizeInBytes the size of the files that such a rollback deleted, and otherwise zero
 */
public record Deletion(
    List<String> targets, List<String> files, Optional<CancelRequest> cause, long sizeInBytes) {
  static Deletion fromPlan(RollbackPlan rollback) {
    return new Deletion(
        List.of(rollback.target().value()),
        rollback.files().stream().map(StoragePath::value).toList(),
        Optional.empty(),
        0);
  }

  static Deletion fromPlan(CleanPlan clean) {
    return new Deletion(
        List.of(), clean.files().stream().map(StoragePath::value).toList(), Optional.empty(), 0);
  }

  /** Decodes completed metadata, whose paths can be absolute and from a previous table location. */
  static Deletion decode(byte[] content) {
    Fields result = Fields.ofAvro(content);
    if (!result.has("partitionMetadata")) {
      throw new IllegalArgumentException("the field partitionMetadata is missing");
    }
    List<String> files = new ArrayList<>();
    result
        .get("partitionMetadata")
        .asMap()
        .forEach((partition, outcome) ->
            outcome
                .get("successDeleteFiles")
                .asTextList()
                .forEach(path ->
                    files.add(
                        (partition.isEmpty() ? "" : partition + "/")
                            + path.substring(path.lastIndexOf('/') + 1))));
    return new Deletion(
        result.get("commitsRollback").asTextList(),
        files,
        Optional.of(result.get("givewayRequest"))
            .filter(request -> request.has("requestedBy"))
            .map(CancelRequest::of),
        result.get("givewayDeletedBytes").asLong());
  }
}
