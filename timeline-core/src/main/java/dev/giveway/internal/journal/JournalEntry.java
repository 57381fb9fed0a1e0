package dev.giveway.internal.journal;

import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.util.Fields;
import dev.giveway.internal.util.Json;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * One committed transaction in the journal.
 *
 * @param author a random id, unique to the attempt, which identifies the winner of the slot
 * @param subject describes the transaction
 * @param lastTime the greatest instant time allocated so far, so that none is allocated twice
 * @param reservation the instant that this entry lets a Hudi writer complete
 * @param lockWait how long its author waited for the table's lock
 */
record JournalEntry(
    long slot,
    UUID author,
    String owner,
    Instant at,
    String subject,
    InstantTime lastTime,
    List<FileOperation> operations,
    Optional<InstantTime> reservation,
    Duration lockWait) {
  /** The sentinel before the first entry. */
  static final JournalEntry NONE =
      new JournalEntry(
          0,
          new UUID(0, 0),
          "",
          Instant.EPOCH,
          "",
          InstantTime.of("0"),
          List.of(),
          Optional.empty(),
          Duration.ZERO);

  /** HDFS limits the files in a directory, and a busy week makes millions of entries. */
  private static final int ENTRIES_PER_DIRECTORY = 10_000;

  static StoragePath getPath(long slot) {
    return TablePaths.JOURNAL.resolve(slot / ENTRIES_PER_DIRECTORY + "/" + slot + ".json");
  }

  static JournalEntry decode(long slot, byte[] content) {
    Fields entry = Fields.ofJson(content);
    if (entry.get("slot").asLong() != slot || !entry.get("effects").isPresent()) {
      throw new IllegalArgumentException("it is not entry " + slot);
    }
    List<FileOperation> operations = new ArrayList<>();
    for (Fields operation : entry.get("effects").asList()) {
      boolean publish = operation.get("publish").isPresent();
      operations.add(
          new FileOperation(
              publish, StoragePath.of(operation.get(publish ? "publish" : "delete").asText())));
    }
    return new JournalEntry(
        slot,
        UUID.fromString(entry.get("author").asText()),
        entry.get("owner").asText(),
        Instant.ofEpochMilli(entry.get("at").asLong()),
        entry.get("subject").asText(),
        InstantTime.of(entry.get("lastTime").asText()),
        operations,
        Optional.of(entry.get("landing"))
            .filter(Fields::isPresent)
            .map(time -> InstantTime.of(time.asText())),
        Duration.ofMillis(entry.get("lockWait").asLong()));
  }

  byte[] encode() {
    List<Map<String, String>> steps =
        operations.stream()
            .map(operation ->
                Map.of(operation.publish() ? "publish" : "delete", operation.target().value()))
            .toList();
    Map<String, Object> fields =
        new HashMap<>(
            Map.of(
                "slot",
                slot,
                "author",
                author.toString(),
                "owner",
                owner,
                "at",
                at.toEpochMilli(),
                "subject",
                subject,
                "lastTime",
                lastTime.value(),
                "lockWait",
                lockWait.toMillis(),
                "effects",
                steps));
    reservation.ifPresent(time -> fields.put("landing", time.value()));
    return Json.encode(fields);
  }

  /** The staged files that must outlive a power failure. */
  List<StoragePath> getDurableStagedPaths() {
    return IntStream.range(0, operations.size())
        .filter(i -> operations.get(i).publish() && operations.get(i).mustBeDurable())
        .mapToObj(this::getStagedPath)
        .toList();
  }

  /** The path of an operation's file until it is published. */
  StoragePath getStagedPath(int operation) {
    return TablePaths.STAGING.resolve(slot + "_" + author + "_" + operation);
  }
}
