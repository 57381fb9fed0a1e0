package dev.giveway.table;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.Progress;
import dev.giveway.format.CancelRequest;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.format.Setting;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.rollback.RollbackExecutor;
import dev.giveway.internal.table.TableContext;
import dev.giveway.internal.timeline.FutureInstants;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.internal.util.Durations;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** An operator's two commands: cancel and abort. */
final class CancellationManager {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

  private final TableContext context;
  private final TableStore store;

  CancellationManager(TableContext context) {
    this.context = context;
    this.store = context.store();
  }

  /**
   * Whether Giveway can roll this pending instant back. Log files and bucket resizing are Hudi's.
   */
  static boolean canRollBack(TableContext context, TableInstant instant) {
    TableStore store = context.store();
    if (instant.cancelRequested() && store.isPlan(instant)) {
      return true;
    } else if (!store.isPlan(instant)) {
      return !store.getConfig().isMergeOnRead() && context.operationLoader().isWriter(instant);
    }
    try {
      return store
          .getInstantReader()
          .readPlan(instant)
          .filter(ClusteringPlanMetadata::resizesBuckets)
          .isEmpty();
    } catch (DamagedMetadataException e) {
      // Aborting is the only way to end a plan that cannot be read.
      return true;
    }
  }

  CancelRequest cancelPlan(InstantTime time, String reason) {
    return requestCancellation(
        time,
        reason,
        false,
        instant -> {
          if (!store.isPlan(instant)) {
            throw GivewayException.refused(
                "The " + instant + " is not a clustering plan, and only those can be cancelled.");
          } else if (store
              .getInstantReader()
              .readPlan(instant)
              .filter(plan -> context.operationLoader().isCancellable(time, plan))
              .isEmpty()) {
            throw GivewayException.refused(
                "The plan " + time + " is not cancellable. To end it anyway, use `giveway abort`.");
          }
        });
  }

  Outcome.Aborted abortInstant(InstantTime time, String reason, Progress progress) {
    CancelRequest request =
        requestCancellation(
            time,
            reason,
            true,
            instant -> {
              if (!store.isPlan(instant) && store.getHeartbeats().isAlive(time)) {
                throw GivewayException.refused(
                    "The "
                        + instant
                        + " is a write whose owner is alive. Stop that process first.");
              }
            });
    Environment environment = store.getEnvironment();
    Duration timeout = store.getSettings().get(Setting.HEARTBEAT_TIMEOUT).multipliedBy(2);
    Duration startTime = environment.elapsed();
    RollbackExecutor rollbacks = context.rollbackExecutor();
    while (true) {
      Timeline timeline = store.loadTimeline();
      Optional<TableInstant> pending = timeline.find(time).filter(TableInstant::isPending);
      if (pending.isEmpty()
          || (rollbacks.hasNoLiveOwner(timeline, pending.get())
              && rollbacks.rollBackAbandoned(time, reason))) {
        return new Outcome.Aborted(time, request);
      }
      Duration elapsed = environment.elapsed().minus(startTime);
      if (elapsed.compareTo(timeout) > 0) {
        throw new GivewayException(
            GivewayException.Code.CONFLICT,
            "The plan "
                + time
                + " is cancelled and can never complete, but its executor is alive and has not stopped after "
                + Durations.formatDuration(elapsed)
                + ". Stop that process, then abort again.");
      }
      progress.report(
          "Waiting for the executor to stop or its heartbeat to expire",
          Math.min(elapsed.toSeconds(), timeout.toSeconds() / 2),
          timeout.toSeconds() / 2);
      environment.sleep(POLL_INTERVAL);
    }
  }

  /**
   * Returns the effective request, which is the earlier one if there is one.
   *
   * @param revertFutureCommit whether a commit that is dated far in the future is cancelled too
   */
  private CancelRequest requestCancellation(
      InstantTime time,
      String reason,
      boolean revertFutureCommit,
      Consumer<TableInstant> precondition) {
    if (reason.length() > CancelRequest.MAX_REASON) {
      throw GivewayException.refused(
          "The reason is limited to %d characters, got %d."
              .formatted(CancelRequest.MAX_REASON, reason.length()));
    }
    Function<Transaction, CancelRequest> decision =
        transaction -> {
          TableInstant instant = getInstant(transaction.getTimeline(), time);
          if (revertFutureCommit
              && instant.isCommit()
              && new FutureInstants(store, transaction.getTimeline()).contains(instant)) {
            instant = transaction.revertToInflight(instant);
          }
          if (instant.state() == State.COMPLETED) {
            throw GivewayException.refused(
                "The " + instant + " has completed, so it cannot be cancelled.");
          } else if (instant.isCancelled()) {
            transaction.replaceWithTombstone(instant);
            return context.abortHistory().readCancelRequest(instant);
          } else if (!canRollBack(context, instant)) {
            throw GivewayException.refused(
                "Giveway does not cancel the "
                    + instant
                    + ". Compaction, cleaning, merge-on-read writes and bucket resizing are ended with Hudi.");
          }
          precondition.accept(instant);
          CancelRequest request =
              new CancelRequest(
                  transaction.createInstantTime(), store.getEnvironment().owner(), reason);
          transaction.requestCancellation(instant, request);
          return request;
        };
    return store
        .getEmergencySpace()
        .runReleasingIfFull(() ->
            store.getTransactionManager().runTransaction("the cancellation of " + time, decision));
  }

  private TableInstant getInstant(Timeline timeline, InstantTime time) {
    return context
        .abortHistory()
        .findInstant(timeline, time)
        .orElseThrow(() ->
            GivewayException.refused(
                "The active timeline of "
                    + store.getStorage().location()
                    + " has no instant "
                    + time
                    + ". List the instants with `giveway timeline`."));
  }
}
