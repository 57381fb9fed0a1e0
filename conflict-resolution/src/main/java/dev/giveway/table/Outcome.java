package dev.giveway.table;

import dev.giveway.format.CancelRequest;
import dev.giveway.timeline.InstantTime;

/** How a clustering plan ended. It ends exactly once. */
public sealed interface Outcome {
  /** The plan's instant time. */
  InstantTime time();

  /** The plan's files replaced its inputs. */
  record Completed(InstantTime time) implements Outcome {}

  /** The plan was rolled back because of {@code request}. */
  record Aborted(InstantTime time, CancelRequest request) implements Outcome {
    /** The time of the conflicting write, or of an operator's request. */
    public InstantTime requestedBy() {
      return request.requestedBy();
    }
  }
}
