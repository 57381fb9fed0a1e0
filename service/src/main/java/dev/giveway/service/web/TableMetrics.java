package dev.giveway.service.web;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.inspection.InstantDetails;
import dev.giveway.internal.inspection.InstantInspector;
import dev.giveway.internal.inspection.InstantReport;
import dev.giveway.internal.journal.JournalReader;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.slf4j.LoggerFactory;

/**
 * Counts what has happened to one table since a start time, whichever process did it. It only
 * reads: the timeline, and the journal for lock waits and for instants that were archived between
 * updates. One thread at a time may update it.
 */
final class TableMetrics {
  private static final int MAX_ENTRIES = 10_000;

  private final Table table;
  private final Instant since;
  private final JournalReader journal;
  private final Counter writeCommits;
  private final Counter serviceCommits;
  private final Counter conflicts;
  private final Counter cancellations;
  private final Counter wastedBytes;
  private final Timer lockWaits;
  private final Map<String, InstantTime> counted = new HashMap<>();

  /** Completed and aborted instant files that are in the journal, but in no listing yet. */
  private final Set<InstantFile> announced = new HashSet<>();

  private long slot;
  private volatile List<TableInstant> pending = List.of();

  TableMetrics(Table table, String location, Instant since, MeterRegistry registry) {
    this.table = table;
    this.since = since;
    this.journal = new JournalReader(table.storage());
    BiFunction<String, String, Counter.Builder> counter =
        (name, description) ->
            Counter.builder("giveway." + name).description(description).tag("table", location);
    this.writeCommits =
        counter.apply("commits", "Completed commits").tag("kind", "write").register(registry);
    this.serviceCommits =
        counter.apply("commits", "Completed commits").tag("kind", "service").register(registry);
    this.conflicts =
        counter
            .apply("conflicts", "Writes that were rolled back after a conflict")
            .register(registry);
    this.cancellations =
        counter.apply("cancellations", "Plans that ended aborted").register(registry);
    this.wastedBytes =
        counter
            .apply("wasted", "Data that was written and then rolled back")
            .baseUnit("bytes")
            .register(registry);
    this.lockWaits =
        Timer.builder("giveway.lock.wait")
            .description("Waits for the table's lock")
            .tag("table", location)
            .serviceLevelObjectives(
                Duration.ofMillis(10),
                Duration.ofMillis(100),
                Duration.ofSeconds(1),
                Duration.ofSeconds(10))
            .register(registry);
    Gauge.builder("giveway.pending.instants", () -> pending.size())
        .description("Requested and inflight instants")
        .tag("table", location)
        .register(registry);
    Gauge.builder("giveway.oldest.pending.age", this::getOldestPendingAgeSeconds)
        .description("Zero if no instant is pending")
        .baseUnit("seconds")
        .tag("table", location)
        .register(registry);
  }

  /** Counts what is new, and returns the timeline. After a failure nothing is counted twice. */
  Timeline update() {
    table.serviceStore().refresh();
    Timeline timeline = table.timeline();
    pending = timeline.pending();
    timeline.instants().forEach(this::recordInstant);
    StoragePath directory = table.config().getLayout().getTimelineDirectory();
    long last = journal.findLastSlot();
    for (JournalReader.Decision entry : readEntriesUpTo(last)) {
      entry.changes().stream()
          .filter(change -> change.publish() && change.path().parent().equals(directory))
          .flatMap(change -> InstantFile.parse(directory, change.path().name()).stream())
          .filter(file -> !file.state().isPending())
          .forEach(announced::add);
      lockWaits.record(entry.lockWait());
    }
    slot = last;
    announced.stream()
        .filter(file -> isArchived(timeline, file.time()))
        .forEach(file -> recordInstant(new TableInstant(List.of(file), List.of())));
    announced.removeIf(file -> counted.containsKey(file.path().name()));
    counted.values().removeIf(time -> isArchived(timeline, time));
    return timeline;
  }

  private static boolean isArchived(Timeline timeline, InstantTime time) {
    return timeline.find(time).isEmpty() && timeline.start().filter(time::isBefore).isPresent();
  }

  private Collection<JournalReader.Decision> readEntriesUpTo(long last) {
    Deque<JournalReader.Decision> entries = new ArrayDeque<>();
    for (long next = last; next > Math.max(slot, last - MAX_ENTRIES); next--) {
      try {
        Optional<JournalReader.Decision> entry =
            journal
                .readEntry(next)
                .filter(found -> found.at().toEpochMilli() >= since.toEpochMilli());
        if (entry.isEmpty()) {
          break;
        }
        entries.addFirst(entry.get());
      } catch (DamagedMetadataException e) {
        LoggerFactory.getLogger(TableMetrics.class)
            .warn(
                "The metrics skip journal entry {} of {}. {}",
                next,
                table.storage().location(),
                e.getMessage());
      }
    }
    return entries;
  }

  private void recordInstant(TableInstant instant) {
    String key = instant.latestFile().path().name();
    if (instant.isPending() || counted.containsKey(key)) {
      return;
    }
    if (instant.state() == State.ABORTED) {
      if (instant.action().equals(Action.CLUSTERING)
          && new InstantInspector(table)
              .inspect(instant)
              .getEndTime()
              .filter(this::isRecent)
              .isPresent()) {
        cancellations.increment();
      }
    } else if (isRecent(instant.completionTime().orElse(instant.time()))) {
      if (instant.isCommit()) {
        boolean service =
            !instant.files().getFirst().action().equals(instant.action())
                || (instant.action().equals(Action.REPLACE_COMMIT)
                    && readDetails(instant).getRequestedAction().equals(Action.CLUSTERING));
        (service ? serviceCommits : writeCommits).increment();
      } else if (instant.action().equals(Action.ROLLBACK)) {
        InstantDetails rollback = readDetails(instant);
        rollback.findConflict().ifPresent(conflict -> conflicts.increment());
        rollback
            .deletion()
            .ifPresent(deletion -> wastedBytes.increment((double) deletion.sizeInBytes()));
      }
    }
    counted.put(key, instant.time());
  }

  private InstantDetails readDetails(TableInstant completed) {
    InstantInspector inspector = new InstantInspector(table);
    InstantDetails active = inspector.inspect(completed);
    return active.commit().isPresent() || active.deletion().isPresent()
        ? active
        : InstantReport.openHistory(table)
            .flatMap(history -> history.findInstant(completed.time()))
            .map(inspector::inspect)
            .orElse(active);
  }

  private boolean isRecent(InstantTime time) {
    return !time.isBefore(InstantTime.at(since, table.zone()));
  }

  private double getOldestPendingAgeSeconds() {
    return pending.stream()
        .flatMap(instant -> instant.time().moment(table.zone()).stream())
        .findFirst()
        .map(oldest ->
            Math.max(0, Duration.between(oldest, table.environment().now()).toMillis() / 1000.0))
        .orElse(0.0);
  }
}
