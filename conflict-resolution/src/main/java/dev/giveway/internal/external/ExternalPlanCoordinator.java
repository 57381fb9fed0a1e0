package dev.giveway.internal.external;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.format.ClusteringExecutor;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.internal.commit.PlanLifecycle;
import dev.giveway.internal.conflict.PlanResolution;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.rollback.RollbackExecutor;
import dev.giveway.internal.table.TableContext;
import dev.giveway.internal.table.TableOperation;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.PlanTakenException;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The lifecycle of a plan that one of Hudi's clustering jobs executes. The job writes its own
 * timeline files. Thread-safe.
 */
public final class ExternalPlanCoordinator extends PlanLifecycle {
  private volatile Environment.Timer heartbeat = () -> {};
  private volatile @Nullable Duration commitDeadline;

  private ExternalPlanCoordinator(TableContext context, InstantFile inflight) {
    super(context, new TableInstant(List.of(inflight), List.of()));
  }

  public static ExternalPlanCoordinator of(Table table, InstantTime time) {
    StoragePath directory = table.config().getLayout().getTimelineDirectory();
    return new ExternalPlanCoordinator(
        table.context(), InstantFile.of(directory, time, Action.CLUSTERING, State.INFLIGHT));
  }

  /** Whether Hudi's jobs cluster the table. They take over a table that Giveway cannot rewrite. */
  public static boolean resolveExecutor(Table table) {
    TableStore store = table.store();
    if (store.getSettings().get(Setting.CLUSTERING_EXECUTOR) == ClusteringExecutor.HUDI) {
      return true;
    } else if (table.snapshot().getCapabilities().isSupported(TableOperation.CLUSTER)) {
      return false;
    }
    store
        .getTransactionManager()
        .changeSettings(settings -> settings.with(Setting.CLUSTERING_EXECUTOR, "hudi"));
    store.refresh();
    return true;
  }

  /** Rejects a table that Hudi's jobs may not cluster. */
  public static void requireExecutor(TableStore store) {
    store.requireAdopted();
    if (store.getSettings().get(Setting.CLUSTERING_EXECUTOR) != ClusteringExecutor.HUDI) {
      throw GivewayException.refused(
          "Giveway's own jobs cluster the table at "
              + store.getStorage().location()
              + ", and Hudi's would roll their plans back. Run `giveway cluster`, or set clustering.executor=hudi with `giveway config`.");
    }
  }

  /**
   * Starts the plan's heartbeat, which excludes other jobs. A plan is attempted once, so one that
   * was attempted before is aborted instead.
   *
   * @param expected the state that Hudi has given the plan: requested or inflight
   * @param reserved whether this job has claimed the plan before
   * @throws PlanTakenException if another job is running it
   * @throws GivewayException if it has ended or is cancelled
   */
  public void claimPlan(State expected, boolean reserved) {
    boolean claimed =
        store
            .getTransactionManager()
            .runTransaction(
                "the claim of " + time(),
                () -> requireExecutor(store),
                transaction -> {
                  Timeline timeline = transaction.getTimeline();
                  Optional<TableInstant> plan = timeline.find(time());
                  if (plan.filter(TableInstant::isCancelled).isPresent()) {
                    // Hudi may have moved the plan's tombstone to inflight.
                    transaction.replaceWithTombstone(plan.get());
                    return false;
                  } else if (plan.filter(found -> found.state() == expected).isEmpty()
                      || RollbackExecutor.findRollbackOf(store, timeline.instants(), time())
                          .isPresent()) {
                    return false;
                  }
                  if (!reserved && store.getHeartbeats().isAlive(time())) {
                    throw PlanTakenException.of(store, time());
                  }
                  transaction.writeHeartbeat(time());
                  return true;
                });
    if (!claimed) {
      if (reserved) {
        // The heartbeat is this job's own, so no other process would end the plan before it
        // expires.
        abortPlan("it has had its one attempt");
        store.getHeartbeats().deleteHeartbeat(time());
      } else if (!context.rollbackExecutor().rollBackAbandoned(time(), "it has had its one attempt")
          && isPending()) {
        throw PlanTakenException.of(store, time());
      }
      throw createEndedException();
    }
  }

  /**
   * Claims a plan that Hudi has just made inflight, and keeps its heartbeat until it ends.
   *
   * @param stopJobs called at each poll that finds the plan cancelled during its rewrite
   */
  public void startExecution(boolean reserved, Runnable stopJobs) {
    claimPlan(State.INFLIGHT, reserved);
    heartbeat = store.getHeartbeats().startHeartbeat(time());
    startPolling(() -> pollTable(stopJobs));
  }

  private void pollTable(Runnable stopJobs) {
    Duration deadline = commitDeadline;
    if (deadline == null) {
      if (hasStopped()) {
        stopJobs.run();
      }
    } else if (hasStopped()
        || !isPending()
        || store.getEnvironment().elapsed().compareTo(deadline) > 0) {
      endExecution("its job did not commit it");
    }
  }

