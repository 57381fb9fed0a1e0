package dev.giveway.internal.commands;

import dev.giveway.internal.inspection.InstantDetails;
import dev.giveway.internal.inspection.InstantInspector;
import dev.giveway.internal.inspection.InstantKey;
import dev.giveway.internal.inspection.TableInspector;
import dev.giveway.table.Table;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Polls for changes to instants that match a filter, or that were printed while pending. */
final class TimelineWatcher {
  private final Table table;
  private final InstantInspector inspector;
  private final InstantFilter filter;
  private final Map<InstantKey, Status> statuses = new HashMap<>();
  private final Set<InstantKey> followed = new HashSet<>();
  private Timeline lastTimeline;

  /** The fields whose changes are reported. */
  private record Status(State state, boolean cancelRequested, Optional<Boolean> alive) {
    static Status of(InstantDetails instant) {
      return new Status(instant.state(), instant.cancelRequested(), instant.isHeartbeatAlive());
    }
  }

  /** {@code shown} holds the instants of {@code initialTimeline} that have been printed. */
  TimelineWatcher(
      Table table, InstantFilter filter, Timeline initialTimeline, List<InstantDetails> shown) {
    this.table = table;
    this.inspector = new InstantInspector(table);
    this.filter = filter;
    this.lastTimeline = initialTimeline;
    initialTimeline
        .pending()
        .forEach(
            instant -> statuses.put(InstantKey.of(instant), Status.of(inspector.inspect(instant))));
    for (InstantDetails instant : shown) {
      if (instant.state().isPending()) {
        followed.add(InstantKey.of(instant));
        statuses.put(InstantKey.of(instant), Status.of(instant));
      }
    }
  }

  /** Reloads the timeline, and returns the instants whose status has changed. */
  List<InstantDetails> pollChanges() {
    // Retirement and archival also change an ended instant's files, and are not reported.
    Set<InstantKey> ended =
        lastTimeline.instants().stream()
            .filter(instant -> !instant.isPending())
            .map(InstantKey::of)
            .collect(Collectors.toSet());
    new TableInspector(table).refresh();
    lastTimeline = table.timeline();
    List<InstantDetails> changed = new ArrayList<>();
    for (TableInstant instant : lastTimeline.instants()) {
      InstantKey key = InstantKey.of(instant);
      if (!ended.contains(key)) {
        InstantDetails details = inspector.inspect(instant);
        Status status = Status.of(details);
        if (!status.equals(statuses.put(key, status))
            && (followed.contains(key) || filter.matches(details))) {
          followed.add(key);
          changed.add(details);
        }
      }
    }
    statuses.keySet().removeAll(ended);
    followed.removeAll(ended);
    return changed;
  }
}
