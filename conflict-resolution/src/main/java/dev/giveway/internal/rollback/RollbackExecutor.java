package dev.giveway.internal.rollback;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.files.BaseFile;
import dev.giveway.format.CancelRequest;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.format.Setting;
import dev.giveway.internal.metadata.RollbackPlan;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StorageFullException;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Rolls an instant back in three steps, each idempotent and safe to run concurrently: record the
 * decision, with a cancel request and a Hudi rollback instant; delete the files, outside the lock;
 * then complete the rollback and abort the instant. After the first step the instant can never
 * complete, so a process that stalls in the second deletes no committed file.
 */
public final class RollbackExecutor {
  /** The caller's relation to the instant, which decides the checks and the resulting files. */
  public enum Role {
    /** Another process: it must find the owner dead, or the plan unclaimed. */
    NON_OWNER,
    /** The owner, some of whose tasks may still be writing. */
    OWNER,
    /** The owner of a write whose tasks have all stopped. */
    STOPPED_OWNER
  }

  /** Why an instant is rolled back; see {@link CancelRequest}. */
  public record Cause(String reason, Optional<InstantTime> conflictingInstant) {
    public static Cause of(String reason) {
      return new Cause(reason, Optional.empty());
    }
  }

  /** Writers that always overlap must not block archival for ever. */
  private static final Duration MAX_RETIREMENT_DELAY = Duration.ofHours(1);

  private final TableStore store;
  private final UncommittedFileDeleter fileDeleter;

  public RollbackExecutor(TableStore store) {
    this.store = store;
    this.fileDeleter = new UncommittedFileDeleter(store);
  }

  /** The rollback among {@code instants} whose target is {@code time}. */
  public static Optional<TableInstant> findRollbackOf(
      TableStore store, List<TableInstant> instants, InstantTime time) {
    return instants.stream()
        .filter(instant ->
            instant.action().equals(Action.ROLLBACK) && isRollbackOf(store, instant, time))
        .findFirst();
  }

  /** Whether {@code instant} is inflight, with no cancel request and no rollback. */
  public static boolean canComplete(TableStore store, Timeline timeline, TableInstant instant) {
    // Hudi rolls an inflight plan back and then runs it again, so a finished rollback counts.
    boolean isPlan = instant.action().equals(Action.CLUSTERING);
    return instant.state() == State.INFLIGHT
        && !instant.cancelRequested()
        && findRollbackOf(store, isPlan ? timeline.instants() : timeline.pending(), instant.time())
            .isEmpty();
  }

  private static boolean isRollbackOf(TableStore store, TableInstant rollback, InstantTime time) {
    try {
      return store
          .getInstantReader()
          .readRollbackPlan(rollback)
          .filter(plan -> plan.target().equals(time))
          .isPresent();
    } catch (DamagedMetadataException e) {
      // A corrupt older rollback must not block every later commit.
      if (rollback.time().isBefore(time)) {
        return false;
      }
      throw e;
    }
  }

  /** Whether a process other than its owner may roll a pending instant back. */
  public boolean hasNoLiveOwner(Timeline timeline, TableInstant instant) {
    Optional<TableInstant> externalRollback =
        instant.cancelRequested()
            ? Optional.empty()
            : findRollbackOf(store, timeline.pending(), instant.time());
    if (externalRollback.isPresent()) {
      return !OwnerLiveness.isRollbackRunning(store, externalRollback.get())
          && !store.getHeartbeats().isAlive(instant.time());
    }
    boolean unclaimed = instant.state() == State.REQUESTED && store.isPlan(instant);
    return unclaimed || OwnerLiveness.of(store, instant) == OwnerLiveness.DEAD;
  }

