package dev.giveway.internal.inspection;

import dev.giveway.format.CancelRequest;
import dev.giveway.timeline.InstantTime;

/** The reported fields of a {@link CancelRequest}. */
public record Cancellation(InstantTime requestedBy, String owner, String reason) {
  public static Cancellation of(CancelRequest request) {
    return new Cancellation(request.requestedBy(), request.owner(), request.reason());
  }
}
