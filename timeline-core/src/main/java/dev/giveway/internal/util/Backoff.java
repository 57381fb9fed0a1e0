package dev.giveway.internal.util;

import java.time.Duration;

/**
 * Exponential backoff. The caller sleeps and adds jitter through its {@code Environment}, so that a
 * simulation can replay both.
 */
public record Backoff(Duration initialDelay, Duration maxDelay) {
  /** A backoff whose delay doubles at most {@code maxDoublings} times. */
  public static Backoff ofDoublings(Duration initialDelay, int maxDoublings) {
    return new Backoff(initialDelay, initialDelay.multipliedBy(1L << maxDoublings));
  }

  /** Returns {@code min(initialDelay * 2^(failureCount - 1), maxDelay)}, without overflow. */
  public Duration getDelay(int failureCount) {
    Duration delay = initialDelay;
    for (int i = 1; i < failureCount && !delay.isZero() && delay.compareTo(maxDelay) < 0; i++) {
      delay = delay.multipliedBy(2);
    }
    return delay.compareTo(maxDelay) < 0 ? delay : maxDelay;
  }
}
