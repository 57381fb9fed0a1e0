package dev.giveway.service.events;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.journal.JournalReader;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.text.Texts;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Turns what changed since a {@link EventLogHead} into events. The journal gives Giveway's own
 * changes exactly. Any further change on the timeline is a Hudi writer's.
 */
final class EventCollector {
  private final Table table;
  private final Timeline timeline;
  private final Map<String, State> instants;
  private final Set<String> cancelRequestNames;
  private final List<Event.Draft> events = new ArrayList<>();
  private long slot;

  EventCollector(Table table, Timeline timeline, EventLogHead head) {
    this.table = table;
    this.timeline = timeline;
    this.instants = new TreeMap<>(head.instants());
    this.cancelRequestNames = new TreeSet<>(head.cancels());
    this.slot = head.slot();
  }

  List<Event.Draft> getEvents() {
    return events;
  }

  long getSlot() {
    return slot;
  }

  EventLogHead advanceHead(EventLogHead head) {
    return new EventLogHead(
        head.log(), slot, head.last() + events.size(), instants, cancelRequestNames);
  }

  /** Advances to {@code targetSlot} and reports a gap, for entries that cannot be read. */
  void skipTo(long targetSlot) {
    addEvent(
        table.environment().now(),
        EventType.LOG_GAP,
        Optional.empty(),
        Map.of("afterEntry", Long.toString(slot), "nextEntry", Long.toString(targetSlot + 1)));
    slot = targetSlot;
  }

  void applyEntry(JournalReader.Decision entry) {
    StoragePath directory = table.config().getLayout().getTimelineDirectory();
    for (JournalReader.Change change : entry.changes()) {
      StoragePath path = change.path();
      if (path.parent().equals(directory)) {
        InstantFile.parse(directory, path.name())
            .ifPresent(file -> {
              // A deletion is the only trace of a Hudi writer's instant that was
              // archived before any collection.
              recordTransition(
                  file, entry.at(), change.publish() ? Map.of("owner", entry.owner()) : Map.of());
              if (!change.publish() && !file.state().isPending()) {
                instants.remove(getInstantKey(file));
              }
            });
      } else if (change.publish() && path.parent().equals(TablePaths.CANCEL_REQUESTS)) {
        String[] times = path.name().split("[_.]", 3);
        recordCancelRequest(InstantTime.of(times[0]), InstantTime.of(times[1]), entry.at());
      }
    }
    slot = entry.slot();
  }

  /** Call it once the journal has been read to its end. */
  void compareWithTimeline() {
    Instant now = table.environment().now();
    Map<String, State> active = new TreeMap<>();
    Set<String> activeRequests = new TreeSet<>();
    for (TableInstant instant : timeline.instants()) {
      String key = getInstantKey(instant.latestFile());
      if (instant.state() == State.REQUESTED && !instant.cancelRequested()) {
        // Apache Hudi reverts a plan to requested when its executor fails.
        instants.remove(key, State.INFLIGHT);
      }
      instant.files().forEach(file -> recordTransition(file, now, Map.of()));
      active.put(key, instant.state());
      for (InstantTime requester : instant.cancelRequests()) {
        activeRequests.add(recordCancelRequest(instant.time(), requester, now));
      }
    }
    instants.forEach((key, state) -> {
      if (state.isPending() && !active.containsKey(key)) {
        recordRemovedInstant(key, now);
      }
    });
    instants.clear();
    instants.putAll(active);
    cancelRequestNames.retainAll(activeRequests);
  }

  private void recordRemovedInstant(String key, Instant now) {
    String[] parts = key.split("\\.", 2);
    InstantTime time = InstantTime.of(parts[0]);
    EventType type;
    try {
      boolean archived = timeline.isCommitted(time) && table.serviceStore().isArchived(time);
      type = archived ? EventType.INSTANT_COMPLETED : EventType.INSTANT_ROLLED_BACK;
    } catch (DamagedMetadataException
        | DamagedFileException
        | MissingFileException unreadableHistory) {
      type = EventType.LOG_GAP;
    }
    addEvent(now, type, Optional.of(time), Map.of("action", parts[1]));
  }

  private void recordTransition(InstantFile file, Instant at, Map<String, String> extraDetails) {
    State before = instants.get(getInstantKey(file));
    if (before == null || before.compareTo(file.state()) < 0) {
      instants.put(getInstantKey(file), file.state());
      Map<String, String> details = new TreeMap<>(extraDetails);
      details.put("action", file.action().name());
      file.completionTime().ifPresent(time -> details.put("completionTime", time.value()));
      addEvent(at, EventType.valueOf("INSTANT_" + file.state()), Optional.of(file.time()), details);
    }
  }

  private String recordCancelRequest(InstantTime target, InstantTime requester, Instant at) {
    String name = TablePaths.getCancelRequestPath(target, requester).name();
    if (cancelRequestNames.add(name)) {
      Map<String, String> details = new TreeMap<>(Map.of("requestedBy", requester.value()));
      try {
        timeline
            .find(target)
            .flatMap(table.serviceStore()::readCancelRequest)
            .filter(request -> request.requestedBy().equals(requester))
            .ifPresent(request ->
                details.putAll(Map.of("owner", request.owner(), "reason", request.reason())));
      } catch (DamagedMetadataException | MissingFileException e) {
        details.put("reason", Texts.formatError(e));
      }
      addEvent(at, EventType.CANCEL_REQUESTED, Optional.of(target), details);
    }
    return name;
  }

  private void addEvent(
      Instant at, EventType type, Optional<InstantTime> instant, Map<String, String> details) {
    events.add(new Event.Draft(at, type, instant, Optional.empty(), details));
  }

  private static String getInstantKey(InstantFile file) {
    return file.time() + "." + file.action().completesAs();
  }
}
