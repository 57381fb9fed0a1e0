package dev.giveway.internal.view;

import dev.giveway.GivewayException;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.PathSet;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.RecordedFileCache;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Checks data files against their commit and the metadata table. The sources are asked in order of
 * cost, each about the files that are still undecided: the {@link RecordedFileCache}, active
 * commits, the metadata table and the archived timeline. Thread-safe.
 */
final class FileRecords {
  /** What is known about a file whose instant counts as committed. */
  enum Status {
    RECORDED,
    /**
     * Its commit does not name it, but the metadata table does, so all of Hudi's readers see it.
     */
    ONLY_IN_METADATA_TABLE,
    UNRECORDED,
    /** Neither its commit nor a metadata table can be read. */
    UNKNOWN
  }

  /**
   * How many commits are searched for files that are lost from storage: as many as Hudi keeps
   * active by default. Reading all would make every listing as slow as the timeline is long.
   */
  private static final int RECENT_COMMIT_COUNT = 30;

  private final TableStore store;
  private final Timeline timeline;
  private final Map<String, List<WriteStat>> recentStats = new HashMap<>();
  private final Map<InstantTime, Optional<PathSet>> activeRecords = new ConcurrentHashMap<>();
  private @Nullable Set<InstantTime> rollbackTargets;

  /** Reads the recent commits. */
  FileRecords(TableStore store, Timeline timeline) {
    this.store = store;
    this.timeline = timeline;
    List<TableInstant> commits = timeline.commits();
    for (TableInstant commit :
        commits.subList(Math.max(0, commits.size() - RECENT_COMMIT_COUNT), commits.size())) {
      // A savepointed commit can outlive the replacecommits that follow it.
      if (timeline.start().filter(commit.time()::isBefore).isEmpty()) {
        for (WriteStat stat : readCommit(commit).map(CommitMetadata::stats).orElse(List.of())) {
          recentStats.computeIfAbsent(stat.group().partition(), key -> new ArrayList<>()).add(stat);
        }
      }
    }
  }

  /** The partitions that recent commits wrote to. */
  Set<String> getRecentPartitions() {
    return recentStats.keySet();
  }

  /** The base files that recent commits wrote to {@code partition}, on storage or not. */
  List<BaseFile> getRecentBaseFiles(String partition) {
    return recentStats.getOrDefault(partition, List.of()).stream()
        .flatMap(stat -> stat.findBaseFile().stream())
        .map(written -> written.file())
        .filter(file -> file.group().partition().equals(partition))
        .toList();
  }

  /**
   * Returns the status of each of {@code files} that is not {@link Status#RECORDED}.
   *
   * @param duplicates those that share their group and time with another. A metadata table that was
   *     built from a listing has both, so the commit decides between them.
   */
  Map<StoragePath, Status> findExceptions(
      Collection<? extends DataFile> files, Set<StoragePath> duplicates) {
    RecordedFileCache cache = store.getInstantReader().getRecordedFileCache();
    List<StoragePath> cacheable = new ArrayList<>();
    List<DataFile> undecided = new ArrayList<>();
    for (DataFile file : files) {
      if (cache.contains(file.path())) {
        continue;
      }
      if (findActiveRecord(file.time()).filter(paths -> paths.contains(file.path())).isPresent()) {
        cacheable.add(file.path());
      } else {
        undecided.add(file);
      }
    }
    cache.addAll(cacheable);
    Map<StoragePath, Status> exceptions = new HashMap<>();
    if (!undecided.isEmpty()) {
      List<StoragePath> confirmed = new ArrayList<>();
      Optional<Set<StoragePath>> listed = listMetadataTable(undecided);
      Map<InstantTime, PathSet> archived =
          findArchivedRecords(
              undecided.stream()
                  .filter(file -> findActiveRecord(file.time()).isEmpty())
                  .filter(file -> duplicates.contains(file.path()) || !isListed(listed, file))
                  .map(DataFile::time)
                  .collect(Collectors.toSet()));
      for (DataFile file : undecided) {
        Optional<PathSet> commit =
            findActiveRecord(file.time()).or(() -> Optional.ofNullable(archived.get(file.time())));
        Status status = getStatus(file, commit, listed, duplicates.contains(file.path()));
        if (status == Status.RECORDED) {
          confirmed.add(file.path());
        } else {
          exceptions.put(file.path(), status);
        }
      }
      cache.addExpensive(confirmed);
    }
    return exceptions;
  }

  private static Status getStatus(
      DataFile file,
      Optional<PathSet> commit,
      Optional<Set<StoragePath>> listed,
      boolean duplicate) {
    if (commit.isEmpty()) {
      return listed.isEmpty()
          ? Status.UNKNOWN
          : isListed(listed, file) ? Status.RECORDED : Status.UNRECORDED;
    } else if (commit.get().contains(file.path())) {
      return Status.RECORDED;
    }
    return isListed(listed, file) && !duplicate ? Status.ONLY_IN_METADATA_TABLE : Status.UNRECORDED;
  }

  private static boolean isListed(Optional<Set<StoragePath>> listed, DataFile file) {
    return listed.filter(paths -> paths.contains(file.path())).isPresent();
  }

  private Optional<PathSet> findActiveRecord(InstantTime time) {
    return activeRecords.computeIfAbsent(
        time,
        key ->
            timeline
                .find(time)
                .filter(TableInstant::isCommit)
                .flatMap(this::readCommit)
                .flatMap(CommitMetadata::getRecordedFiles));
  }

  /** Empty if {@code commit} has been archived since the listing, or is corrupt. */
  private Optional<CommitMetadata> readCommit(TableInstant commit) {
    try {
      return store.getInstantReader().readCommitUnlessArchived(commit);
    } catch (DamagedMetadataException e) {
      return Optional.empty();
    }
  }

  private Map<InstantTime, PathSet> findArchivedRecords(Set<InstantTime> times) {
    // History says nothing about a commit that is still active, and corrupt.
    List<InstantTime> archived =
        times.stream()
            .filter(time ->
                timeline
                    .find(time)
                    .flatMap(commit -> store.getStorage().stat(commit.latestFile().path()))
                    .isEmpty())
            .toList();
    if (archived.isEmpty() || !store.getLayout().hasReadableHistory()) {
      return Map.of();
    }
    return store
        .getInstantReader()
        .getArchivedFileRecords()
        .find(new ArchivedTimeline(store), archived, getRollbackTargets());
  }

  private synchronized Set<InstantTime> getRollbackTargets() {
    if (rollbackTargets == null) {
      try {
        rollbackTargets = store.getInstantReader().findRollbackTargets(timeline);
      } catch (DamagedMetadataException e) {
        rollbackTargets = Set.of();
      }
    }
    return rollbackTargets;
  }

  /** Empty if there is no readable metadata table. Reading a table must not depend on it. */
  private Optional<Set<StoragePath>> listMetadataTable(List<DataFile> files) {
    Set<String> partitions =
        files.stream().map(file -> file.group().partition()).collect(Collectors.toSet());
    try {
      return store.getMetadataTable().listFiles(partitions).map(Map::keySet);
    } catch (GivewayException e) {
      LoggerFactory.getLogger(FileRecords.class).warn("{}", e.getMessage());
      return Optional.empty();
    }
  }
}
