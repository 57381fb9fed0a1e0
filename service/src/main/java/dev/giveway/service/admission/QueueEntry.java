package dev.giveway.service.admission;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Optional;

/**
 * A waiter or a holder, as every server sees it.
 *
 * @param holds the queue whose slot it has; nothing while it waits
 * @param at when it joined the queue, or got its slot
 */
public record QueueEntry(
    Request request, String server, Optional<Lane> holds, Instant at, long memoryBytes) {
  public QueueEntry {
    requireNonNull(request);
  }
}
