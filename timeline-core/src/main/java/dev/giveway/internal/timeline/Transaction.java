package dev.giveway.internal.timeline;

import dev.giveway.GivewayException;
import dev.giveway.format.CancelRequest;
import dev.giveway.internal.journal.JournalEntryBuilder;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.AbortRecord;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.metadata.TableServicePlan;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A consistent view of the table, and the changes to apply to it. This class owns the state
 * machine: nothing else writes an instant's files, and it throws on any step that is not drawn
 * here.
 *
 * <pre>
 * requested -> inflight -> completed
 *     \___________\______> cancel requested -> aborted -> retired
 *                                           \-> erased (a write whose owner has stopped)
 *
 * completed, retired -> archived
 *   completed -> inflight (only a commit that a skewed clock has dated far ahead)
 * </pre>
 *
 * <p>A cancel request and a completion are both journal entries, so whichever comes second sees the
 * first and is rejected. Each step returns the instant as it will then be, for further steps in the
 * same transaction; {@link #getTimeline} keeps showing the state before all of them.
 */
public final class Transaction {
  private static final byte[] EMPTY = new byte[0];

  private final TableStore store;
  private final JournalEntryBuilder entry;
  private final Timeline timeline;
  private final StoragePath directory;
  private final FutureInstants future;

  Transaction(TableStore store, JournalEntryBuilder entry, Timeline timeline) {
    this.store = store;
    this.entry = entry;
    this.timeline = timeline;
    this.directory = store.getLayout().getTimelineDirectory();
    this.future = new FutureInstants(store, timeline);
    entry.resetTimeIfAfter(future.getLimit());
    future.findLastValidTime().ifPresent(entry::useTime);
  }

  public Timeline getTimeline() {
    return timeline;
  }

  /** A time later than any that the table has had. */
  public InstantTime createInstantTime() {
    entry.useTime(entry.getLastTime().next(store.readVerifiedTime(), store.getZone()));
    return entry.getLastTime();
  }

  /** Appends a journal entry even if no file changes, so that its instant times stay allocated. */
  public void fence() {
    entry.requireEntry();
  }

  /** Publishes a file that belongs to no instant. */
  public void publishFile(StoragePath path, byte[] content) {
    entry.publishFile(path, content);
  }

  /** Deletes a file that belongs to no instant, and whose name is never used again. */
  public void deleteFile(StoragePath path) {
    entry.deleteFile(path);
  }

  /**
   * Starts this process's heartbeat for an instant. Call it before the step that shows the instant.
   */
  public void writeHeartbeat(InstantTime time) {
    entry.publishFile(TablePaths.getHeartbeatPath(time), store.getHeartbeats().encodeHeartbeat());
  }

  public TableInstant requestInstant(InstantTime time, Action action, byte[] content) {
    if (timeline.find(time).isPresent()) {
      throw new IllegalStateException("The instant time " + time + " is already in use");
    }
    if (!action.equals(Action.ROLLBACK)) {
      future.requireNoCommit();
    }
    InstantFile file = InstantFile.of(directory, time, action, State.REQUESTED);
    entry.publishFile(file.path(), content);
    return new TableInstant(List.of(file), List.of());
  }

  /** Requests the instant that executes {@code plan}, at a new instant time. */
  public TableInstant requestPlan(TableServicePlan plan) {
    return requestInstant(
        createInstantTime(), plan.getAction(), plan.encode(store.getStorage().location()));
  }

  /** Transitions a requested instant to inflight, once: a second attempt needs a new instant. */
  public TableInstant startInstant(TableInstant instant, byte[] content) {
    requireTransition(
        instant.state() == State.REQUESTED && !instant.cancelRequested(), instant, "start");
    return addInstantFile(
        instant,
        InstantFile.of(directory, instant.time(), instant.action(), State.INFLIGHT),
        content);
  }

  /** Replaces what a writer's inflight file declares. */
  public void updateDeclaration(TableInstant instant, byte[] content) {
    requireTransition(
        instant.state() == State.INFLIGHT && !instant.cancelRequested(), instant, "declare");
    entry.publishFile(instant.latestFile().path(), content);
  }

  public TableInstant completeInstant(TableInstant instant, byte[] content) {
    requireTransition(
        instant.state() == State.INFLIGHT && !instant.cancelRequested(), instant, "complete");
    if (instant.action().writesData()) {
      future.requireNoCommit();
    }
    return addInstantFile(
        instant,
        InstantFile.completed(directory, instant.time(), instant.action(), createInstantTime()),
        content);
  }

  /** Completes a clean or a rollback, which any process may do, from either pending state. */
  public void completePendingInstant(TableInstant instant, byte[] content) {
    requireTransition(!instant.action().writesData(), instant, "be finished by another process");
    completeInstant(
        instant.state() == State.REQUESTED ? startInstant(instant, EMPTY) : instant, content);
  }

  /**
   * Lets a Hudi writer complete its inflight instant. Other transactions wait until it has, or has
   * released the reservation or died.
   */
  public void reserveExternalCommit(TableInstant instant) {
    requireTransition(
        instant.state() == State.INFLIGHT && !instant.cancelRequested(), instant, "complete");
    future.requireNoCommit();
    entry.reserveExternalCommit(instant.time());
  }

  /**
   * Makes a commit that is dated far ahead pending again, so that it can be rolled back.
   *
   * @throws GivewayException if the table would not return to its state before that commit
   */
  public TableInstant revertToInflight(TableInstant commit) {
    requireTransition(commit.isCommit() && future.contains(commit), commit, "be reverted");
    future
        .findRollbackBlocker(commit)
        .ifPresent(blocker -> {
          throw GivewayException.refused(
              "Cannot roll back the "
                  + commit
                  + " of "
                  + store.getStorage().location()
                  + ": "
                  + blocker
                  + ".");
        });
    entry.deleteFile(commit.latestFile().path());
    return new TableInstant(
        commit.files().stream().filter(file -> file.state().isPending()).toList(), List.of());
  }

  /** Requests cancellation, unless that has been done, and replaces a plan with a tombstone. */
  public TableInstant requestCancellation(TableInstant instant, CancelRequest request) {
    requireTransition(
        instant.isPending() && instant.action().writesData(), instant, "be cancelled");
    if (instant.cancelRequested()) {
      return replaceWithTombstone(instant);
    }
    entry.publishFile(
        TablePaths.getCancelRequestPath(instant.time(), request.requestedBy()), request.encode());
    return replaceWithTombstone(new TableInstant(instant.files(), List.of(request.requestedBy())));
  }

  /**
   * Hudi ignores cancel requests and would execute the plan. So the plan is saved, and replaced by
   * one with no inputs under another action, which a running job cannot complete either. Does
   * nothing for a write, or a plan that already has a tombstone.
   */
  public TableInstant replaceWithTombstone(TableInstant instant) {
    requireTransition(instant.isCancelled(), instant, "be replaced with a tombstone");
    InstantFile barrier =
        InstantFile.of(directory, instant.time(), Action.REPLACE_COMMIT, State.REQUESTED);
    List<InstantFile> executableFiles =
        instant.files().stream()
            .filter(file ->
                file.state().isPending()
                    && file.path().parent().equals(directory)
                    && !file.equals(barrier))
            .toList();
    boolean saved = instant.state() == State.ABORTED || findSavedPlan(instant).isPresent();
    if ((saved && executableFiles.isEmpty()) || !store.isPlan(instant)) {
      return instant;
    }
    List<InstantFile> files = new ArrayList<>(instant.files());
    if (!saved) {
      InstantFile copy =
          InstantFile.of(TablePaths.CANCELLED, instant.time(), Action.CLUSTERING, instant.state());
      entry.publishFile(
          copy.path(),
          instant
              .file(State.REQUESTED)
              .flatMap(file -> store.getStorage().read(file.path()))
              .orElse(EMPTY));
      files.add(copy);
    }
    entry.publishFile(barrier.path(), ClusteringPlanMetadata.encodeTombstone());
    executableFiles.forEach(file -> entry.deleteFile(file.path()));
    files.removeIf(file -> executableFiles.contains(file) || file.equals(barrier));
    files.add(barrier);
    return new TableInstant(files, instant.cancelRequests());
  }

  /**
   * Aborts a cancelled instant whose files have been rolled back. Its requested file stays as an
   * archival barrier until {@link #retireInstant}.
   */
  public void abortInstant(
      TableInstant instant, InstantTime rollback, List<StoragePath> deleted, long deletedBytes) {
    requireTransition(instant.isPending() && instant.cancelRequested(), instant, "abort");
    String plan =
        findSavedPlan(instant)
            .flatMap(file -> store.getStorage().read(file.path()))
            .map(Base64.getEncoder()::encodeToString)
            .orElse("");
    CancelRequest request = store.getInstantReader().readCancelRequest(instant).orElseThrow();
    AbortRecord record =
        new AbortRecord(
            request, store.getEnvironment().owner(), rollback, deleted, deletedBytes, plan);
    entry.publishFile(
        InstantFile.of(directory, instant.time(), instant.action(), State.ABORTED).path(),
        record.encode());
    deleteRequests(instant);
    instant.files().stream()
        .filter(file ->
            file.state() == State.INFLIGHT || file.path().parent().equals(TablePaths.CANCELLED))
        .forEach(file -> entry.deleteFile(file.path()));
  }

  /** Deletes a rolled-back write with no abort record and no archival barrier, as Hudi does. */
  public void deleteInstant(TableInstant instant) {
    requireTransition(
        instant.isPending() && instant.cancelRequested() && findSavedPlan(instant).isEmpty(),
        instant,
        "be deleted");
    deletePendingFiles(instant);
    deleteRequests(instant);
  }

  /** Removes an aborted instant's archival barrier. Delete its data files first. */
  public void retireInstant(TableInstant instant) {
    requireTransition(instant.state() == State.ABORTED, instant, "retire");
    deletePendingFiles(instant);
    deleteRequests(instant);
  }

  /**
   * Takes ended instants off the active timeline, given oldest first. Each reader must see either
   * an instant's end or nothing of it, and no commit missing between two others.
   */
  public void archiveInstants(List<TableInstant> instants) {
    List<InstantTime> aborted =
        instants.stream()
            .filter(instant -> instant.state() == State.ABORTED)
            .map(TableInstant::time)
            .toList();
    if (!aborted.isEmpty()) {
      entry.publishFile(
          RecentAborts.FILE,
          RecentAborts.encodeWith(store.getStorage(), aborted, store.getEnvironment().now()));
    }
    for (TableInstant instant : instants) {
      requireTransition(
          !instant.isPending() && !instant.awaitsRetirement(), instant, "be archived");
      deletePendingFiles(instant);
      if (instant.state() == State.ABORTED) {
        StoragePath record = instant.latestFile().path();
        entry.publishFile(
            TablePaths.ABORTED_HISTORY.resolve(record.name()),
            store.getStorage().read(record).orElseThrow(() -> new MissingFileException(record)));
      }
    }
    instants.forEach(instant ->
        instant.files().stream()
            .filter(file -> !file.state().isPending())
            .forEach(file -> entry.deleteFile(file.path())));
  }

  /** Deletes cancel requests that name no pending instant, as other tools can leave. */
  public void deleteObsoleteCancelRequests() {
    new TimelineLister(store.getStorage())
        .listCancelRequests()
        .forEach((target, requesters) -> {
          if (timeline.find(target).filter(TableInstant::isPending).isEmpty()) {
            requesters.forEach(
                requester -> entry.deleteFile(TablePaths.getCancelRequestPath(target, requester)));
          }
        });
  }

  private void deletePendingFiles(TableInstant instant) {
    for (int i = instant.files().size() - 1; i >= 0; i--) {
      if (instant.files().get(i).state().isPending()) {
        entry.deleteFile(instant.files().get(i).path());
      }
    }
  }

  private void deleteRequests(TableInstant instant) {
    instant
        .cancelRequests()
        .forEach(requester ->
            entry.deleteFile(TablePaths.getCancelRequestPath(instant.time(), requester)));
  }

  private static Optional<InstantFile> findSavedPlan(TableInstant instant) {
    return instant.files().stream()
        .filter(file -> file.path().parent().equals(TablePaths.CANCELLED))
        .findFirst();
  }

  private TableInstant addInstantFile(TableInstant instant, InstantFile file, byte[] content) {
    entry.publishFile(file.path(), content);
    return new TableInstant(
        Stream.concat(instant.files().stream(), Stream.of(file)).toList(),
        instant.cancelRequests());
  }

  private static void requireTransition(boolean allowed, TableInstant instant, String step) {
    if (!allowed) {
      throw new IllegalStateException(
          "The "
              + instant
              + " is "
              + instant.state()
              + (instant.cancelRequested() ? " with a cancel request" : "")
              + " and cannot "
              + step);
    }
  }
}
