package dev.giveway.internal.metadata;

import dev.giveway.format.CancelRequest;
import dev.giveway.internal.util.Fields;
import dev.giveway.internal.util.Json;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.Map;

/**
 * The content of an aborted file.
 *
 * @param abortedBy the process that finished the rollback
 * @param encodedPlan the plan's requested file in Base64; empty for a write
 */
public record AbortRecord(
    CancelRequest request,
    String abortedBy,
    InstantTime rollback,
    List<StoragePath> deletedFiles,
    long deletedBytes,
    String encodedPlan) {
  public static AbortRecord decode(byte[] content) {
    Fields record = Fields.ofJson(content);

    return new AbortRecord(
        CancelRequest.of(record.get("request")),
        record.get("abortedBy").asText(),
        InstantTime.of(record.get("rollback").asText()),
        record.get("deletedFiles").asTextList().stream().map(StoragePath::of).toList(),
        record.get("deletedBytes").asLong(),
        record.get("plan").asText());
  }

  public byte[] encode() {
    return Json.encode(
        Map.of(
            "request",
            request.fields(),
            "abortedBy",
            abortedBy,
            "rollback",
            rollback.value(),
            "deletedFiles",
            deletedFiles.stream().map(StoragePath::value).toList(),
            "deletedBytes",
            deletedBytes,
            "plan",
            encodedPlan));
  }
}
