package dev.giveway.internal.timeline;

import dev.giveway.files.FileGroupId;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;

/**
 * Hudi's own writer of its metadata table. {@code giveway-hudi} provides it through {@link
 * ServiceLoader}. Every change is made with the table's lock held, is durable when it returns, and
 * can be repeated.
 */
public interface MetadataWriter {
  /** The kind of change that an instant makes to the indexes. */
  enum Change {
    /** Adds, updates or removes rows. */
    ROWS,
    /** Moves rows between files, or deletes old files. */
    FILES
  }

  /** Whether the classes of Hudi that it needs are on the class path. */
  boolean isUsable();

  /** Rejects a table with an index that {@code change} would make inconsistent. */
  void requireMaintainable(TableStore store, Change change);

  /**
   * Records a commit that is about to be published.
   *
   * @param content the bytes of its completed file
   * @param previous returns the base file that a group had before it
   */
  void commit(
      TableStore store,
      TableInstant instant,
      byte[] content,
      Function<FileGroupId, Optional<StoragePath>> previous);

  /** Records a clean, given its completed file. */
  void applyClean(TableStore store, TableInstant instant, byte[] content);

  /** Removes the entry of an instant that will never complete. */
  void rollBack(TableStore store, InstantTime target, InstantTime rollback);

  /** Runs the metadata table's own compaction, cleaning and archival, where they are due. */
  void compactTable(TableStore store);
}
