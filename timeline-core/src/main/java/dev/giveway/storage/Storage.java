package dev.giveway.storage;

import dev.giveway.internal.Internal;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The files of one table. Implementations are thread-safe and strongly consistent: a call sees
 * every change that finished before it began. A listing need not be atomic, but holds every name
 * that existed throughout the call.
 *
 * <p>Directories appear as needed. Any call can throw {@link StorageException}. A change is sure to
 * survive a power failure only after {@link #sync}. Until then a move is kept or lost whole, and no
 * change to a directory's names is kept without those before it, as on a file system with a
 * journal.
 */
public interface Storage extends AutoCloseable {
  /** The table's absolute URI in Hudi's form, with no escapes and no trailing slash. */
  String location();

  /** Returns a small file's bytes, or empty if it does not exist. */
  Optional<byte[]> read(StoragePath file);

  /**
   * Opens a file for reading at any offset.
   *
   * @throws MissingFileException if it does not exist
   */
  SeekableByteChannel open(StoragePath file);

  /** Describes a file, or returns empty if it does not exist. */
  Optional<FileStatus> stat(StoragePath file);

  /** Describes a directory's direct children, in no order. A missing directory has none. */
  List<FileStatus> list(StoragePath directory);

  /** The names of {@link #list}, for stores that can give them more cheaply. */
  default List<String> names(StoragePath directory) {
    return list(directory).stream().map(child -> child.path().name()).toList();
  }

  /** Creates or replaces a small file. A reader sees the old bytes or the new, never a part. */
  void put(StoragePath file, byte[] content);

  /**
   * Creates a small file only if it is absent. Of all racing callers at most one succeeds, and the
   * file is never seen in part, even after a power failure.
   *
   * @return false if the file exists, which a store that retries can also say of the caller's own
   */
  boolean createIfAbsent(StoragePath file, byte[] content);

  /**
   * Does {@link #sync} on some files and then {@link #createIfAbsent}, for stores that can flush
   * the new file's bytes along with theirs.
   */
  default boolean syncThenCreate(Collection<StoragePath> synced, StoragePath file, byte[] content) {
    sync(synced);
    return createIfAbsent(file, content);
  }

  /**
   * Streams a data file under a name that nobody else uses. It can be seen in part until closed.
   */
  OutputStream create(StoragePath file);

  /**
   * Moves a small file, replacing the target atomically. When this returns the source is gone, and
   * once the source is gone no move of it changes the target. Several callers may race.
   *
   * @return false if the source was already gone
   */
  boolean move(StoragePath source, StoragePath target);

  /**
   * Deletes a file if it exists. A store that retries can repeat this late, so a name that safety
   * depends on is never used again.
   */
  void delete(StoragePath file);

  /** Deletes files in any order, for stores that can do so in batches. */
  default void deleteAll(Collection<StoragePath> files) {
    files.forEach(this::delete);
  }

  /** Deletes a directory and all below it, if it exists. The root is rejected. */
  void deleteFolder(StoragePath directory);

  /**
   * Makes a directory exist while it is empty, for Hadoop's readers, which fail on a missing one.
   */
  default void createFolder(StoragePath directory) {
    StoragePath placeholder = directory.resolve(".new");
    put(placeholder, new byte[0]);
    delete(placeholder);
  }

  /**
   * Deletes the hidden temporary files that killed processes left in or below a directory, and
   * returns their count. It can walk the whole tree. A write whose file is deleted starts again, so
   * clock skew is harmless.
   *
   * @param before files that were written at or after this time are kept
   */
  default int sweepTemporaries(StoragePath directory, Instant before) {
    return 0;
  }

  /** The space of the table's volume, or empty for a store that reports no limit. */
  default Optional<DiskSpace> getDiskSpace() {
    return Optional.empty();
  }

  /**
   * Discards the incomplete uploads that killed processes left, on a store that keeps them.
   *
   * @param isAbandoned whether a file that is still being uploaded can never be committed
   */
  @Internal
  default void abortUploads(Predicate<StoragePath> isAbandoned) {}

  /** Puts the present state of these files on stable storage: bytes and name, or absence. */
  void sync(Collection<StoragePath> files);

  /**
   * As {@link #sync}, for files whose bytes are already on stable storage: those made by {@link
   * #createIfAbsent}, moved after a sync, or deleted.
   */
  default void syncNames(Collection<StoragePath> files) {
    sync(files);
  }

  @Override
  default void close() {}

  /**
   * Takes over the credentials and encryption settings of a later job, from the next request on. It
   * is cheap, and does nothing for a store that has no such settings.
   */
  @Internal
  default void reconfigure(Function<String, Optional<String>> hadoop) {}
}
