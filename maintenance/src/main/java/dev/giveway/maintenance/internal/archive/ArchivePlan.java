package dev.giveway.maintenance.internal.archive;

import dev.giveway.files.DataFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.format.Retention;
import dev.giveway.format.Setting;
import dev.giveway.internal.checkpoint.WriterCheckpoints;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.maintenance.internal.clean.RetentionBoundary;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The instants that can leave the active timeline. Hudi treats any data file older than the first
 * active commit as committed and not replaced, so the timeline's start never passes a time for
 * which that is false.
 *
 * @param blocker what blocks the archival of further commits
 */
public record ArchivePlan(List<TableInstant> instants, Optional<Blocker> blocker) {
  private static final String CHECKPOINT_REASON = "no later commit repeats a writer's checkpoint";

  /** What stops archival, and the time of the first instant that it holds back. */
  public record Blocker(InstantTime since, String reason) {}

  public boolean isBlockedByCheckpoint() {
    return blocker.filter(found -> found.reason().equals(CHECKPOINT_REASON)).isPresent();
  }

  /**
   * Plans the archival of {@code timeline}, limited to the commits that a file listing covers.
   *
   * @param groupsOnStorage the groups that had a file, on storage or in the metadata table, when
   *     {@code listed} was the timeline
   */
  public static ArchivePlan of(
      TableStore store,
      Timeline timeline,
      Retention retention,
      Timeline listed,
      Set<FileGroupId> groupsOnStorage,
      List<DataFile> orphanFiles) {
    List<TableInstant> commits = timeline.commits();
    int kept = store.getSettings().get(Setting.ARCHIVE_KEEP);
    if (commits.size() <= store.getSettings().archiveThreshold()) {
      return new ArchivePlan(List.of(), Optional.empty());
    }
    Optional<TableInstant> firstPending =
        timeline.instants().stream()
            .filter(instant -> instant.isPending() || instant.awaitsRetirement())
            .findFirst();
    NavigableMap<InstantTime, String> barriers =
        findBarriers(store, timeline, firstPending, orphanFiles);
    int old =
        Math.min(
            commits.size() - kept,
            RetentionBoundary.listExpiredCommits(store, timeline, retention, Duration.ZERO).size()
                - 1);
    int count = 0;
    Blocker blocker = null;
    while (count < commits.size() - kept) {
      TableInstant commit = commits.get(count);
      Map.Entry<InstantTime, String> barrier = barriers.lowerEntry(commits.get(count + 1).time());
      if (barrier != null) {
        blocker =
            new Blocker(
                Collections.max(List.of(barrier.getKey(), commits.get(0).time())),
                barrier.getValue());
      } else if (count < old
          && listed.isCommitted(commit.time())
          && store.getInstantReader().getReplacedGroups(commit).stream()
              .anyMatch(groupsOnStorage::contains)) {
        blocker =
            new Blocker(
                commit.time(), "files that the " + commit + " replaced are not cleaned yet");
      }
      if (blocker != null || count >= old || !listed.isCommitted(commit.time())) {
        break;
      }
      count++;
    }
    return new ArchivePlan(
        count == 0
            ? List.of()
            : listInstantsBefore(timeline, commits.get(count).time(), firstPending),
        Optional.ofNullable(blocker));
  }

  /** The first commit that stays must begin no later than each of these times. */
  private static NavigableMap<InstantTime, String> findBarriers(
      TableStore store,
      Timeline timeline,
      Optional<TableInstant> firstPending,
      List<DataFile> orphanFiles) {
    NavigableMap<InstantTime, String> barriers = new TreeMap<>();
    firstPending.ifPresent(instant ->
        barriers.put(
            instant.time(),
            "the "
                + instant
                + (instant.isPending()
                    ? " is pending"
                    : " was aborted less than abort.grace ago")));
    timeline
        .savepoints()
        .forEach(time -> barriers.put(time, "the commit " + time + " has a savepoint"));
    orphanFiles.forEach(file ->
        barriers.put(
            file.time(),
            "the file "
                + file.path()
                + " belongs to no instant and would become visible; move it out of the table"));
    if (store.getConfig().hasMetadataTable()) {
      // Its entries count only while their instants are active, until a compaction merges them.
      barriers.put(
          store.getMetadataTable().findLastCompaction().orElse(InstantTime.of("0")),
          "the metadata table has not been compacted since");
    }
    // Hudi takes the schema from a writer's commit, never from a table service's.
    findLastWrite(store, timeline.commits())
        .ifPresent(write ->
            barriers.putIfAbsent(
                write.time(), "the " + write + " is the last write, and gives the table's schema"));
    new WriterCheckpoints(store, timeline)
        .findArchivalBarrier()
        .ifPresent(time -> barriers.putIfAbsent(time, CHECKPOINT_REASON));
    return barriers;
  }

  private static Optional<TableInstant> findLastWrite(
      TableStore store, List<TableInstant> commits) {
    return IntStream.iterate(commits.size() - 1, i -> i >= 0, i -> i - 1)
        .mapToObj(commits::get)
        .filter(commit -> !store.getInstantReader().readCommit(commit).isTableService())
        .findFirst();
  }

  /**
   * The last clean stays for Hudi's cleaner, and recent rollbacks for the writers that saw their
   * targets.
   */
  private static List<TableInstant> listInstantsBefore(
      Timeline timeline, InstantTime start, Optional<TableInstant> firstPending) {
    Optional<TableInstant> lastClean =
        timeline.instants().stream()
            .filter(instant -> instant.action().equals(Action.CLEAN) && !instant.isPending())
            .reduce((a, b) -> b);
    return timeline.instants().stream()
        .takeWhile(instant -> instant.time().isBefore(start))
        .filter(instant -> {
          boolean service =
              instant.action().equals(Action.CLEAN) || instant.action().equals(Action.ROLLBACK);
          boolean recent =
              firstPending
                  .filter(pending ->
                      RetentionBoundary.getCompletionTime(instant).isAfter(pending.time()))
                  .isPresent();
          return instant.action().writesData()
              || (service && !recent && !lastClean.equals(Optional.of(instant)));
        })
        .toList();
  }
}
