package dev.giveway.maintenance.internal.clean;

import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.DataFileName;
import dev.giveway.internal.metadata.PathSet;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.CancellationToken;
import dev.giveway.internal.view.PartitionListing;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Every data file in the table, between two readings of the timeline.
 *
 * @param before decides which files are superseded: a file that its commits superseded cannot
 *     appear later
 * @param metadataListing the size of each file that the metadata table lists, if it was read
 * @param missingFiles those of {@code metadataListing} that are not on storage
 * @param after decides which files are orphans: any file that was listed had its instant by then
 */
public record TableListing(
    Timeline before,
    List<PartitionListing> directories,
    Optional<Map<StoragePath, Long>> metadataListing,
    List<DataFile> missingFiles,
    Timeline after) {
  public static TableListing listTable(
      TableStore store,
      Supplier<Timeline> timelines,
      Supplier<Optional<Map<StoragePath, Long>>> metadataListings,
      Progress progress,
      CancellationToken cancellation) {
    Timeline before = timelines.get();
    Optional<Map<StoragePath, Long>> metadataListing = metadataListings.get();
    List<PartitionListing> directories = new ArrayList<>();
    PartitionListing.walkPartitions(
        store.getStorage(),
        StoragePath.ROOT,
        listing -> {
          directories.add(listing);
          cancellation.throwIfCancelled();
          progress.report("Listing partitions", directories.size(), 0);
        });
    List<DataFile> missingFiles =
        metadataListing.map(sizes -> findMissingFiles(store, sizes, directories)).orElse(List.of());
    return new TableListing(before, directories, metadataListing, missingFiles, timelines.get());
  }

  private static List<DataFile> findMissingFiles(
      TableStore store, Map<StoragePath, Long> sizes, List<PartitionListing> directories) {
    PathSet onStorage =
        PathSet.of(directories.stream().flatMap(PartitionListing::streamFiles).map(DataFile::path));
    return sizes.entrySet().stream()
        .filter(file -> !onStorage.contains(file.getKey()))
        .sorted(Map.Entry.comparingByKey())
        .flatMap(file ->
            DataFileName.parse(file.getKey()).stream()
                .map(name -> name.toFile(file.getKey(), file.getValue())))
        .filter(file -> store.getStorage().stat(file.path()).isEmpty())
        .toList();
  }

  public Stream<BaseFile> streamBaseFiles() {
    return directories.stream().flatMap(directory -> directory.baseFiles().stream());
  }

  /** The base and log files on storage. */
  Stream<DataFile> streamStoredFiles() {
    return directories.stream().flatMap(PartitionListing::streamFiles);
  }

  /** The files that a reader can be given: those on storage or in the metadata table. */
  public Stream<DataFile> streamAllFiles() {
    return Stream.concat(streamStoredFiles(), missingFiles.stream());
  }

  public boolean isInMetadataTable(DataFile file) {
    return metadataListing.filter(sizes -> sizes.containsKey(file.path())).isPresent();
  }

  /** Whether the metadata table was read, and does not list {@code file}. */
  public boolean isOmittedByMetadataTable(DataFile file) {
    return metadataListing.isPresent() && !isInMetadataTable(file);
  }
}
