package dev.giveway.service.jobs;

import java.time.Duration;

/** Selects the retry policy for a failure. It runs under the table's lock, so it must not block. */
@FunctionalInterface
public interface RetryDecider {
  /** Follows the job's settings, and never retries a permanent fault. */
  RetryDecider DEFAULT =
      (settings, failure) -> {
        double jitter = settings.get(JobSetting.RETRY_JITTER);
        int attempts = settings.get(JobSetting.RETRY_MAX_ATTEMPTS);
        Duration delay = settings.get(JobSetting.RETRY_DELAY);
        return switch (Fault.of(failure)) {
          case GAVE_WAY ->
              RetryPolicy.fixed(
                  settings.get(JobSetting.GAVE_WAY_MAX_ATTEMPTS),
                  settings.get(JobSetting.GAVE_WAY_DELAY),
                  jitter);
          case PERMANENT -> RetryPolicy.NONE;
          case PASSING ->
              switch (settings.get(JobSetting.RETRY_POLICY)) {
                case NONE -> RetryPolicy.NONE;
                case FIXED -> RetryPolicy.fixed(attempts, delay, jitter);
                case EXPONENTIAL ->
                    RetryPolicy.exponential(
                        attempts, delay, settings.get(JobSetting.RETRY_MAX_DELAY), jitter);
              };
        };
      };

  RetryPolicy policyFor(JobSettings settings, Throwable failure);
}
