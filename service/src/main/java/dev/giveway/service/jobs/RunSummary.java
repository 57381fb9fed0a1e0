package dev.giveway.service.jobs;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Optional;

/**
 * How a run ended.
 *
 * @param error the first failure that exhausted its retries
 */
public record RunSummary(
    long number, Instant opened, Instant ended, Optional<Fault> fault, Optional<String> error) {
  public RunSummary {
    requireNonNull(opened);
    requireNonNull(ended);
  }
}
