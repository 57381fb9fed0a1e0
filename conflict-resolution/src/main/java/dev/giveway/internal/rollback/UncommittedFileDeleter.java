package dev.giveway.internal.rollback;

import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.LogFile;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.view.PartitionListing;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Deletes the data files of instants that can never complete, found by marker and by listing. */
public final class UncommittedFileDeleter {
  private final TableStore store;

  public UncommittedFileDeleter(TableStore store) {
    this.store = store;
  }

  /** Where to list: some partitions, or the whole table. */
  public record Scope(Set<String> partitions, boolean wholeTable) {
    public static final Scope TABLE = new Scope(Set.of(), true);

    public static Scope of(Collection<String> partitions) {
      return new Scope(new TreeSet<>(partitions), false);
    }
  }

  /**
   * A plan writes only where it reads. A writer, or a plan that cannot be read, may have written
   * anywhere.
   */
  public Scope getScope(TableInstant instant) {
    try {
      return store
          .getInstantReader()
          .readPlan(instant)
          .map(plan -> Scope.of(plan.getFileGroups().stream().map(FileGroupId::partition).toList()))
          .orElse(Scope.TABLE);
    } catch (DamagedMetadataException e) {
      return Scope.TABLE;
    }
  }

  /**
   * Deletes the base and change data files with these times, durably, then the markers, and returns
   * the base files.
   */
  public List<BaseFile> deleteFiles(Set<InstantTime> times, Scope scope) {
    List<DataFile> found = new ArrayList<>();
    Consumer<PartitionListing> collect =
        listing ->
            listing
                .streamFiles()
                .filter(file -> !(file instanceof LogFile log) || log.isChangeData())
                .filter(file -> times.contains(file.time()))
                .forEach(found::add);
    Set<String> directories = new TreeSet<>(scope.partitions());
    times.forEach(time ->
        store
            .getMarkers()
            .listMarkedFiles(time)
            .forEach(file -> directories.add(file.parent().value())));
    if (scope.wholeTable()) {
      PartitionListing.walkPartitions(
          store.getStorage(),
          StoragePath.ROOT,
          listing -> {
            directories.remove(listing.directory().value());
            collect.accept(listing);
          });
    }
    directories.forEach(directory ->
        collect.accept(PartitionListing.of(store.getStorage(), StoragePath.of(directory))));
    List<StoragePath> paths = found.stream().map(DataFile::path).toList();
    store.getStorage().deleteAll(paths);
    store.getStorage().sync(paths);
    times.forEach(store.getMarkers()::deleteMarkers);
    return found.stream().filter(BaseFile.class::isInstance).map(BaseFile.class::cast).toList();
  }
}
