package dev.giveway.table;

import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.DataFileName;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.LogFile;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.metadata.CleanPlan;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.view.FileSystemView;
import dev.giveway.internal.view.PartitionView;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;

/**
 * Rejects a listing that lacks a file of its snapshot. A cleaned file is simply absent, and an
 * older version that a savepoint keeps would be read instead. So the listing is compared with what
 * later cleans deleted, and with the versions that later commits rewrote. Thread-safe.
 */
final class SnapshotValidator {
  private static final InstantTime ANY_VERSION = InstantTime.of("0");

  private final TableStore store;
  private final Timeline timeline;
  private final FileSystemView view;
  private final Set<InstantTime> loadedInstants = new HashSet<>();
  private final Set<FileGroupId> laterGroups = new HashSet<>();

  /** For each group, a time that its base file in the snapshot is not older than. */
  private final Map<FileGroupId, InstantTime> minVersions = new TreeMap<>();

  private final Map<FileGroupId, DataFile> newestCleanedLogs = new HashMap<>();

  /**
   * By partition: the first later commit that replaced files, and the last clean that deleted it
   * whole.
   */
  private final Map<String, InstantTime> firstReplacements = new HashMap<>();

  private final Map<String, InstantTime> lastDeletions = new TreeMap<>();

  SnapshotValidator(TableStore store, Timeline timeline, FileSystemView view) {
    this.store = store;
    this.timeline = timeline;
    this.view = view;
  }

  /**
   * Call it after the listing.
   *
   * @param inScope the partitions that were listed, of which {@code partitions} has those found
   * @throws StaleSnapshotException unless they are exactly the snapshot's
   */
  void requireComplete(Map<String, PartitionView> partitions, Predicate<String> inScope) {
    if (!timeline.commits().isEmpty() && store.hasCleanedSince(timeline)) {
      compareWith(store.loadTimeline(), partitions, inScope);
    }
  }

  private synchronized void compareWith(
      Timeline now, Map<String, PartitionView> partitions, Predicate<String> inScope) {
    ConcurrentCommits.requireNoneRolledBack(store, timeline, now);
    List<TableInstant> laterCommits = now.commitsSince(timeline);
    if (laterCommits.isEmpty()) {
      return;
    }
    InstantTime lastCommit = timeline.commits().get(timeline.commits().size() - 1).time();
    boolean archived = now.start().filter(lastCommit::isBefore).isPresent();
    archived |= !loadActiveCleans(now);
    for (TableInstant commit : laterCommits) {
      archived |= !loadCommit(commit, archived);
    }
    if (archived) {
      loadArchivedInstants(lastCommit);
    }
    requireNotCleaned(partitions, inScope);
  }

  private void requireNotCleaned(Map<String, PartitionView> partitions, Predicate<String> inScope) {
    lastDeletions.forEach((partition, clean) -> {
      if (inScope.test(partition)
          && firstReplacements.getOrDefault(partition, clean).isBefore(clean)) {
        throw new StaleSnapshotException("its partition '" + partition + "' has been cleaned");
      }
    });
    Predicate<FileGroupId> isChecked =
        group -> inScope.test(group.partition()) && !view.isReplaced(group);
    minVersions.forEach((group, version) -> {
      if (isChecked.test(group)
          && findStoredVersion(partitions, group)
              .filter(time -> !time.isBefore(version))
              .isEmpty()) {
        throw createRejection(group);
      }
    });
    newestCleanedLogs.forEach((group, log) -> {
      if (isChecked.test(group)
          && findStoredVersion(partitions, group).filter(log.time()::isBefore).isEmpty()) {
        throw createRejection(group);
      }
    });
  }

  private static Optional<InstantTime> findStoredVersion(
      Map<String, PartitionView> partitions, FileGroupId group) {
    return Optional.ofNullable(partitions.get(group.partition()))
        .filter(partition -> !partition.missingGroups().contains(group))
        .flatMap(partition -> partition.findBaseFile(group))
        .map(BaseFile::time);
  }

  private static StaleSnapshotException createRejection(FileGroupId group) {
    return new StaleSnapshotException("its version of file group " + group + " has been cleaned");
  }

