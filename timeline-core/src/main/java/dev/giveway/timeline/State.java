package dev.giveway.timeline;

/** An instant's lifecycle state. If it has files of several states, the last one here counts. */
public enum State {
  REQUESTED,
  INFLIGHT,
  /** Permanently rolled back. Hudi does not know this state. */
  ABORTED,
  COMPLETED;

  public boolean isPending() {
    return this == REQUESTED || this == INFLIGHT;
  }
}
