package dev.giveway.internal.rollback;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.List;
import java.util.Optional;

/**
 * The rollback of a completed commit by one of Hudi's jobs. A single writer may roll back only its
 * latest commit. Hudi drops that rule under the settings of an adopted table, so it is applied
 * here: a later commit may have copied the rows that the rollback is meant to remove.
 */
@Internal
public final class ExternalRollbackValidator {
  private ExternalRollbackValidator() {}

  /**
   * Deletes and rejects a rollback of a commit that is not the latest. The caller holds the lock.
   *
   * @param lockedAt when it took the lock; older rollbacks are other callers'
   */
  public static void rejectOutOfOrder(TableStore store, Timeline timeline, InstantTime lockedAt) {
    if (timeline.findPendingRestore().isPresent()) {
      return;
    }
    for (TableInstant rollback : timeline.pending()) {
      if (rollback.action().equals(Action.ROLLBACK)
          && rollback.state() == State.REQUESTED
          && !rollback.time().isBefore(lockedAt)) {
        store
            .getInstantReader()
            .readRollbackPlan(rollback)
            .flatMap(plan -> timeline.find(plan.target()))
            .filter(TableInstant::isCommit)
            .ifPresent(target -> requireReversible(store, timeline, rollback, target));
      }
    }
  }

  private static void requireReversible(
      TableStore store, Timeline timeline, TableInstant rollback, TableInstant target) {
    List<InstantTime> later =
        timeline.commits().stream()
            .map(TableInstant::time)
            .filter(target.time()::isBefore)
            .toList();
    if (!later.isEmpty()) {
      throw createRejection(
          store,
          rollback,
          target,
          "the later commits "
              + later
              + " may hold its rows. Roll those back first, newest first.");
    }
    // Hudi would detect this only after it has deleted the commit's files.
    Optional<InstantTime> compaction =
        store
            .getMetadataTable()
            .findLastCompaction()
            .filter(target.completionTime().orElse(target.time())::isBefore);
    if (compaction.isPresent()) {
      throw createRejection(
          store,
          rollback,
          target,
          "the metadata table was compacted after it, at "
              + compaction.get()
              + ". Restore a savepoint instead.");
    }
  }

  private static GivewayException createRejection(
      TableStore store, TableInstant rollback, TableInstant target, String reason) {
    // Left on the timeline, it would be executed by the next writer's cleaner.
    store.getStorage().delete(rollback.latestFile().path());
    return GivewayException.refused(
        "Cannot roll back the " + target + " of " + store.getStorage().location() + ": " + reason);
  }
}
