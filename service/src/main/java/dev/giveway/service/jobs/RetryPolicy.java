package dev.giveway.service.jobs;

import dev.giveway.internal.util.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Decides whether and when failed work is retried, as a pure function of the failures. */
public interface RetryPolicy {
  /** Never retries. */
  RetryPolicy NONE = fixed(1, Duration.ofMillis(1), 0);

  /**
   * Consecutive failures.
   *
   * @param draw a random number from 0 to 1, drawn at the last failure, for jitter
   */
  record Failures(int count, Instant last, double draw) {}

  /** A constant delay. {@code jitter} is the greatest fraction that is added to it. */
  static RetryPolicy fixed(int maxAttempts, Duration delay, double jitter) {
    return new BackoffRetryPolicy(maxAttempts, new Backoff(delay, delay), jitter);
  }

  /** A delay that doubles from {@code delay} until it reaches {@code maxDelay}. */
  static RetryPolicy exponential(
      int maxAttempts, Duration delay, Duration maxDelay, double jitter) {
    return new BackoffRetryPolicy(
        maxAttempts, new Backoff(delay, Collections.max(List.of(delay, maxDelay))), jitter);
  }

  boolean isUsedUp(Failures failures);

  /** When the work may run next, if retries are left. */
  Instant nextRun(Failures failures);

  default boolean mayRun(Failures failures, Instant now) {
    return !isUsedUp(failures) && !now.isBefore(nextRun(failures));
  }
}
