package dev.giveway.table;

import dev.giveway.GivewayException;
import dev.giveway.internal.rollback.RollbackExecutor;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the record that proves how an instant ended. Absence proves nothing: the time can be
 * mistyped, or the history truncated. Records are read in the order that archival moves them.
 */
record CommitStatusResolver(TableStore store, InstantTime time) {
  CommitStatus resolveStatus() {
    Optional<CommitStatus> status = findStatus();
    if (status.isEmpty() || status.get() == CommitStatus.PENDING) {
      // The journal may hold an entry whose process died before applying it.
      store.getJournal().replayPendingEntry();
      status = findStatus();
    }
    return status.orElseThrow(() ->
        createRejection(
            !store.getLayout().hasReadableHistory()
                ? "it is not on the active timeline, and Giveway does not read the archive of table version 6"
                : "neither the timeline nor its history has a record of it. Check the instant time and the table"));
  }

  private Optional<CommitStatus> findStatus() {
    Timeline timeline = store.loadTimeline();
    Optional<TableInstant> instant =
        timeline.find(time).or(() -> store.loadAbortedTimeline().find(time));
    if (instant.isPresent()) {
      requireWritesData(instant.get().action());
      return Optional.of(getActiveStatus(timeline, instant.get()));
    }
    Optional<ArchivedTimeline> history =
        !store.getLayout().hasReadableHistory()
            ? Optional.empty()
            : Optional.of(new ArchivedTimeline(store));
    Optional<ArchivedInstant> archived = history.flatMap(found -> found.findInstant(time));
    if (archived.isPresent()) {
      requireWritesData(archived.get().action());
      return Optional.of(CommitStatus.COMMITTED);
    }
    boolean rolledBack =
        RollbackExecutor.findRollbackOf(store, timeline.instants(), time).isPresent()
            || history.stream()
                .flatMap(found -> found.readInstantsSince(time, Set.of(Action.ROLLBACK)).stream())
                .anyMatch(rollback -> rollback.decodeRollbackTargets().contains(time));
    return rolledBack ? Optional.of(CommitStatus.NOT_COMMITTED) : Optional.empty();
  }

  private CommitStatus getActiveStatus(Timeline timeline, TableInstant instant) {
    if (instant.isCommit()) {
      // Hudi can roll back a completed commit.
      return RollbackExecutor.findRollbackOf(store, timeline.pending(), time).isPresent()
          ? CommitStatus.PENDING
          : CommitStatus.COMMITTED;
    }
    return instant.isPending() ? CommitStatus.PENDING : CommitStatus.NOT_COMMITTED;
  }

  private void requireWritesData(Action action) {
    if (!action.writesData()) {
      throw createRejection("it is a " + action + ", and not a write or a clustering plan");
    }
  }

  private GivewayException createRejection(String reason) {
    return GivewayException.refused(
        "Cannot tell whether %s committed to %s: %s."
            .formatted(time, store.getStorage().location(), reason));
  }
}
