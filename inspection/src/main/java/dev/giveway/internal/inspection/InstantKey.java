package dev.giveway.internal.inspection;

import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;

/** Identifies an instant in all its states. A savepoint and its commit differ only in action. */
public record InstantKey(InstantTime time, Action action) {
  public InstantKey {
    action = action.completesAs();
  }

  public static InstantKey of(TableInstant instant) {
    return new InstantKey(instant.time(), instant.action());
  }

  public static InstantKey of(InstantDetails instant) {
    return new InstantKey(instant.time(), instant.action());
  }
}
