package dev.giveway.internal.journal;

import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Reads the journal's entries in order. It takes no lock and writes nothing. Thread-safe. */
public final class JournalReader {
  private final JournalStore slots;

  /** One entry. Its changes are certain to happen, but those of the last may not have yet. */
  public record Decision(
      long slot, Instant at, String owner, Duration lockWait, List<Change> changes) {}

  /** A file that an entry publishes, or else deletes. */
  public record Change(boolean publish, StoragePath path) {}

  public JournalReader(Storage storage) {
    this.slots = new JournalStore(storage);
  }

  /** The oldest slot that trimming has kept. */
  public long findFirstSlot() {
    return slots.findFirstSlot();
  }

  /** The newest slot, or zero if the journal is empty. */
  public long findLastSlot() {
    return slots.readLastEntry().slot();
  }

  /** Whether a slot has an entry, at the cost of one storage call. */
  public boolean hasEntry(long slot) {
    return slots.hasEntry(slot);
  }

  /** A slot's entry, or empty if it is still to come or has been trimmed. */
  public Optional<Decision> readEntry(long slot) {
    return slots
        .readEntry(slot)
        .map(entry ->
            new Decision(
                slot,
                entry.at(),
                entry.owner(),
                entry.lockWait(),
                entry.operations().stream()
                    .map(operation -> new Change(operation.publish(), operation.target()))
                    .toList()));
  }
}
