package dev.giveway.service.jobs;

import static java.util.Objects.requireNonNull;

import dev.giveway.timeline.InstantTime;
import java.util.Optional;

/**
 * The work of one attempt. Nothing is on the timeline until it is admitted.
 *
 * @param plan a plan that another process has scheduled, to be run as it is
 * @param bytes the estimated cost
 */
public record Task(String partition, Optional<InstantTime> plan, long bytes) {
  public Task {
    requireNonNull(partition);
  }
}
