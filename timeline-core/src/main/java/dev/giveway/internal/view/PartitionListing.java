package dev.giveway.internal.view;

import dev.giveway.GivewayException;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.DataFileName;
import dev.giveway.files.LogFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The data files in one directory, committed or not.
 *
 * @param partition whether the directory has Hudi's partition file
 * @param nested whether a walk found it inside a partition
 */
public record PartitionListing(
    StoragePath directory,
    boolean partition,
    boolean nested,
    List<BaseFile> baseFiles,
    List<LogFile> logFiles,
    List<StoragePath> subdirectories) {
  /** Lists a directory. One that holds another table has nothing of this table's. */
  public static PartitionListing of(Storage storage, StoragePath directory) {
    return listDirectory(storage, directory, false);
  }

  private static PartitionListing listDirectory(
      Storage storage, StoragePath directory, boolean nested) {
    boolean partition = false;
    boolean table = false;
    List<BaseFile> baseFiles = new ArrayList<>();
    List<LogFile> logFiles = new ArrayList<>();
    List<StoragePath> subdirectories = new ArrayList<>();
    for (FileStatus child : storage.list(directory)) {
      StoragePath path = child.path();
      String name = path.name();
      if (name.equals(TablePaths.META.name())) {
        table =
            !directory.isRoot()
                && storage.stat(directory.resolve(TablePaths.PROPERTIES.value())).isPresent();
      } else if (child.folder()) {
        subdirectories.add(path);
      } else if (name.startsWith(TablePaths.PARTITION_FILE)) {
        partition = true;
      } else {
        DataFileName data = DataFileName.parse(directory.value(), name).orElse(null);
        if (data != null && data.log()) {
          logFiles.add(new LogFile(data.group(), data.time(), path, child.bytes()));
        } else if (data != null) {
          baseFiles.add(new BaseFile(data.group(), data.time(), path, child.bytes()));
        }
      }
    }
    if (table && partition && !nested) {
      throw GivewayException.refused(
          "The directory '"
              + directory
              + "' is marked as a partition but holds a table of its own, so its files could belong to either."
              + " Move that table out of this one or, if it was made by mistake, remove "
              + directory.resolve(TablePaths.META.name())
              + ".");
    } else if (table) {
      return new PartitionListing(directory, false, nested, List.of(), List.of(), List.of());
    }
    Collections.sort(subdirectories);
    return new PartitionListing(directory, partition, nested, baseFiles, logFiles, subdirectories);
  }

  /** Whether Hudi finds these files when it lists directories: it never enters a partition. */
  public boolean isReachable() {
    return partition && !nested;
  }

  /** The base files, then the log files. */
  public Stream<DataFile> streamFiles() {
    return Stream.concat(baseFiles.stream(), logFiles.stream());
  }

  /** This listing with only the files that {@code filter} accepts. */
  public PartitionListing filterFiles(Predicate<DataFile> filter) {
    return new PartitionListing(
        directory,
        partition,
        nested,
        baseFiles.stream().filter(filter).toList(),
        logFiles.stream().filter(filter).toList(),
        subdirectories);
  }

  /** Walks the whole table, and ends each batch once it has {@code minFileCount} files. */
  public static void walkInBatches(
      Storage storage, int minFileCount, Consumer<List<PartitionListing>> visitor) {
    List<PartitionListing> batch = new ArrayList<>();
    AtomicLong fileCount = new AtomicLong();
    walkPartitions(
        storage,
        StoragePath.ROOT,
        listing -> {
          batch.add(listing);
          if (fileCount.addAndGet(listing.streamFiles().count()) >= minFileCount) {
            visitor.accept(List.copyOf(batch));
            batch.clear();
            fileCount.set(0);
          }
        });
    visitor.accept(batch);
  }

  /**
   * Visits a directory and those below it in name order, except the contents of another table.
   * Inside a partition, it visits only those that are partitions themselves.
   */
  public static void walkPartitions(
      Storage storage, StoragePath directory, Consumer<PartitionListing> visitor) {
    walkPartitions(storage, directory, false, visitor);
  }

  private static void walkPartitions(
      Storage storage, StoragePath directory, boolean nested, Consumer<PartitionListing> visitor) {
    PartitionListing listing = listDirectory(storage, directory, nested);
    if (!nested || listing.partition()) {
      visitor.accept(listing);
    }
    listing
        .subdirectories()
        .forEach(subdirectory ->
            walkPartitions(storage, subdirectory, nested || listing.partition(), visitor));
  }
}
