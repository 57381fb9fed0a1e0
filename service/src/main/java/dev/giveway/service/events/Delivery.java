package dev.giveway.service.events;

import static java.util.Objects.requireNonNull;

import dev.giveway.GivewayException;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.util.Json;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Sends one table's events to one publisher, at least once and in order. A batch's range is stored
 * before it is sent, and no lock is held while it is. Only that batch is ever in memory.
 */
public final class Delivery {
  private static final int MAX_BATCH_SIZE = 500;

  private final EventLog log;
  private final Table table;
  private final String name;
  private final StoragePath path;
  private final Publisher publisher;
  private final EventFilter filter;

  /** What one call of {@link #sendNext} did. */
  public enum Result {
    /** Every event that was stored when the call began is acknowledged. */
    UP_TO_DATE,
    /** A batch is acknowledged, and another is waiting. */
    MORE,
    /** Another process is sending the next batch. */
    TAKEN
  }

  /** A batch is open while {@code sending} is beyond {@code acknowledged}. */
  record Cursor(String log, long acknowledged, long sending, String sender, Instant since) {
    Cursor {
      requireNonNull(sender);
      requireNonNull(since);
    }
  }

  /** {@code name} identifies the publisher's cursor, for every process that uses it. */
  public Delivery(EventLog log, String name, Publisher publisher, EventFilter filter) {
    this.log = log;
    this.table = log.getTable();
    this.name = name;
    this.path =
        EventLog.DIRECTORY.resolve("publishers/" + Texts.requireName("publisher", name) + ".json");
    this.publisher = publisher;
    this.filter = filter;
  }

  /**
   * Sends the open batch, or else a new one, and acknowledges it. A failure leaves it open.
   *
   * @param takeoverTimeout how long a batch is reserved for the process that opened it
   */
  public Result sendNext(Duration takeoverTimeout) {
    Optional<EventLogHead> found = log.readHead();
    if (found.isEmpty()) {
      return Result.UP_TO_DATE;
    }
    EventLogHead head = found.get();
    Cursor cursor = readCursor(head);
    String owner = table.environment().owner();
    Instant now = table.environment().now();
    if (cursor.acknowledged() >= head.last()) {
      return Result.UP_TO_DATE;
    }
    long start = Math.max(cursor.acknowledged(), log.getSegments().getFirstSequence(head) - 1);
    boolean open = cursor.sending() > start;
    if (open
        && !cursor.sender().equals(owner)
        && Duration.between(cursor.since(), now).abs().compareTo(takeoverTimeout) < 0) {
      return Result.TAKEN;
    }
    long end = open ? cursor.sending() : Math.min(head.last(), start + MAX_BATCH_SIZE);
    List<Event> events =
        log.getSegments().readEvents(head, start, end).stream().filter(filter).toList();
    if (!events.isEmpty()) {
      if (!open) {
        Cursor opened = new Cursor(head.log(), start, end, owner, now);
        if (!compareAndSetCursor(head, cursor, opened)) {
          return Result.TAKEN;
        }
        cursor = opened;
      }
      publishBatch(
          new EventBatch(events.getFirst().id() + "-" + end, table.storage().location(), events));
    }
    if (!compareAndSetCursor(head, cursor, new Cursor(head.log(), end, end, owner, now))) {
      return Result.TAKEN;
    }
    return end < head.last() ? Result.MORE : Result.UP_TO_DATE;
  }

  private void publishBatch(EventBatch batch) {
    try {
      publisher.publish(batch);
    } catch (Exception | LinkageError e) {
      throw new GivewayException(
          GivewayException.Code.FAILED,
          "The publisher "
              + name
              + " failed, and will get the batch again: "
              + Texts.formatError(e),
          e);
    }
  }

  private boolean compareAndSetCursor(EventLogHead head, Cursor expected, Cursor next) {
    long first = log.getSegments().getFirstSequence(head);
    boolean replaced =
        table
            .serviceStore()
            .runTransaction(
                "a batch for " + name,
                transaction -> {
                  if (!readCursor(head).equals(expected)) {
                    return false;
                  }
                  transaction.publishFile(path, Json.encode(next));
                  return true;
                });
    if (replaced && !expected.sender().isEmpty() && expected.acknowledged() < first - 1) {
      LoggerFactory.getLogger(Delivery.class)
          .warn(
              "The publisher {} fell too far behind {}, and has missed the events from {} to {}.",
              name,
              table.storage().location(),
              expected.acknowledged() + 1,
              first - 1);
    }
    return replaced;
  }

  private Cursor readCursor(EventLogHead head) {
    return table
        .serviceStore()
        .readIfIntact(path, Cursor.class)
        .filter(cursor -> head.log().equals(cursor.log()))
        .orElse(new Cursor(head.log(), 0, 0, "", Instant.EPOCH));
  }
}
