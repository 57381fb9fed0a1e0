package dev.giveway.format;

import dev.giveway.internal.Internal;
import dev.giveway.internal.util.Fields;
import dev.giveway.internal.util.Json;
import dev.giveway.timeline.InstantTime;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The requester and the reason of an instant's cancellation.
 *
 * @param requestedBy the writer's instant, or a new time for an operator or a table service
 * @param owner the requesting process; empty if the request's file is empty
 * @param rival for a write that conflicted, the conflicting instant, or the write itself if there
 *     is none
 */
public record CancelRequest(
    InstantTime requestedBy, String owner, String reason, Optional<InstantTime> rival) {
  /** The longest reason, in characters. */
  public static final int MAX_REASON = 4096;

  /** A request with no conflicting instant. */
  public CancelRequest(InstantTime requestedBy, String owner, String reason) {
    this(requestedBy, owner, reason, Optional.empty());
  }

  /** Decodes a request that another record holds. */
  @Internal
  public static CancelRequest of(Fields request) {
    return of(InstantTime.of(request.get("requestedBy").asText()), request);
  }

  /** Decodes a request's file. The name alone cancels, so an empty file is a request too. */
  @Internal
  public static CancelRequest decode(InstantTime requestedBy, byte[] content) {
    return content.length == 0
        ? new CancelRequest(requestedBy, "", "")
        : of(requestedBy, Fields.ofJson(content));
  }

  private static CancelRequest of(InstantTime requestedBy, Fields request) {
    return new CancelRequest(
        requestedBy,
        request.get("owner").asTextOr(""),
        request.get("reason").asTextOr(""),
        Optional.of(request.get("rival").asTextOr(""))
            .filter(InstantTime::isValid)
            .map(InstantTime::of));
  }

  @Internal
  public byte[] encode() {
    return Json.encode(fields());
  }

  @Internal
  public Map<String, String> fields() {
    Map<String, String> fields =
        new TreeMap<>(Map.of("requestedBy", requestedBy.value(), "owner", owner, "reason", reason));
    rival.ifPresent(time -> fields.put("rival", time.value()));
    return fields;
  }
}
