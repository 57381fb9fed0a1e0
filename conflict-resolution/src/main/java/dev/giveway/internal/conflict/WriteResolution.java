package dev.giveway.internal.conflict;

import dev.giveway.timeline.InstantTime;
import java.util.List;

/** What a writer does next. */
public sealed interface WriteResolution {
  /** Request the cancellation of {@code plansToCancel}, and proceed. */
  record Proceed(List<InstantTime> plansToCancel) implements WriteResolution {}

  /** Fail, and cancel nothing. */
  record Conflict(ConcurrentOperation operation) implements WriteResolution {}
}
