package dev.giveway.files;

import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.util.Optional;

/**
 * A base file that an instant wrote, with the counts that Hudi records for it.
 *
 * @param previous the time of the version that it succeeds; absent for a new file group
 * @param rows all rows in the file, the unchanged ones included
 */
public record WrittenFile(
    BaseFile file,
    Optional<InstantTime> previous,
    long rows,
    long inserted,
    long updated,
    long deleted) {
  /** The first file of a new group. */
  public static WrittenFile created(StoragePath path, long bytes, long rows) {
    return new WrittenFile(BaseFile.of(path, bytes), Optional.empty(), rows, rows, 0, 0);
  }

  /** The next version of a group, with some of its rows updated or deleted. */
  public static WrittenFile rewritten(
      BaseFile previous, StoragePath path, long bytes, long rows, long updated, long deleted) {
    return new WrittenFile(
        BaseFile.of(path, bytes), Optional.of(previous.time()), rows, 0, updated, deleted);
  }
}
