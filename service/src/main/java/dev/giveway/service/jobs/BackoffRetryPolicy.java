package dev.giveway.service.jobs;

import dev.giveway.internal.util.Backoff;
import java.time.Instant;

/** The built-in retry policies: a backoff, plus a random fraction of up to {@code jitter}. */
record BackoffRetryPolicy(int maxAttempts, Backoff backoff, double jitter) implements RetryPolicy {
  enum Kind {
    NONE,
    FIXED,
    EXPONENTIAL
  }

  @Override
  public boolean isUsedUp(Failures failures) {
    return failures.count() >= maxAttempts;
  }

  @Override
  public Instant nextRun(Failures failures) {
    long delayMillis = backoff.getDelay(failures.count()).toMillis();
    return failures.last().plusMillis(Math.round(delayMillis * (1 + jitter * failures.draw())));
  }
}
