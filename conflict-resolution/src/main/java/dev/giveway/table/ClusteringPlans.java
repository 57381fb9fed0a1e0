package dev.giveway.table;

import dev.giveway.GivewayException;
import dev.giveway.format.CancelRequest;
import dev.giveway.format.ClusteringExecutor;
import dev.giveway.format.Setting;
import dev.giveway.internal.Internal;
import dev.giveway.internal.commit.FreeSpaceChecker;
import dev.giveway.internal.conflict.ConcurrentOperation;
import dev.giveway.internal.conflict.ConcurrentOperationLoader;
import dev.giveway.internal.conflict.ConflictResolver;
import dev.giveway.internal.conflict.WriteSet;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.table.TableContext;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.MetadataWriter;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The timeline operations of clustering: scheduling a plan, claiming it and reading its outcome.
 */
@Internal
public final class ClusteringPlans {
  private final TableContext context;
  private final TableStore store;
  private final ConcurrentOperationLoader operationLoader;

  private ClusteringPlans(TableContext context) {
    this.context = context;
    this.store = context.store();
    this.operationLoader = context.operationLoader();
  }

  public static ClusteringPlans on(Table table) {
    return new ClusteringPlans(table.context());
  }

  /** Rejects a table that Giveway's own jobs may not cluster. */
  public void requireExecutor() {
    store.requireChangeable();
    store.getMetadataTable().requireMaintainable(MetadataWriter.Change.FILES);
    if (store.getSettings().get(Setting.CLUSTERING_EXECUTOR) != ClusteringExecutor.GIVEWAY) {
      throw GivewayException.refused(
          "Cannot cluster "
              + store.getStorage().location()
              + ": its clustering.executor is hudi, and Hudi's jobs would roll back any plan that Giveway ran. Giveway can cancel and abort their plans.");
    }
  }

  /** The file groups of a snapshot that other plans have reserved or live writers have declared. */
  public WriteSet getReservedFileGroups(Snapshot snapshot) {
    store.requireNoRestore(snapshot.timeline());
    return getReservedFileGroups(snapshot, snapshot.timeline());
  }

  private WriteSet getReservedFileGroups(Snapshot snapshot, Timeline now) {
    List<ConcurrentOperation> operations =
        new ArrayList<>(
            operationLoader.loadCompleted(
                ConcurrentCommits.listBetween(store, snapshot.timeline(), now)));
    operations.addAll(operationLoader.loadPlans(now));
    operations.addAll(operationLoader.loadWriters(now));
    return ConflictResolver.getReservedFileGroups(operations);
  }

  /**
   * Publishes a plan made from a snapshot.
   *
   * @param planner called under the lock with the file groups that are reserved or have changed by
   *     then; it excludes them, or returns empty if too little remains
   */
  public Optional<InstantTime> schedulePlan(
      Snapshot snapshot, Function<WriteSet, Optional<ClusteringPlanMetadata>> planner) {
    return store
        .getTransactionManager()
        .runTransaction(
            "a clustering plan",
            this::requireExecutor,
            transaction -> {
              WriteSet reserved = getReservedFileGroups(snapshot, transaction.getTimeline());
              return planner
                  .apply(reserved)
                  .map(plan -> {
                    if (plan.getFileGroups().stream().anyMatch(reserved::contains)) {
                      throw new IllegalArgumentException(
                          "The plan includes reserved file groups: "
                              + plan.getFileGroups().stream().filter(reserved::contains).toList());
                    }
                    createSpaceChecker(snapshot, plan).requireSpaceForPlan();
                    return transaction.requestPlan(plan).time();
                  });
            });
  }

  FreeSpaceChecker createSpaceChecker(Snapshot snapshot, ClusteringPlanMetadata plan) {
    return new FreeSpaceChecker(
        store,
        snapshot.timeline(),
        plan.getFileGroups().stream().flatMap(group -> snapshot.findBaseFile(group).stream()));
  }

  /** The file groups that a write changed or has declared; none if it has left the timeline. */
  public WriteSet getWriteSet(Timeline timeline, InstantTime write) {
    return timeline
        .find(write)
        .flatMap(instant ->
            instant.isCommit()
                ? store.getInstantReader().readCommitUnlessArchived(instant)
                : store.getInstantReader().readDeclaration(instant))
        .map(ConcurrentOperationLoader::getWriteSet)
        .orElse(WriteSet.NONE);
  }

