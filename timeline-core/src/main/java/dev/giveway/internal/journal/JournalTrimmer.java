package dev.giveway.internal.journal;

import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.LongPredicate;

/** Finds and deletes the journal entries that no stalled process can still be racing for. */
final class JournalTrimmer {
  /** The longest stall that the journal fences. */
  private static final Duration RETENTION = Duration.ofDays(7);

  private final Storage storage;

  JournalTrimmer(Storage storage) {
    this.storage = storage;
  }

  /**
   * The first slot to keep. Ages are counted back from the last entry, on the store's own clock.
   */
  long findFirstRetainedSlot(long first, long last) {
    Optional<Instant> cutoff = findModificationTime(last).map(time -> time.minus(RETENTION));
    LongPredicate expired =
        slot ->
            cutoff.isPresent()
                && findModificationTime(slot).filter(cutoff.get()::isAfter).isPresent();
    if (!expired.test(first)) {
      return first;
    }
    long lastExpired = first;
    long retained = last;
    while (retained - lastExpired > 1) {
      long middle = (lastExpired + retained) / 2;
      if (expired.test(middle)) {
        lastExpired = middle;
      } else {
        retained = middle;
      }
    }
    // The newest old entry stays, so that every deleted slot was followed more than a week ago.
    return lastExpired;
  }

  void deleteBefore(long first) {
    StoragePath current = JournalEntry.getPath(first).parent();
    for (String directory : storage.names(TablePaths.JOURNAL)) {
      if (directory.matches("\\d{1,15}")
          && Long.parseLong(directory) < Long.parseLong(current.name())) {
        storage.deleteFolder(TablePaths.JOURNAL.resolve(directory));
      }
    }
    storage.deleteAll(
        storage.names(current).stream()
            .filter(name ->
                name.matches("\\d{1,18}\\.json")
                    && Long.parseLong(name.substring(0, name.indexOf('.'))) < first)
            .map(current::resolve)
            .toList());
  }

  private Optional<Instant> findModificationTime(long slot) {
    return storage.stat(JournalEntry.getPath(slot)).map(FileStatus::modified);
  }
}
