package dev.giveway.internal.view;

import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.LogFile;
import dev.giveway.internal.layout.FileSlice;
import dev.giveway.internal.metadata.PathSet;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.view.FileRecords.Status;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The live files of a table at one timeline. A directory listing only proposes candidates: a file
 * is part of the table if its instant committed, and that commit or the metadata table records it.
 * Where neither can be read, Hudi's rule for listings decides. Thread-safe.
 */
public final class FileSystemView {
  private static final Comparator<BaseFile> VERSION_ORDER =
      Comparator.comparing(BaseFile::time).thenComparing(BaseFile::path);

  private final TableStore store;
  private final Timeline timeline;
  private final Set<FileGroupId> replaced = new HashSet<>();
  private volatile @Nullable FileRecords records;
  private volatile @Nullable Set<InstantTime> aborted;

  /**
   * Reads the replacecommits now, since archival can remove them later.
   *
   * @throws MissingFileException if one has been archived since {@code timeline} was listed
   */
  public FileSystemView(TableStore store, Timeline timeline) {
    this.store = store;
    this.timeline = timeline;
    timeline
        .commits()
        .forEach(commit -> replaced.addAll(store.getInstantReader().getReplacedGroups(commit)));
  }

  public boolean isReplaced(FileGroupId group) {
    return replaced.contains(group);
  }

  /** Lists one partition, and no other. */
  public PartitionView listPartition(String partition) {
    PartitionListing listing = PartitionListing.of(store.getStorage(), StoragePath.of(partition));
    return resolveListings(listing, findExceptions(List.of(listing), false));
  }

  /** Lists every directory of the table. */
  public SortedMap<String, PartitionView> listPartitions() {
    Map<String, PartitionListing> listings = new TreeMap<>();
    PartitionListing.walkPartitions(
        store.getStorage(),
        StoragePath.ROOT,
        listing -> listings.put(listing.directory().value(), listing));
    for (String partition : getRecords().getRecentPartitions()) {
      listings.computeIfAbsent(
          partition, key -> PartitionListing.of(store.getStorage(), StoragePath.of(key)));
    }
    return resolveListings(listings.values());
  }

  /** The live files among {@code listings}, which must be newer than the timeline, by partition. */
  public SortedMap<String, PartitionView> resolveListings(Collection<PartitionListing> listings) {
    Map<StoragePath, Status> exceptions = findExceptions(listings, false);
    SortedMap<String, PartitionView> partitions = new TreeMap<>();
    listings.forEach(listing ->
        partitions.put(listing.directory().value(), resolveListings(listing, exceptions)));
    return partitions;
  }

  /** Checks every committed file in {@code listings}, including those of replaced groups. */
  public FileAudit auditListings(Collection<PartitionListing> listings) {
    Map<StoragePath, Status> exceptions = findExceptions(listings, true);
    Set<DataFile> unrecorded = new LinkedHashSet<>();
    Set<DataFile> onlyInMetadataTable = new LinkedHashSet<>();
    List<StoragePath> recorded = new ArrayList<>();
    for (PartitionListing listing : listings) {
      for (DataFile file : getCandidates(listing, true)) {
        Status status = exceptions.getOrDefault(file.path(), Status.RECORDED);
        if (status == Status.RECORDED) {
          recorded.add(file.path());
        } else if (status == Status.ONLY_IN_METADATA_TABLE) {
          onlyInMetadataTable.add(file);
        } else if (!isAccepted(listing, status)) {
          unrecorded.add(file);
        }
      }
    }
    return new FileAudit(PathSet.of(recorded.stream()), unrecorded, onlyInMetadataTable);
  }

