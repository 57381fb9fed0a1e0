package dev.giveway.internal.journal;

import dev.giveway.GivewayException;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.DecodedFileCache;
import dev.giveway.internal.util.Fields;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The journal's files: finds the last entry without listing, and creates the next one atomically.
 */
final class JournalStore {
  static final StoragePath FIRST = TablePaths.JOURNAL.resolve("first");

  private final Storage storage;

  /** A slot that was seen to have an entry: where the next search starts. */
  private volatile long lastSeen;

  /** The entry last written or read, which the next transaction will most likely read again. */
  private final DecodedFileCache<JournalEntry> decoded = new DecodedFileCache<>();

  JournalStore(Storage storage) {
    this.storage = storage;
  }

  JournalEntry readLastEntry() {
    return readLastEntry(entry -> false);
  }

  /**
   * As {@link #readLastEntry()}; {@code isRecent} matches the entries that cannot have been
   * trimmed.
   */
  JournalEntry readLastEntry(Predicate<JournalEntry> isRecent) {
    long from = lastSeen;
    while (true) {
      long slot = findLastSlotFrom(from);
      Optional<JournalEntry> entry = slot == 0 ? Optional.of(JournalEntry.NONE) : readEntry(slot);
      // Read last: an empty slot proves the end only if trimming had not reached it.
      long first = entry.filter(isRecent).isPresent() ? 1 : findFirstSlot();
      if (slot < first && first > 1) {
        from = first;
      } else if (entry.isPresent()) {
        lastSeen = slot;
        return entry.get();
      } else if (from > first || first == 1) {
        // The table has been replaced since that slot was seen.
        from = 0;
      } else {
        throw GivewayException.refused(
            "The journal entry "
                + JournalEntry.getPath(slot)
                + " is missing. Stop the table's jobs, then delete "
                + TablePaths.JOURNAL
                + " to start a new journal.");
      }
    }
  }

  /** The first slot that trimming has kept. */
  long findFirstSlot() {
    return storage
        .read(FIRST)
        .map(content -> DamagedMetadataException.decode(FIRST, content, Fields::parseOrdinal))
        .orElse(1L);
  }

  /** An exponential search, followed by a binary search. */
  private long findLastSlotFrom(long filled) {
    long step = 1;
    while (hasEntry(filled + step)) {
      filled += step;
      step *= 2;
    }
    for (step /= 2; step > 0; step /= 2) {
      filled += hasEntry(filled + step) ? step : 0;
    }
    return filled;
  }

  boolean hasEntry(long slot) {
    return storage.stat(JournalEntry.getPath(slot)).isPresent();
  }

  /**
   * Syncs the entry's staged files, creates it if its slot is empty, and returns the entry that
   * owns the slot.
   */
  JournalEntry tryCreateEntry(JournalEntry entry) {
    byte[] content = entry.encode();
    decoded.put(JournalEntry.getPath(entry.slot()), content, entry);
    JournalEntry owner =
        storage.syncThenCreate(
                entry.getDurableStagedPaths(), JournalEntry.getPath(entry.slot()), content)
            ? entry
            : readEntry(entry.slot())
                .orElseThrow(() ->
                    new StorageException(
                        "Journal entry " + entry.slot() + " exists but cannot be read.", null));
    lastSeen = entry.slot();
    return owner;
  }

  Optional<JournalEntry> readEntry(long slot) {
    StoragePath path = JournalEntry.getPath(slot);
    return storage
        .read(path)
        .map(content -> decoded.decode(path, content, bytes -> JournalEntry.decode(slot, bytes)));
  }
}