  /** Aborts the plan after a failed rewrite, and returns whether it had been cancelled. */
  public boolean abortAfterFailure(String message) {
    boolean cancelled = hasStopped();
    endExecution(describeFailure(message));
    return cancelled;
  }

  /**
   * Returns the plan to Hudi for its commit. Hudi has no hook for a failed commit, so the plan is
   * aborted if it is still pending at a deadline.
   */
  public void markWritten() {
    Settings settings = store.getSettings();
    try {
      // Under one of Hudi's own locks, this is the last point at which the plan can wait.
      if (hasStopped()
          || (settings.get(Setting.LOCK_PROVIDER).hudiProvider().isPresent() && !awaitWriters())) {
        endExecution(ROLLBACK_REASON);
        throw createEndedException();
      }
    } finally {
      commitDeadline =
          store
              .getEnvironment()
              .elapsed()
              .plus(settings.get(Setting.PLAN_WRITER_WAIT))
              .plus(settings.get(Setting.LOCK_TIMEOUT).multipliedBy(2));
    }
  }

  private void endExecution(String reason) {
    if (tryEnd()) {
      try (Environment.Timer running = heartbeat) {
        abortPlan(reason);
      }
      store.getHeartbeats().deleteHeartbeat(time());
    }
  }

  private boolean isPending() {
    return store.loadTimeline().find(time()).filter(TableInstant::isPending).isPresent();
  }

  /** Waits, outside the lock, for writers that may conflict; false if the plan cannot commit. */
  private boolean awaitWriters() {
    return awaitResolution(mayWait -> resolveConflicts(mayWait, false), Runnable::run)
        instanceof PlanResolution.Complete;
  }

  /**
   * Resolves conflicts for a job that holds the lock, and blocks other transactions until the plan
   * has completed or the reservation is released.
   *
   * @param runUnlocked runs work with the job's lock released; without it the plan cannot wait for
   *     writers, and the poll rolls it back so that no writer waits for the rollback
   * @throws GivewayException if the plan must not commit
   */
  public void reserveExternalCommit(Optional<Consumer<Runnable>> runUnlocked) {
    PlanResolution resolution =
        awaitResolution(
            mayWait ->
                store
                    .getTransactionManager()
                    .runUnderCallerLock(
                        () -> resolveConflicts(mayWait && runUnlocked.isPresent(), true)),
            sleep -> runUnlocked.orElseThrow().accept(sleep));
    if (!(resolution instanceof PlanResolution.Complete)) {
      runUnlocked.ifPresent(runner -> runner.accept(() -> abortPlan(ROLLBACK_REASON)));
      throw createEndedException();
    }
  }

  private PlanResolution resolveConflicts(boolean mayWait, boolean reserveCommit) {
    return store
        .getTransactionManager()
        .runTransaction(
            "the stock commit of " + time(),
            () -> requireExecutor(store),
            transaction -> {
              Timeline timeline = transaction.getTimeline();
              Optional<TableInstant> current =
                  timeline
                      .find(time())
                      .filter(plan -> RollbackExecutor.canComplete(store, timeline, plan));
              Optional<ClusteringPlanMetadata> plan =
                  current.flatMap(store.getInstantReader()::readPlan);
              if (plan.isEmpty()) {
                return new PlanResolution.Abort();
              }
              // Writers put their rows in both the old and the new buckets of a resizing.
              PlanResolution resolution =
                  plan.get().resizesBuckets()
                      ? new PlanResolution.Complete()
                      : context
                          .operationLoader()
                          .resolvePlanConflicts(
                              transaction,
                              current,
                              plan.get(),
                              () -> listConcurrentCommits(timeline),
                              mayWait);
              if (reserveCommit && resolution instanceof PlanResolution.Complete) {
                transaction.reserveExternalCommit(current.orElseThrow());
              }
              return resolution;
            });
  }

  private List<TableInstant> listConcurrentCommits(Timeline timeline) {
    return timeline.commits().stream()
        .filter(commit ->
            commit.completionTime().orElse(commit.time()).isAfter(time())
                || commit.time().isAfter(time()))
        .toList();
  }

  /** Rolls the plan back and aborts it, unless it has ended. */
  private void abortPlan(String reason) {
    context.rollbackExecutor().rollBackOwn(time(), reason);
  }

  /** The exception for a job whose plan is cancelled or has ended. */
  public GivewayException createEndedException() {
    String status =
        context
            .abortHistory()
            .findInstant(store.loadTimeline(), time())
            .filter(TableInstant::isCancelled)
            .map(plan ->
                "gave way and will never complete: "
                    + context.abortHistory().readCancelRequest(plan).reason())
            .orElse("has ended");
    return new GivewayException(
        GivewayException.Code.CONFLICT,
        "The clustering plan " + time() + " " + status + ". Schedule a new plan.");
  }
}
