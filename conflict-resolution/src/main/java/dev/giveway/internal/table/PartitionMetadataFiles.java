package dev.giveway.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.internal.view.PartitionListing;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the partition metadata files, without which no reader lists a directory. */
public final class PartitionMetadataFiles {
  private final TableStore store;

  public PartitionMetadataFiles(TableStore store) {
    this.store = store;
  }

  /** Publishes the partition metadata files that a commit needs, before the commit itself. */
  public void publishMissing(Transaction transaction, InstantTime time, List<WrittenFile> files) {
    Set<String> partitions =
        files.stream()
            .map(written -> written.file().group().partition())
            .collect(Collectors.toCollection(TreeSet::new));
    for (StoragePath directory : listMissing(partitions)) {
      int depth = directory.isRoot() ? 0 : directory.value().split("/", -1).length;
      transaction.publishFile(
          directory.resolve(TablePaths.PARTITION_FILE),
          ("commitTime=" + time + "\npartitionDepth=" + depth + "\n").getBytes(UTF_8));
    }
  }

  /**
   * The directories among {@code partitions} with no partition metadata file. Rejects one that
   * cannot be a partition.
   */
  public List<StoragePath> listMissing(Set<String> partitions) {
    List<StoragePath> directories =
        partitions.stream()
            .map(StoragePath::of)
            .filter(directory -> !isPartition(directory))
            .toList();
    directories.forEach(directory -> requireNotNested(directory, partitions));
    return directories;
  }

  /**
   * Hudi does not look for partitions inside a partition, so the inner one's rows would be
   * invisible.
   */
  private void requireNotNested(StoragePath directory, Set<String> committing) {
    if (directory.isRoot() != store.getConfig().partitionFields().isEmpty()) {
      throw GivewayException.refused(
          directory.isRoot()
              ? "The table "
                  + store.getStorage().location()
                  + " is partitioned, so its files cannot be in its base directory."
              : "The table "
                  + store.getStorage().location()
                  + " has no partition columns, so its files cannot be in '"
                  + directory
                  + "'.");
    }
    for (StoragePath outer = directory; !outer.isRoot(); ) {
      outer = outer.parent();
      if (committing.contains(outer.value()) || isPartition(outer)) {
        throw createNestingError(outer, directory);
      }
    }
    PartitionListing.walkPartitions(
        store.getStorage(),
        directory,
        inner -> {
          if (inner.partition()) {
            throw createNestingError(directory, inner.directory());
          }
        });
  }

  private boolean isPartition(StoragePath directory) {
    String suffix =
        store.getConfig().flag("hoodie.partition.metafile.use.base.format") ? ".parquet" : "";
    return Stream.of("", suffix)
        .distinct()
        .anyMatch(extension ->
            store
                .getStorage()
                .stat(directory.resolve(TablePaths.PARTITION_FILE + extension))
                .isPresent());
  }

  private GivewayException createNestingError(StoragePath outer, StoragePath inner) {
    return GivewayException.refused(
        "The partition '"
            + inner
            + "' would be inside the partition '"
            + outer
            + "' of "
            + store.getStorage().location()
            + ", and Hudi does not list nested partitions. Give all partition values the same number of slashes.");
  }
}
