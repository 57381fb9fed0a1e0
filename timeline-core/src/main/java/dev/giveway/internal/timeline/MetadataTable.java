package dev.giveway.internal.timeline;

import dev.giveway.GivewayException;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;

/**
 * Hudi's metadata table, whose readers miss any file that it does not list. For a table without
 * one, every method is a no-op. Hudi can add one at any time, so each transaction checks again.
 */
public final class MetadataTable {
  public static final StoragePath TIMELINE = TablePaths.METADATA_TABLE.resolve(".hoodie/timeline");

  private final TableStore store;

  MetadataTable(TableStore store) {
    this.store = store;
  }

  /** Whether this process can update the metadata table, or there is none. */
  public boolean hasWriter() {
    return !exists() || Installed.WRITER.isPresent();
  }

  /** Rejects a table whose metadata table this process cannot write. */
  public void requireWriter() {
    if (!hasWriter()) {
      throw GivewayException.refused(
          "The table at "
              + store.getStorage().location()
              + " has a Hudi metadata table, and after a change that left it out, readers would miss rows. Add giveway-hudi-client to the class path, or use Giveway's bundle in a Spark job that has Hudi's.");
    }
  }

  /** Rejects a change that one of the indexes does not support. */
  public void requireMaintainable(MetadataWriter.Change change) {
    if (exists()) {
      getWriter().requireMaintainable(store, change);
    }
  }

  /**
   * Call it in the transaction that completes the instant. The entry is visible once that commits.
   */
  public void commit(
      TableInstant instant,
      byte[] content,
      CommitMetadata commit,
      Function<FileGroupId, Optional<StoragePath>> previous) {
    if (exists()) {
      requireMaintainable(
          commit.isTableService() ? MetadataWriter.Change.FILES : MetadataWriter.Change.ROWS);
      getWriter().commit(store, instant, content, previous);
    }
  }

  /** Call it in the transaction that completes the clean. */
  public void applyClean(TableInstant instant, byte[] content) {
    if (exists()) {
      requireMaintainable(MetadataWriter.Change.FILES);
      getWriter().applyClean(store, instant, content);
    }
  }

  /** Call it in a transaction, while Hudi still treats the target as pending. */
  public void rollBack(InstantTime target, InstantTime rollback) {
    if (exists() && loadTimeline().find(target).isPresent()) {
      getWriter().rollBack(store, target, rollback);
    }
  }

  /** Removes the entries that stalled processes made for instants that can never complete. */
  public void rollBackOrphanedCommits(Set<InstantTime> ended) {
    if (!exists()) {
      return;
    }
    for (TableInstant entry : loadTimeline().instants()) {
      if (ended.contains(entry.time()) && entry.action().equals(Action.DELTA_COMMIT)) {
        store
            .getTransactionManager()
            .runTransaction(
                "the rollback of " + entry.time() + " in the metadata table",
                transaction -> {
                  // An instant that has left the timeline may have committed and been archived.
                  if (!transaction.getTimeline().isCommitted(entry.time())
                      || store.readRecentAborts().contains(entry.time())) {
                    rollBack(entry.time(), transaction.createInstantTime());
                    transaction.fence();
                  }
                  return true;
                });
      }
    }
  }

  /** Runs the metadata table's own services under the lock, as Hudi's writers do. */
  public void compactTable() {
    if (exists()) {
      store
          .getTransactionManager()
          .runTransaction(
              "the compaction of the metadata table",
              transaction -> {
                if (exists()) {
                  getWriter().compactTable(store);
                }
                return true;
              });
    }
  }

  /**
   * The size of each file that it lists in {@code partitions}. Empty if there is no metadata table,
   * or this process lacks Hudi's classes.
   */
  public Optional<Map<StoragePath, Long>> listFiles(Collection<String> partitions) {
    return findReader().map(reader -> reader.listFiles(store, partitions));
  }

  /** As {@link #listFiles}, for the whole table. */
  public Optional<Map<StoragePath, Long>> listAllFiles() {
    return findReader().map(reader -> reader.listAllFiles(store));
  }

  private Optional<MetadataReader> findReader() {
    return exists() ? Installed.READER : Optional.empty();
  }

  /** The time up to which the metadata table no longer needs the table's instants. */
  public Optional<InstantTime> findLastCompaction() {
    return loadTimeline().commits().stream()
        .filter(commit -> commit.action().equals(Action.COMMIT))
        .map(TableInstant::time)
        .max(Comparator.naturalOrder());
  }

  /** The metadata table's own active timeline. */
  public Timeline loadTimeline() {
    return Timeline.of(new TimelineLister(store.getStorage()).listInstantFiles(TIMELINE), Map.of());
  }

  private boolean exists() {
    return store.getConfig().hasMetadataTable();
  }

  private MetadataWriter getWriter() {
    requireWriter();
    return Installed.WRITER.orElseThrow();
  }

  /** Loaded when the first table with a metadata table is opened. */
  private static final class Installed {
    static final Optional<MetadataWriter> WRITER =
        ServiceLoader.load(MetadataWriter.class, MetadataWriter.class.getClassLoader())
            .findFirst()
            .filter(MetadataWriter::isUsable);
    static final Optional<MetadataReader> READER =
        ServiceLoader.load(MetadataReader.class, MetadataReader.class.getClassLoader())
            .findFirst()
            .filter(MetadataReader::isUsable);
  }
}
