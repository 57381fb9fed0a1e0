package dev.giveway.table;

import dev.giveway.internal.rollback.OwnerLiveness;
import dev.giveway.internal.rollback.RollbackExecutor;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.List;

/** What has been committed since a snapshot. */
final class ConcurrentCommits {
  private ConcurrentCommits() {}

  /**
   * The commits on {@code now} that {@code earlier} lacks.
   *
   * @throws StaleSnapshotException if archival may have removed one in between, or if a commit of
   *     the earlier listing is rolled back
   */
  static List<TableInstant> listBetween(TableStore store, Timeline earlier, Timeline now) {
    InstantTime start = now.start().orElse(null);
    if (start != null && earlier.start().filter(start::isAfter).isPresent()) {
      boolean passedAll = earlier.lastTime().filter(start::isAfter).isPresent();
      boolean passedPending =
          earlier.pending().stream()
              .anyMatch(instant ->
                  instant.action().writesData()
                      && !instant.isCancelled()
                      && instant.time().isBefore(start)
                      && now.find(instant.time()).isEmpty()
                      && !wasRolledBack(store, now, instant.time()));
      if (passedAll || passedPending) {
        throw new StaleSnapshotException("commits that came after it have been archived");
      }
    }
    requireNoneRolledBack(store, earlier, now);
    return now.commitsSince(earlier);
  }

  static void requireNoneRolledBack(TableStore store, Timeline earlier, Timeline now) {
    for (TableInstant commit : earlier.commits()) {
      if (!now.isCommitted(commit.time())
          || RollbackExecutor.findRollbackOf(store, now.pending(), commit.time())
              .filter(rollback -> OwnerLiveness.isRollbackRunning(store, rollback))
              .isPresent()) {
        throw new StaleSnapshotException("Hudi rolled back its " + commit);
      }
    }
  }

  private static boolean wasRolledBack(TableStore store, Timeline timeline, InstantTime time) {
    return RollbackExecutor.findRollbackOf(store, timeline.instants(), time).isPresent();
  }
}
