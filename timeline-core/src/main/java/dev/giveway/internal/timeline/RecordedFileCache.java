package dev.giveway.internal.timeline;

import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.PathSet;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The data files that a commit is known to record, shared between processes through one file.
 *
 * <p>A completed commit never changes, so an entry cannot become wrong, and a missing entry only
 * costs a lookup. The file therefore needs no lock, and may be lost or overwritten. Thread-safe.
 */
public final class RecordedFileCache {
  public static final StoragePath FILE = TablePaths.GIVEWAY.resolve("recorded-files");

  /** Limits how often a large cache is rewritten, relative to its size. */
  private static final int SAVED_PER_UNSAVED_ENTRY = 1000;

  private static final int MIN_UNSAVED_ENTRIES = 32;

  /** Bounds the memory of a process that only reads. */
  private static final int MAX_UNSAVED_ENTRIES = 1 << 18;

  private final Storage storage;
  private final Set<Long> unsaved = new HashSet<>();
  private @Nullable PathSet saved;
  private boolean hasExpensiveEntries;

  public RecordedFileCache(Storage storage) {
    this.storage = storage;
  }

  public synchronized boolean contains(StoragePath file) {
    if (saved == null) {
      saved = readPaths();
    }
    return saved.contains(file) || unsaved.contains(PathSet.computeHash(file));
  }

  /** Adds files in memory. */
  public synchronized void addAll(Collection<StoragePath> files) {
    if (unsaved.size() > MAX_UNSAVED_ENTRIES) {
      unsaved.clear();
    }
    files.forEach(file -> unsaved.add(PathSet.computeHash(file)));
  }

  /** Adds files that took a slow lookup, which no other process should have to repeat. */
  public synchronized void addExpensive(Collection<StoragePath> files) {
    addAll(files);
    hasExpensiveEntries |= !files.isEmpty();
  }

  /** Merges the entries that this process has added into the file, if there are enough. */
  public synchronized void saveIfDue() {
    int savedCount = saved == null ? 0 : saved.size();
    if (hasExpensiveEntries
        || unsaved.size() >= Math.max(MIN_UNSAVED_ENTRIES, savedCount / SAVED_PER_UNSAVED_ENTRY)) {
      LongStream added = unsaved.stream().mapToLong(Long::longValue);
      writePaths(PathSet.ofHashes(LongStream.concat(readPaths().streamHashes(), added)));
    }
  }

  /** Replaces all entries with {@code files}, which drops those of deleted files. */
  public synchronized void replaceAll(PathSet files) {
    if (!Arrays.equals(files.encode(), readPaths().encode())) {
      writePaths(files);
    }
  }

  private PathSet readPaths() {
    return storage.read(FILE).map(PathSet::decodeOrEmpty).orElse(PathSet.EMPTY);
  }

  private void writePaths(PathSet files) {
    saved = files;
    hasExpensiveEntries = false;
    unsaved.clear();
    try {
      storage.put(FILE, files.encode());
    } catch (StorageException e) {
      LoggerFactory.getLogger(RecordedFileCache.class)
          .warn("Could not write {}/{}: {}", storage.location(), FILE, e.getMessage());
    }
  }
}