  private PartitionView resolveListings(
      PartitionListing listing, Map<StoragePath, Status> exceptions) {
    // Without a metadata table, Hudi finds a partition only by its partition file.
    if (!listing.partition() && !store.getConfig().hasMetadataTable()) {
      return new PartitionView(List.of(), Set.of(), Set.of());
    }
    Map<FileGroupId, BaseFile> newest = new TreeMap<>();
    Set<FileGroupId> unrecordedGroups = new TreeSet<>();
    for (BaseFile file : listing.baseFiles()) {
      if (isLive(file)) {
        if (isAccepted(listing, exceptions.get(file.path()))) {
          newest.merge(file.group(), file, (a, b) -> VERSION_ORDER.compare(a, b) > 0 ? a : b);
        } else if (listing.isReachable()) {
          unrecordedGroups.add(file.group());
        }
      }
    }
    // A lost file stays live, so that reading it fails and no older version takes its position.
    Set<FileGroupId> missingGroups = new TreeSet<>();
    for (BaseFile file : getRecords().getRecentBaseFiles(listing.directory().value())) {
      BaseFile listed = newest.get(file.group());
      if (isLive(file) && (listed == null || listed.time().isBefore(file.time()))) {
        newest.put(file.group(), file);
        missingGroups.add(file.group());
      }
    }
    unrecordedGroups.removeIf(newest::containsKey);
    Map<FileGroupId, List<LogFile>> logFiles =
        listing.logFiles().stream()
            .filter(log -> !log.isChangeData() && isLiveLog(log, newest.get(log.group())))
            .filter(log -> isAccepted(listing, exceptions.get(log.path())))
            .sorted(Comparator.comparing(LogFile::path))
            .collect(Collectors.groupingBy(LogFile::group));
    List<FileSlice> slices =
        Stream.concat(
                newest.keySet().stream(),
                logFiles.keySet().stream().filter(group -> !newest.containsKey(group)))
            .sorted()
            .map(group ->
                new FileSlice(
                    group,
                    Optional.ofNullable(newest.get(group)),
                    List.copyOf(logFiles.getOrDefault(group, List.of()))))
            .toList();
    return new PartitionView(slices, missingGroups, unrecordedGroups);
  }

  private static boolean isAccepted(PartitionListing listing, @Nullable Status status) {
    return status != Status.UNRECORDED && (status != Status.UNKNOWN || listing.isReachable());
  }

  private Map<StoragePath, Status> findExceptions(
      Collection<PartitionListing> listings, boolean includeReplaced) {
    List<DataFile> candidates = new ArrayList<>();
    Set<StoragePath> duplicates = new HashSet<>();
    for (PartitionListing listing : listings) {
      List<DataFile> files = getCandidates(listing, includeReplaced);
      candidates.addAll(files);
      duplicates.addAll(findDuplicates(files));
    }
    return getRecords().findExceptions(candidates, duplicates);
  }

  /**
   * The files that a commit names by their path. Before table version 8 a log file has its base
   * file's time, and not its commit's.
   */
  private List<DataFile> getCandidates(PartitionListing listing, boolean includeReplaced) {
    boolean includeLogs =
        store.getConfig().isMergeOnRead() && store.getLayout().hasCommitTimeInLogNames();
    return Stream.<DataFile>concat(
            listing.baseFiles().stream(),
            listing.logFiles().stream().filter(log -> includeLogs && !log.isChangeData()))
        .filter(file -> includeReplaced ? isCommitted(file.time()) : isLive(file))
        .toList();
  }

  /** The base files that have the same group and time as another. */
  private static Set<StoragePath> findDuplicates(List<DataFile> files) {
    List<DataFile> sorted =
        files.stream()
            .filter(BaseFile.class::isInstance)
            .sorted(Comparator.comparing(DataFile::group).thenComparing(DataFile::time))
            .collect(Collectors.toList());
    Set<StoragePath> duplicates = new HashSet<>();
    for (int i = 1; i < sorted.size(); i++) {
      DataFile previous = sorted.get(i - 1);
      DataFile file = sorted.get(i);
      if (file.time().equals(previous.time()) && file.group().equals(previous.group())) {
        duplicates.addAll(List.of(previous.path(), file.path()));
      }
    }
    return duplicates;
  }

  private boolean isLiveLog(LogFile log, @Nullable BaseFile base) {
    Optional<TableInstant> instant = timeline.find(log.time());
    // Version 6 names a log after its base file, even one that a pending compaction has yet to
    // write.
    boolean awaitsCompaction =
        instant.filter(it -> it.action().equals(Action.COMPACTION)).isPresent();
    InstantTime completed = instant.flatMap(TableInstant::completionTime).orElse(log.time());
    return (awaitsCompaction || isLive(log)) && (base == null || !completed.isBefore(base.time()));
  }

  private boolean isLive(DataFile file) {
    return isCommitted(file.time()) && !replaced.contains(file.group());
  }

  /** Whether a data file with this time counts as committed, and is no late file of an abort. */
  public boolean isCommitted(InstantTime time) {
    Set<InstantTime> times = aborted;
    if (times == null) {
      times = store.readRecentAborts();
      aborted = times;
    }
    return timeline.isCommitted(time) && !times.contains(time);
  }

  private FileRecords getRecords() {
    FileRecords loaded = records;
    if (loaded == null) {
      loaded = new FileRecords(store, timeline);
      records = loaded;
    }
    return loaded;
  }
}
