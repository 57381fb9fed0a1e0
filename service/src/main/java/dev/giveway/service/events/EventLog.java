package dev.giveway.service.events;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.journal.JournalReader;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.service.ServiceStore;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.internal.util.Json;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.Timeline;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A table's events, numbered and stored. Writers do nothing for it: {@link #collect} reads their
 * changes from the journal and the timeline afterwards. Thread-safe.
 */
public final class EventLog {
  static final StoragePath DIRECTORY = TablePaths.GIVEWAY.resolve("events");

  private static final StoragePath HEAD = DIRECTORY.resolve("head.json");
  private static final int MAX_RETAINED_EVENTS = 100_000;

  /** Bounds how long one collection holds the table's lock. */
  private static final int ENTRIES_PER_STEP = 500;

  /** The maximum number of past journal entries that a new log includes. */
  private static final int MAX_INITIAL_ENTRIES = 10_000;

  private final Table table;
  private final JournalReader feed;
  private final EventSegments segments;

  EventLog(Table table, int maxRetainedEvents) {
    this.table = table;
    this.feed = new JournalReader(table.storage());
    this.segments =
        new EventSegments(table.storage(), maxRetainedEvents / EventSegments.EVENTS_PER_FILE);
  }

  public static EventLog on(Table table) {
    return new EventLog(table, MAX_RETAINED_EVENTS);
  }

  /** Stores the events of what has changed. If nothing has, it takes no lock and writes nothing. */
  public void collect() {
    Map<Long, JournalReader.Decision> entries = collectBacklog();
    EventLogHead head = readOrCreateHead();
    EventCollector dryRun = collect(table.timeline(), head, entries, feed.findLastSlot());
    dryRun.compareWithTimeline();
    if (shouldStore(head, dryRun)) {
      transact("new events", entries, (transaction, events) -> true);
    }
  }

  /**
   * Makes a change and logs the events that it gives to the consumer, both or neither. They come
   * after the events of every earlier change. See {@link ServiceStore#runTransaction} for the
   * contract.
   */
  @Internal
  public <T> T transact(
      String subject, BiFunction<Transaction, Consumer<Event.Draft>, T> decision) {
    return transact(subject, collectBacklog(), decision);
  }

  /** The newest stored event's sequence number, or zero. */
  public long last() {
    return readHead().map(EventLogHead::last).orElse(0L);
  }

  /**
   * The stored events after a sequence number, oldest first. They are read as the stream is used.
   */
  public Stream<Event> after(long sequence) {
    return readHead().stream()
        .flatMap(head -> {
          long start = Math.max(sequence, segments.getFirstSequence(head) - 1);
          return LongStream.iterate(
                  start, from -> from < head.last(), from -> from + EventSegments.EVENTS_PER_FILE)
              .mapToObj(from ->
                  segments.readEvents(
                      head, from, Math.min(head.last(), from + EventSegments.EVENTS_PER_FILE)));
        })
        .flatMap(List::stream);
  }

  Optional<EventLogHead> readHead() {
    return table.serviceStore().readIfIntact(HEAD, EventLogHead.class);
  }

  EventSegments getSegments() {
    return segments;
  }

  Table getTable() {
    return table;
  }

  private <T> T transact(
      String subject,
      Map<Long, JournalReader.Decision> entries,
      BiFunction<Transaction, Consumer<Event.Draft>, T> decision) {
    return table
        .serviceStore()
        .runTransaction(
            subject,
            transaction -> {
              EventLogHead head = readOrCreateHead();
              EventCollector collector =
                  collect(transaction.getTimeline(), head, entries, feed.findLastSlot());
              collector.compareWithTimeline();
              T result = decision.apply(transaction, collector.getEvents()::add);
              if (shouldStore(head, collector)) {
                saveEvents(transaction, head, collector);
              }
              return result;
            });
  }

  /** Stores a long backlog in steps, and returns the rest. Entries are read outside the lock. */
  private Map<Long, JournalReader.Decision> collectBacklog() {
    table.serviceStore().requireChangeable();
    while (true) {
      EventLogHead seen = readOrCreateHead();
      long last = feed.findLastSlot();
      long end = Math.min(last, getStartSlot(seen.slot(), last) + ENTRIES_PER_STEP);
      Map<Long, JournalReader.Decision> entries = new HashMap<>();
      for (long slot = getStartSlot(seen.slot(), last) + 1; slot <= end; slot++) {
        readEntry(slot).ifPresent(entry -> entries.put(entry.slot(), entry));
      }
      if (end == last) {
        return entries;
      }
      table
          .serviceStore()
          .runTransaction(
              "earlier events",
              transaction -> {
                EventLogHead head = readHead().orElse(seen);
                if (head.slot() == seen.slot()) {
                  saveEvents(
                      transaction, head, collect(transaction.getTimeline(), head, entries, end));
                }
                return true;
              });
    }
  }

  /** The slot to resume after. The journal can have been trimmed past it, or recreated. */
  private long getStartSlot(long collected, long last) {
    return Math.max(feed.findFirstSlot() - 1, collected > last ? 0 : collected);
  }

  private EventCollector collect(
      Timeline timeline, EventLogHead head, Map<Long, JournalReader.Decision> entries, long end) {
    EventCollector collector = new EventCollector(table, timeline, head);
    long start = getStartSlot(head.slot(), end);
    if (start != head.slot()) {
      collector.skipTo(start);
    }
    while (collector.getSlot() < end) {
      long slot = collector.getSlot() + 1;
      Optional.ofNullable(entries.get(slot))
          .or(() -> readEntry(slot))
          .ifPresentOrElse(collector::applyEntry, () -> collector.skipTo(slot));
    }
    return collector;
  }

  private Optional<JournalReader.Decision> readEntry(long slot) {
    try {
      return feed.readEntry(slot);
    } catch (DamagedMetadataException reportedAsGap) {
      return Optional.empty();
    }
  }

  private static boolean shouldStore(EventLogHead head, EventCollector collector) {
    return !collector.getEvents().isEmpty()
        || collector.getSlot() - head.slot() > ENTRIES_PER_STEP / 10;
  }

  private void saveEvents(Transaction transaction, EventLogHead head, EventCollector collector) {
    segments.appendEvents(transaction, head, collector.getEvents());
    transaction.publishFile(HEAD, Json.encode(collector.advanceHead(head)));
  }

  private EventLogHead readOrCreateHead() {
    return readHead()
        .orElseGet(() ->
            new EventLogHead(
                HexFormat.of()
                    .toHexDigits(table.environment().randomUuid().getLeastSignificantBits()),
                Math.max(feed.findFirstSlot() - 1, feed.findLastSlot() - MAX_INITIAL_ENTRIES),
                0,
                Map.of(),
                Set.of()));
  }
}
