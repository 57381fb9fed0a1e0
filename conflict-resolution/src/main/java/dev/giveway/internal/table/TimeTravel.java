package dev.giveway.internal.table;

import dev.giveway.GivewayException;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.Timeline;

/** Truncates a timeline at a past time, if the active commits describe the table at that time. */
public final class TimeTravel {
  private TimeTravel() {}

  public static Timeline truncateTimeline(TableStore store, Timeline timeline, InstantTime time) {
    Timeline earlier = timeline.until(time);
    String reason = null;
    if (earlier.commits().isEmpty()) {
      reason =
          "the active timeline has no commit at or before it"
              + timeline.commits().stream()
                  .findFirst()
                  .map(first -> ". Its first is " + first.time())
                  .orElse("");
    } else if (timeline.start().filter(time::isBefore).isPresent()
        && mayHaveGap(store, earlier.commits().get(0).time(), time)) {
      reason = "commits between its savepoint and that time may have been archived";
    } else if (TableSchemas.findSourceCommit(store, earlier).isEmpty()
        && TableSchemas.findSourceCommit(store, timeline).isPresent()) {
      reason = "no active commit records the schema of that time";
    }
    if (reason != null) {
      throw GivewayException.refused(
          "Cannot read %s as of %s: %s.".formatted(store.getStorage().location(), time, reason));
    }
    return earlier;
  }

  /** Hudi can archive beyond a savepoint, and leave only the savepointed commits active. */
  private static boolean mayHaveGap(TableStore store, InstantTime from, InstantTime to) {
    return !store.getLayout().hasReadableHistory()
        || new ArchivedTimeline(store).hasCommitBetween(from, to);
  }
}
