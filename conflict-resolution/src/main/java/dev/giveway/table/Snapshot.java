package dev.giveway.table;

import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.LogFile;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.Internal;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.table.BucketIndexDetector;
import dev.giveway.internal.table.TableCapabilities;
import dev.giveway.internal.table.TableSchemas;
import dev.giveway.internal.table.TimeTravel;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.Retries;
import dev.giveway.internal.view.FileSystemView;
import dev.giveway.internal.view.PartitionView;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The state of the table after one set of completed instants. Files are listed on first use; if
 * cleaning has removed one by then, the call throws {@link StaleSnapshotException}. Thread-safe.
 */
public final class Snapshot {
  private final TableStore store;
  private final Timeline timeline;
  private final FileSystemView view;
  private final SnapshotValidator validator;
  private final Optional<String> schema;
  private final boolean schemaOnRead;
  private final BucketIndexDetector bucketIndex;
  private final Map<String, PartitionView> listed = new ConcurrentHashMap<>();
  private volatile @Nullable List<String> partitions;

  /** Reads the commits now, since archival can remove them later. */
  Snapshot(TableStore store, Timeline timeline) {
    this(store, timeline, timeline);
  }

  /** The schema and the kind of index are taken from the commits of {@code described}. */
  private Snapshot(TableStore store, Timeline timeline, Timeline described) {
    this.store = store;
    this.timeline = timeline;
    this.view = new FileSystemView(store, timeline);
    this.validator = new SnapshotValidator(store, timeline, view);
    Optional<CommitMetadata> schemaSource =
        TableSchemas.findSourceCommit(store, described).map(store.getInstantReader()::readCommit);
    this.schema = TableSchemas.findSchemaText(store, described);
    this.schemaOnRead =
        schemaSource
            .filter(commit -> commit.extra().containsKey(CommitMetadata.INTERNAL_SCHEMA))
            .isPresent();
    this.bucketIndex = new BucketIndexDetector(store, described.commits());
  }

  /** The snapshot of a fresh listing. */
  static Snapshot latest(TableStore store) {
    return latest(store, timeline -> timeline);
  }

  /** The live files, for which only the replacecommits must be intact. */
  static LiveFiles liveFiles(TableStore store) {
    Snapshot undescribed = latest(store, timeline -> Timeline.of(List.of(), Map.of()));
    return new LiveFiles(undescribed.files(), undescribed.logFiles());
  }

  private static Snapshot latest(TableStore store, UnaryOperator<Timeline> described) {
    return Retries.retryIfStale(
        store.loadTimeline(),
        store::loadTimeline,
        Timeline::commits,
        MissingFileException.class::isInstance,
        timeline -> new Snapshot(store, timeline, described.apply(timeline)));
  }

  public Timeline timeline() {
    return timeline;
  }

  /** The rows' schema, without meta columns. A new table can lack one until its first write. */
  public Optional<Schema> schema() {
    return schema.map(TableSchemas::parseSchema);
  }

  /** The partitions that have live files, in order. */
  public List<String> partitions() {
    List<String> known = partitions;
    if (known == null) {
      Map<String, PartitionView> found = view.listPartitions();
      cachePartitions(found, partition -> true);
      known =
          found.entrySet().stream()
              .filter(entry -> entry.getValue().hasLiveFiles())
              .map(Map.Entry::getKey)
              .toList();
      partitions = known;
    }
    return known;
  }

  /** The live base files, by partition and file id. */
  public List<BaseFile> files() {
    return partitions().stream().flatMap(partition -> files(partition).stream()).toList();
  }

  /** One partition's live base files, by file id. It lists no other partition. */
  public List<BaseFile> files(String partition) {
    return getPartitionView(partition).getBaseFiles();
  }

  /** The live log files of a merge-on-read table. */
  public List<StoragePath> logFiles() {
    return partitions().stream()
        .flatMap(partition -> getPartitionView(partition).getLogFiles().stream())
        .map(LogFile::path)
        .toList();
  }

  /**
   * The table as the instants that began at or before a time left it, as in Hudi's time travel. It
   * is exact, or this call or the listing of its files throws.
   */
  public Snapshot asOf(InstantTime time) {
    try {
      return new Snapshot(store, TimeTravel.truncateTimeline(store, timeline, time));
    } catch (MissingFileException e) {
      throw new StaleSnapshotException("its commits have been archived");
    }
  }

  /** Which operations the table's features allow. */
  @Internal
  public TableCapabilities getCapabilities() {
    TableConfig config = store.getConfig();
    return TableCapabilities.fromProperties(store.getStorage().location(), config)
        .withProbes(
            () ->
                config.isMergeOnRead()
                    ? logFiles().stream().findFirst().map(StoragePath::value)
                    : Optional.empty(),
            () -> bucketIndex.findEvidence(this::files),
            () ->
                schemaOnRead
                    ? Optional.of(CommitMetadata.INTERNAL_SCHEMA + " in its commits")
                    : Optional.empty());
  }

  Optional<String> getSchemaText() {
    return schema;
  }

  boolean isReplaced(FileGroupId group) {
    return view.isReplaced(group);
  }

  /** The partitions that an overwrite of the whole table replaces. */
  Set<String> getPartitionsToReplace() {
    Set<String> names = new TreeSet<>(partitions());
    listed.forEach((name, partition) -> {
      if (!partition.unrecordedGroups().isEmpty()) {
        names.add(name);
      }
    });
    return names;
  }

  /**
   * The file ids that an overwrite of {@code partition} replaces. They include unrecorded files,
   * whose rows Hudi would otherwise still read from a directory listing.
   */
  List<String> getFileIdsToReplace(String partition) {
    PartitionView files = getPartitionView(partition);
    return Stream.concat(
            files.getBaseFiles().stream().map(BaseFile::group), files.unrecordedGroups().stream())
        .map(FileGroupId::fileId)
        .toList();
  }

  /** A group's live base file. */
  Optional<BaseFile> findBaseFile(FileGroupId group) {
    return getPartitionView(group.partition()).findBaseFile(group);
  }

  private PartitionView getPartitionView(String partition) {
    PartitionView live = listed.get(partition);
    if (live == null) {
      live = view.listPartition(partition);
      cachePartitions(Map.of(partition, live), partition::equals);
    }
    return live;
  }

  private void cachePartitions(Map<String, PartitionView> found, Predicate<String> inScope) {
    validator.requireComplete(found, inScope);
    listed.putAll(found);
  }
}