  /**
   * Rolls back this process's own instant, which is known not to have committed.
   *
   * @param ownFiles supplies every file that this process has named for the instant
   * @param heartbeat closed when the rollback ends, also if it fails
   */
  public void rollBackOwn(
      InstantTime time,
      Supplier<Set<StoragePath>> ownFiles,
      Environment.Timer heartbeat,
      Role role,
      Set<String> partitions,
      Cause cause) {
    Set<String> directories = new TreeSet<>(partitions);
    // Another process's rollback may have removed the markers before the files were written.
    ownFiles.get().forEach(file -> directories.add(file.parent().value()));
    UncommittedFileDeleter.Scope scope = UncommittedFileDeleter.Scope.of(directories);
    try {
      Optional<TableInstant> found = rollBackFreeingSpace(time, ownFiles, role, scope, cause);
      if (found.isEmpty() || found.get().isCommit()) {
        // A Hudi job may have run the same plan, so delete only this process's files.
        store.getStorage().deleteAll(ownFiles.get());
        store.getMarkers().deleteMarkers(time);
      } else if (found.get().state() == State.ABORTED) {
        // Another process has rolled this instant back, and this one may have written since.
        fileDeleter.deleteFiles(Set.of(time), scope);
      }
      if (found.filter(TableInstant::isCommit).isEmpty()) {
        store.getMetadataTable().rollBackOrphanedCommits(Set.of(time));
      }
    } catch (GivewayException e) {
      // The journal may be unwritable, or a restore or an overwrite has left no instant to name
      // these files.
      try {
        store.getStorage().deleteAll(ownFiles.get());
      } catch (StorageException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    } finally {
      heartbeat.close();
    }
    store.getHeartbeats().deleteHeartbeat(time);
  }

  /** An owner may delete its files without a transaction, so on a full disk it does that first. */
  private Optional<TableInstant> rollBackFreeingSpace(
      InstantTime time,
      Supplier<Set<StoragePath>> ownFiles,
      Role role,
      UncommittedFileDeleter.Scope scope,
      Cause cause) {
    Supplier<RollbackDecision> rollback = () -> rollBack(time, role, instant -> scope, cause);
    try {
      return rollback.get().instant();
    } catch (StorageFullException e) {
      store.getStorage().deleteAll(ownFiles.get());
      return store.getEmergencySpace().runReleasingIfFull(rollback).instant();
    }
  }

  /**
   * Rolls back and aborts another process's instant, or returns false if it has ended or has a live
   * owner.
   */
  public boolean rollBackAbandoned(InstantTime time, String reason) {
    return store
        .getEmergencySpace()
        .runReleasingIfFull(
            () -> rollBack(time, Role.NON_OWNER, fileDeleter::getScope, Cause.of(reason)))
        .rollback()
        .isPresent();
  }

  /** Rolls back and aborts a plan that a Hudi job in this process has been running. */
  public void rollBackOwn(InstantTime plan, String reason) {
    store
        .getEmergencySpace()
        .runReleasingIfFull(
            () -> rollBack(plan, Role.OWNER, fileDeleter::getScope, Cause.of(reason)));
  }

  /** The instant after the first step, and the time of its rollback if one was started. */
  private record RollbackDecision(Optional<TableInstant> instant, Optional<InstantTime> rollback) {}

  private RollbackDecision rollBack(
      InstantTime time,
      Role role,
      Function<TableInstant, UncommittedFileDeleter.Scope> scope,
      Cause cause) {
    List<StoragePath> marked = List.copyOf(store.getMarkers().listMarkedFiles(time));
    RollbackDecision decision =
        store
            .getTransactionManager()
            .runTransaction(
                "the rollback of " + time,
                transaction -> {
                  Optional<TableInstant> found = transaction.getTimeline().find(time);
                  if (found.isEmpty()
                      || !found.get().isPending()
                      || (role == Role.NON_OWNER
                          && !hasNoLiveOwner(transaction.getTimeline(), found.get()))) {
                    return new RollbackDecision(found, Optional.empty());
                  }
                  TableInstant cancelled =
                      transaction.requestCancellation(
                          found.get(),
                          new CancelRequest(
                              transaction.createInstantTime(),
                              store.getEnvironment().owner(),
                              cause.reason(),
                              cause.conflictingInstant()));
                  return new RollbackDecision(
                      Optional.of(cancelled),
                      Optional.of(startRollback(transaction, cancelled, marked)));
                });
    if (decision.rollback().isPresent()) {
      finishRollback(
          decision.rollback().get(), time, role, scope.apply(decision.instant().orElseThrow()));
    }
    return decision;
  }

  private InstantTime startRollback(
      Transaction transaction, TableInstant target, List<StoragePath> marked) {
    return findRollbackOf(store, transaction.getTimeline().pending(), target.time())
        .map(TableInstant::time)
        .orElseGet(() -> {
          // Hudi reads a plan's tombstone as a replacecommit.
          RollbackPlan plan =
              new RollbackPlan(target.time(), target.action().completesAs(), marked);
          return transaction.startInstant(transaction.requestPlan(plan), new byte[0]).time();
        });
  }

  /** Finishes a rollback that Hudi began, and whose target it has removed from the timeline. */
  public void finishOrphan(InstantTime rollback, InstantTime target) {
    finishRollback(rollback, target, Role.NON_OWNER, UncommittedFileDeleter.Scope.TABLE);
  }

  private void finishRollback(
      InstantTime rollbackTime, InstantTime time, Role role, UncommittedFileDeleter.Scope scope) {
    Duration startTime = store.getEnvironment().elapsed();
    List<BaseFile> deletedFiles = fileDeleter.deleteFiles(Set.of(time), scope);
    long deletedBytes = deletedFiles.stream().mapToLong(BaseFile::bytes).sum();
    store
        .getTransactionManager()
        .runTransaction(
            "the abort of " + time,
            transaction -> {
              Set<StoragePath> deleted =
                  deletedFiles.stream()
                      .map(BaseFile::path)
                      .collect(Collectors.toCollection(TreeSet::new));
              Optional<TableInstant> rollback =
                  transaction.getTimeline().find(rollbackTime).filter(TableInstant::isPending);
              if (rollback.isPresent()) {
                RollbackPlan plan =
                    store.getInstantReader().readRollbackPlan(rollback.get()).orElseThrow();
                deleted.addAll(plan.files());
                byte[] result =
                    new RollbackPlan(time, plan.targetAction(), List.copyOf(deleted))
                        .encodeResult(
                            store.getStorage().location(),
                            rollbackTime,
                            store.getEnvironment().elapsed().minus(startTime),
                            transaction
                                .getTimeline()
                                .find(time)
                                .filter(TableInstant::isPending)
                                .flatMap(store.getInstantReader()::readCancelRequest),
                            deletedBytes);
                store.getMetadataTable().rollBack(time, rollbackTime);
                transaction.completePendingInstant(rollback.get(), result);
              }
              transaction
                  .getTimeline()
                  .find(time)
                  .filter(TableInstant::isPending)
                  .ifPresent(target -> {
                    if (role == Role.STOPPED_OWNER) {
                      transaction.deleteInstant(target);
                    } else {
                      transaction.abortInstant(
                          target, rollbackTime, List.copyOf(deleted), deletedBytes);
                    }
                  });
              return true;
            });
    if (role == Role.NON_OWNER) {
      store.getHeartbeats().deleteHeartbeat(time);
    }
  }

  /** Deletes the late files of {@code aborted}, then removes their archival barriers. */
  public void retireAborted(List<TableInstant> aborted) {
    if (aborted.isEmpty()) {
      return;
    }
    List<UncommittedFileDeleter.Scope> scopes =
        aborted.stream().map(fileDeleter::getScope).toList();
    Set<InstantTime> times =
        aborted.stream().map(TableInstant::time).collect(Collectors.toCollection(TreeSet::new));
    // A plan whose aborted file another tool wrote can still run until it has a tombstone.
    Set<InstantTime> tombstoned =
        store
            .getTransactionManager()
            .runTransaction(
                "the disarming of aborted plans",
                transaction -> {
                  List<TableInstant> due = listAwaitingRetirement(transaction, times);
                  due.forEach(transaction::replaceWithTombstone);
                  return due.stream()
                      .map(TableInstant::time)
                      .collect(Collectors.toCollection(TreeSet::new));
                });
    fileDeleter.deleteFiles(
        tombstoned,
        scopes.contains(UncommittedFileDeleter.Scope.TABLE)
            ? UncommittedFileDeleter.Scope.TABLE
            : UncommittedFileDeleter.Scope.of(
                scopes.stream().flatMap(scope -> scope.partitions().stream()).toList()));
    store.getMetadataTable().rollBackOrphanedCommits(tombstoned);
    store
        .getTransactionManager()
        .runTransaction(
            "the retirement of aborted instants",
            transaction -> {
              listAwaitingRetirement(transaction, tombstoned).stream()
                  .filter(instant -> !mayBeReadByHudiWriter(transaction.getTimeline(), instant))
                  .forEach(transaction::retireInstant);
              return true;
            });
  }

  /**
   * Whether the retirement of {@code aborted} must wait. A Hudi writer reads each pending
   * replacecommit lazily, and fails if one that it listed is gone.
   */
  public boolean mayBeReadByHudiWriter(Timeline timeline, TableInstant aborted) {
    Instant cutoff =
        store
            .getEnvironment()
            .now()
            .minus(store.getSettings().get(Setting.ABORT_GRACE))
            .minus(MAX_RETIREMENT_DELAY);
    return aborted.action().completesAs().equals(Action.REPLACE_COMMIT)
        && timeline.pending().stream()
            .anyMatch(instant ->
                instant.action().writesData()
                    && store.getHeartbeats().isLiveHudiWriter(instant.time()))
        && store
            .getStorage()
            .stat(aborted.latestFile().path())
            .filter(file -> file.modified().isAfter(cutoff))
            .isPresent();
  }

  private static List<TableInstant> listAwaitingRetirement(
      Transaction transaction, Set<InstantTime> times) {
    return transaction.getTimeline().instants().stream()
        .filter(instant -> instant.awaitsRetirement() && times.contains(instant.time()))
        .toList();
  }
}
