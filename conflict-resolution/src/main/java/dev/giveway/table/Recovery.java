package dev.giveway.table;

import dev.giveway.format.Setting;
import dev.giveway.internal.Internal;
import dev.giveway.internal.metadata.RollbackPlan;
import dev.giveway.internal.rollback.OwnerLiveness;
import dev.giveway.internal.rollback.RollbackExecutor;
import dev.giveway.internal.table.TableContext;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Ends the instants that dead processes left pending. Any number of processes can run it at once:
 * each step checks again, under the journal, that it is still due.
 */
public final class Recovery {
  /** What a step does. */
  public enum Kind {
    FINISH_ABORT("it has a cancel request"),
    ABORT_CRASHED_PLAN("its executor's heartbeat expired"),
    ABORT_EXPIRED_PLAN("nobody ran it within plan.expiry"),
    ROLL_BACK_DEAD_WRITER("its heartbeat expired"),
    FINISH_ROLLBACK("its rollback was interrupted"),
    RETIRE("abort.grace has passed"),
    /** Performed by maintenance, not by this class. */
    FINISH_CLEAN("it was interrupted");

    private final String reason;

    Kind(String reason) {
      this.reason = reason;
    }

    public String reason() {
      return reason;
    }
  }

  /** One recovery action on one instant. */
  public record Step(Kind kind, TableInstant instant) {}

  private final TableContext context;
  private final TableStore store;
  private final RollbackExecutor rollbacks;

  private Recovery(TableContext context) {
    this.context = context;
    this.store = context.store();
    this.rollbacks = context.rollbackExecutor();
  }

  @Internal
  public static Recovery on(Table table) {
    return new Recovery(table.context());
  }

  /** The steps that are due now. It changes nothing. */
  @Internal
  public List<Step> findDueSteps() {
    store.refresh();
    return listDueSteps();
  }

  private List<Step> listDueSteps() {
    Timeline timeline = store.loadTimeline();
    if (timeline.findPendingRestore().isPresent()) {
      return List.of();
    }
    return timeline.instants().stream()
        .flatMap(
            instant -> findDueKind(instant, timeline).map(kind -> new Step(kind, instant)).stream())
        .toList();
  }

  /** Runs the due steps that {@code filter} accepts, and returns those that it ran. */
  @Internal
  public List<Step> runSteps(Predicate<Step> filter) {
    store.refresh();
    store.requireChangeable();
    // Applies the last journal entry, whose process may have died.
    store.getJournal().replayPendingEntry();
    List<Step> done = new ArrayList<>();
    List<Step> due = listDueSteps();
    for (Step step : due) {
      if (step.kind() != Kind.RETIRE && filter.test(step) && runStep(step)) {
        done.add(step);
      }
    }
    List<Step> retirements =
        (done.isEmpty() ? due : listDueSteps())
            .stream().filter(step -> step.kind() == Kind.RETIRE && filter.test(step)).toList();
    rollbacks.retireAborted(retirements.stream().map(Step::instant).toList());
    done.addAll(retirements);
    return done;
  }

  private boolean runStep(Step step) {
    TableInstant instant = step.instant();
    if (instant.action().equals(Action.ROLLBACK)) {
      store
          .getInstantReader()
          .readRollbackPlan(instant)
          .ifPresent(content -> rollbacks.finishOrphan(instant.time(), content.target()));
      return true;
    }
    return rollbacks.rollBackAbandoned(instant.time(), step.kind().reason());
  }

  private Optional<Kind> findDueKind(TableInstant instant, Timeline timeline) {
    if (instant.awaitsRetirement()) {
      boolean due =
          store
              .getStorage()
              .stat(instant.latestFile().path())
              .filter(file -> hasElapsed(file.modified(), Setting.ABORT_GRACE))
              .isPresent();
      return due
              && !store.getHeartbeats().isAlive(instant.time())
              && !rollbacks.mayBeReadByHudiWriter(timeline, instant)
          ? Optional.of(Kind.RETIRE)
          : Optional.empty();
    } else if (!instant.isPending()) {
      return Optional.empty();
    } else if (instant.action().equals(Action.ROLLBACK)) {
      return isOrphan(instant, timeline) ? Optional.of(Kind.FINISH_ROLLBACK) : Optional.empty();
    } else if (!CancellationManager.canRollBack(context, instant)
        || !rollbacks.hasNoLiveOwner(timeline, instant)) {
      return Optional.empty();
    } else if (instant.cancelRequested()) {
      return Optional.of(Kind.FINISH_ABORT);
    } else if (RollbackExecutor.findRollbackOf(store, timeline.pending(), instant.time())
        .isPresent()) {
      return Optional.of(Kind.FINISH_ROLLBACK);
    } else if (!store.isPlan(instant)) {
      return Optional.of(Kind.ROLL_BACK_DEAD_WRITER);
    } else if (instant.state() == State.INFLIGHT) {
      return Optional.of(Kind.ABORT_CRASHED_PLAN);
    }
    return instant
        .time()
        .moment(store.getZone())
        .filter(made -> hasElapsed(made, Setting.PLAN_EXPIRY))
        .map(made -> Kind.ABORT_EXPIRED_PLAN);
  }

  /**
   * A target that has left the timeline but is older than its start may have been committed and
   * archived.
   */
  private boolean isOrphan(TableInstant rollback, Timeline timeline) {
    return !store.getConfig().isMergeOnRead()
        && !OwnerLiveness.isRollbackRunning(store, rollback)
        && store
            .getInstantReader()
            .readRollbackPlan(rollback)
            .map(RollbackPlan::target)
            .filter(target ->
                !timeline.isCommitted(target)
                    && timeline.find(target).filter(TableInstant::isPending).isEmpty())
            .isPresent();
  }

  private boolean hasElapsed(Instant since, Setting<Duration> period) {
    Duration wait = store.getSettings().get(period);
    return wait.isZero() || !store.getEnvironment().now().isBefore(since.plus(wait));
  }
}
