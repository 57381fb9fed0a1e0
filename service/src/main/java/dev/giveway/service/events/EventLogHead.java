package dev.giveway.service.events;

import dev.giveway.timeline.State;
import java.util.Map;
import java.util.Set;

/**
 * The position of an event log.
 *
 * @param log random, so that a table recreated at the same location repeats no event id
 * @param slot the last journal entry that has been turned into events
 * @param last the newest event's sequence number
 * @param instants the state last reported of each active instant
 * @param cancels the names of the cancel requests that have been reported and still exist
 */
record EventLogHead(
    String log, long slot, long last, Map<String, State> instants, Set<String> cancels) {
  EventLogHead {
    if (!log.matches("\\p{XDigit}{16}") || slot < 0 || last < 0) {
      throw new IllegalArgumentException(
          "invalid event log head: log=" + log + ", slot=" + slot + ", last=" + last);
    }
    instants = Map.copyOf(instants);
    cancels = Set.copyOf(cancels);
  }
}