  /**
   * Returns false if {@code commit} has just been archived.
   *
   * @param hasGap whether an archived commit may have created the groups that this one replaces
   */
  private boolean loadCommit(TableInstant commit, boolean hasGap) {
    if (loadedInstants.contains(commit.time())) {
      return true;
    }
    Optional<CommitMetadata> metadata = store.getInstantReader().readCommitUnlessArchived(commit);
    metadata.ifPresent(found -> {
      for (WriteStat stat : found.stats()) {
        if (stat.previous().isEmpty()) {
          laterGroups.add(stat.group());
        } else if (!laterGroups.contains(stat.group())
            && stat.findBaseFile().isPresent()
            && view.isCommitted(stat.previous().get())) {
          raiseMinVersion(stat.group(), stat.previous().get());
        }
      }
      found.getReplacedGroups().stream()
          .filter(group -> !hasGap && !laterGroups.contains(group))
          .forEach(group -> raiseMinVersion(group, ANY_VERSION));
      loadReplacements(commit.time(), found);
    });
    return metadata.isPresent();
  }

  private void loadReplacements(InstantTime time, CommitMetadata commit) {
    commit
        .getReplacedGroups()
        .forEach(group ->
            firstReplacements.merge(
                group.partition(),
                time,
                BinaryOperator.minBy(Comparator.<InstantTime>naturalOrder())));
    loadedInstants.add(time);
  }

  /** Returns false if one has just been archived. */
  private boolean loadActiveCleans(Timeline now) {
    boolean complete = true;
    for (TableInstant clean : now.instants()) {
      if (clean.action().equals(Action.CLEAN) && needsLoading(clean.time())) {
        complete &= loadActiveClean(clean);
      }
    }
    return complete;
  }

  private boolean loadActiveClean(TableInstant clean) {
    StoragePath path = clean.file(State.REQUESTED).orElse(clean.latestFile()).path();
    Optional<byte[]> plan = store.getStorage().read(path);
    try {
      plan.ifPresent(content -> loadClean(clean.time(), path, content));
    } catch (DamagedMetadataException e) {
      // If it is pending, Hudi died as it wrote the plan, and no process can execute it.
      if (!clean.isPending()) {
        throw e;
      }
    }
    return plan.isPresent();
  }

  private void loadArchivedInstants(InstantTime since) {
    if (!store.getLayout().hasReadableHistory()) {
      throw new StaleSnapshotException("commits that came after it have been archived");
    }
    for (ArchivedInstant instant :
        new ArchivedTimeline(store)
            .readInstantsSince(since, Set.of(Action.CLEAN, Action.REPLACE_COMMIT))) {
      if (!needsLoading(instant.time())) {
        continue;
      }
      StoragePath path = store.getLayout().getHistoryDirectory();
      if (instant.action().equals(Action.CLEAN)) {
        loadClean(instant.time(), path, instant.getPlanBytes());
      } else {
        loadReplacements(
            instant.time(),
            DamagedMetadataException.decode(
                path, instant.getMetadataBytes(), CommitMetadata::decode));
      }
    }
  }

  private boolean needsLoading(InstantTime time) {
    return !loadedInstants.contains(time)
        && timeline.find(time).filter(instant -> !instant.isPending()).isEmpty();
  }

  private void loadClean(InstantTime time, StoragePath source, byte[] plan) {
    DamagedMetadataException.decode(source, plan, CleanPlan::decodeDeletedPartitions)
        .forEach(partition ->
            lastDeletions.merge(
                partition, time, BinaryOperator.maxBy(Comparator.<InstantTime>naturalOrder())));
    for (StoragePath path :
        DamagedMetadataException.decode(source, plan, CleanPlan::decodePlan).files()) {
      DataFileName.parse(path)
          .filter(name -> view.isCommitted(name.time()))
          .map(name -> name.toFile(path, 0))
          .ifPresent(file -> {
            if (!(file instanceof LogFile log)) {
              raiseMinVersion(file.group(), file.time());
            } else if (store.getConfig().isMergeOnRead() && !log.isChangeData()) {
              newestCleanedLogs.merge(
                  log.group(), log, BinaryOperator.maxBy(Comparator.comparing(DataFile::time)));
            }
          });
    }
    loadedInstants.add(time);
  }

  private void raiseMinVersion(FileGroupId group, InstantTime version) {
    minVersions.merge(group, version, BinaryOperator.maxBy(Comparator.<InstantTime>naturalOrder()));
  }
}