  /** The metadata of the plan {@code time}, in any state. */
  public ClusteringPlanMetadata readPlan(InstantTime time) {
    Optional<TableInstant> instant = context.abortHistory().findInstant(store.loadTimeline(), time);
    Optional<ClusteringPlanMetadata> plan = instant.flatMap(store.getInstantReader()::readPlan);
    if (plan.isEmpty() && instant.filter(found -> !store.isPlan(found)).isPresent()) {
      throw GivewayException.refused("The " + instant.get() + " is not a clustering plan.");
    }
    return plan.or(() -> findArchivedPlan(time))
        .orElseThrow(() ->
            GivewayException.refused(
                "The table "
                    + store.getStorage().location()
                    + " has no clustering plan "
                    + time
                    + ". List the instants with `giveway timeline`."));
  }

  private Optional<ClusteringPlanMetadata> findArchivedPlan(InstantTime time) {
    return new ArchivedTimeline(store)
        .findInstant(time)
        .filter(archived ->
            archived.action().equals(Action.REPLACE_COMMIT) && archived.plan().hasRemaining())
        .flatMap(archived -> ClusteringPlanMetadata.decodeIfPlan(archived.getPlanBytes()));
  }

  /** Whether writers may cancel this plan. */
  public boolean isCancellable(InstantTime time, ClusteringPlanMetadata plan) {
    return operationLoader.isCancellable(time, plan);
  }

  /** How a plan ended, or empty while it is pending. */
  public Optional<Outcome> findOutcome(InstantTime time) {
    Optional<TableInstant> instant = context.abortHistory().findInstant(store.loadTimeline(), time);
    return instant.isPresent() ? findOutcome(instant.get()) : Optional.of(getArchivedOutcome(time));
  }

  /**
   * Hudi's archived timeline holds only completed instants, so a plan that Hudi rolled back has no
   * record.
   */
  private Outcome getArchivedOutcome(InstantTime time) {
    return findArchivedPlan(time).isPresent()
        ? new Outcome.Completed(time)
        : new Outcome.Aborted(time, new CancelRequest(time, "", "it is no longer on the timeline"));
  }

  private Optional<Outcome> findOutcome(TableInstant instant) {
    return switch (instant.state()) {
      case COMPLETED -> Optional.of(new Outcome.Completed(instant.time()));
      case ABORTED ->
          Optional.of(
              new Outcome.Aborted(
                  instant.time(), context.abortHistory().readCancelRequest(instant)));
      case REQUESTED, INFLIGHT -> Optional.empty();
    };
  }

  /**
   * Moves a plan to inflight, exclusively for this process. A plan is attempted once, so one that
   * was cancelled, or whose executor died, is aborted instead.
   *
   * @return empty if the plan has ended; see {@link #findOutcome}
   * @throws PlanTakenException if another executor is running it
   */
  public Optional<PlanExecution> claimPlan(InstantTime time) {
    ClusteringPlanMetadata plan = readPlan(time);
    record Claim(Optional<TableInstant> instant, Optional<Snapshot> snapshot) {}
    Claim claim =
        store
            .getTransactionManager()
            .runTransaction(
                "the claim of " + time,
                this::requireExecutor,
                transaction -> {
                  Optional<TableInstant> instant = transaction.getTimeline().find(time);
                  if (instant
                      .filter(found -> found.state() == State.REQUESTED && !found.cancelRequested())
                      .isEmpty()) {
                    return new Claim(instant, Optional.empty());
                  }
                  Snapshot snapshot = new Snapshot(store, transaction.getTimeline());
                  transaction.writeHeartbeat(time);
                  return new Claim(
                      Optional.of(transaction.startInstant(instant.get(), new byte[0])),
                      Optional.of(snapshot));
                });
    if (claim.snapshot().isPresent()) {
      return Optional.of(
          new PlanExecution(
              context, this, plan, claim.instant().orElseThrow(), claim.snapshot().get()));
    }
    if (claim.instant().filter(TableInstant::isPending).isPresent()
        && !context
            .rollbackExecutor()
            .rollBackAbandoned(time, Recovery.Kind.ABORT_CRASHED_PLAN.reason())
        && findOutcome(time).isEmpty()) {
      throw PlanTakenException.of(store, time);
    }
    return Optional.empty();
  }
}
