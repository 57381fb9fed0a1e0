package dev.giveway.service.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.internal.timeline.Transaction;
import dev.giveway.internal.util.Json;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/** A log's events, in files of JSON Lines that each hold a fixed range of sequence numbers. */
final class EventSegments {
  static final int EVENTS_PER_FILE = 250;

  private final Storage storage;
  private final int maxRetainedFiles;

  EventSegments(Storage storage, int maxRetainedFiles) {
    this.storage = storage;
    this.maxRetainedFiles = maxRetainedFiles;
  }

  /** The oldest sequence number that is still stored. */
  long getFirstSequence(EventLogHead head) {
    return Math.max(0, getSegmentIndex(head.last()) - maxRetainedFiles) * EVENTS_PER_FILE + 1;
  }

  /**
   * Numbers events from the head on and stores them, and discards the files that are then too old.
   */
  void appendEvents(Transaction transaction, EventLogHead head, List<Event.Draft> drafts) {
    Map<Long, ByteArrayOutputStream> files = new TreeMap<>();
    // A copy of a table has the same log, so its location makes its new event ids unique.
    String origin =
        UUID.nameUUIDFromBytes((head.log() + storage.location()).getBytes(UTF_8))
            .toString()
            .replace("-", "")
            .substring(16);
    long sequence = head.last();
    for (Event.Draft draft : drafts) {
      sequence++;
      ByteArrayOutputStream file =
          files.computeIfAbsent(
              getSegmentIndex(sequence), segmentIndex -> new ByteArrayOutputStream());
      if (sequence == head.last() + 1) {
        storage.read(getSegmentPath(head, getSegmentIndex(sequence))).ifPresent(file::writeBytes);
      }
      file.writeBytes(
          Json.encode(
              new Event(
                  origin + "-" + sequence,
                  sequence,
                  storage.location(),
                  draft.time(),
                  draft.type().entity(),
                  draft.type(),
                  draft.instant(),
                  draft.job(),
                  draft.details())));
    }
    files.forEach((segmentIndex, content) -> {
      transaction.publishFile(getSegmentPath(head, segmentIndex), content.toByteArray());
      if (segmentIndex > getSegmentIndex(head.last()) && segmentIndex > maxRetainedFiles) {
        transaction.deleteFile(getSegmentPath(head, segmentIndex - maxRetainedFiles - 1));
      }
    });
  }

  /** The stored events after one sequence number and up to another. */
  List<Event> readEvents(EventLogHead head, long after, long last) {
    List<Event> events = new ArrayList<>();
    for (long segmentIndex = getSegmentIndex(after + 1);
        after < last && segmentIndex <= getSegmentIndex(last);
        segmentIndex++) {
      StoragePath path = getSegmentPath(head, segmentIndex);
      for (String line :
          new String(storage.read(path).orElse(new byte[0]), UTF_8).lines().toList()) {
        try {
          events.add(Json.decode(line.getBytes(UTF_8), Event.class));
        } catch (IllegalArgumentException e) {
          LoggerFactory.getLogger(EventSegments.class)
              .warn(
                  "A line in {} of {} is not a valid event, and is skipped.",
                  path,
                  storage.location());
        }
      }
    }
    return events.stream()
        .filter(event -> event.sequence() > after && event.sequence() <= last)
        .toList();
  }

  private static long getSegmentIndex(long sequence) {
    return (sequence - 1) / EVENTS_PER_FILE;
  }

  private static StoragePath getSegmentPath(EventLogHead head, long segmentIndex) {
    return EventLog.DIRECTORY.resolve(head.log() + "/" + segmentIndex + ".jsonl");
  }
}
