package dev.giveway.clustering;

import dev.giveway.GivewayException;
import dev.giveway.Progress;
import dev.giveway.clustering.PlanExecutorPool.Parallelism;
import dev.giveway.internal.Internal;
import dev.giveway.internal.table.TableOperation;
import dev.giveway.internal.util.CancellationToken;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Outcome;
import dev.giveway.table.PlanTakenException;
import dev.giveway.table.Recovery;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.slf4j.LoggerFactory;

/**
 * Clustering on one table. Scheduling and running can be different processes. Thread-safe.
 *
 * <pre>{@code
 * ClusteringResult result = Clustering.on(table).newPlan().sortBy("city").run();
 * }</pre>
 */
public final class Clustering {
  private final Table table;
  private final Rewriter rewriter;
  private final Progress progress;
  private final Parallelism parallelism;
  private final CancellationToken cancellation;

  private Clustering(
      Table table,
      Rewriter rewriter,
      Progress progress,
      Parallelism parallelism,
      CancellationToken cancellation) {
    this.table = table;
    this.rewriter = rewriter;
    this.progress = progress;
    this.parallelism = parallelism;
    this.cancellation = cancellation;
  }

  public static Clustering on(Table table) {
    return new Clustering(
        table, Rewriter.parquet(), Progress.NONE, Parallelism.SEQUENTIAL, CancellationToken.NONE);
  }

  /** Replaces {@link Rewriter#parquet()}. */
  public Clustering using(Rewriter other) {
    return new Clustering(table, other, progress, parallelism, cancellation);
  }

  public Clustering reportingTo(Progress listener) {
    return new Clustering(table, rewriter, listener, parallelism, cancellation);
  }

  /**
   * Lets {@link PlanBuilder#run} run several plans concurrently, each on a new thread and with its
   * own rewriter memory.
   *
   * @param plans the concurrency limit. It is read before each plan, so it can follow a cluster's
   *     size
   */
  public Clustering inParallel(IntSupplier plans) {
    return new Clustering(table, rewriter, progress, Parallelism.ofThreads(plans), cancellation);
  }

  /**
   * Also polls {@code token} during planning and rewriting. Its exception aborts the running plan
   * and propagates.
   */
  @Internal
  public Clustering withCancellation(CancellationToken token) {
    return new Clustering(table, rewriter, progress, parallelism, cancellation.or(token));
  }

  public PlanBuilder newPlan() {
    return new PlanBuilder(this, ClusteringOptions.DEFAULT);
  }

  /** Reads the plan with this time, in any state. */
  public ClusteringPlan plan(InstantTime time) {
    return new ClusteringPlan(time, ClusteringPlans.on(table).readPlan(time));
  }

  /**
   * The order of the table's last completed clustering, also an archived one; {@link RowOrder#none}
   * if there is none. Hudi's plans record the sort columns but not the layout, which is then taken
   * from {@code hoodie.layout.optimize.strategy} in {@code hoodie.properties}, or is linear.
   */
  public RowOrder findLastOrder() {
    return CompletedPlans.findLatest(table.store())
        .map(plan -> plan.resolveOrder(table.config()))
        .orElse(RowOrder.none());
  }

  /** The unclaimed, uncancelled plans that Giveway can run, oldest first. */
  public List<ClusteringPlan> waiting() {
    return table.timeline().pending().stream()
        .filter(instant -> instant.state() == State.REQUESTED && !instant.cancelRequested())
        .flatMap(instant -> findPlan(instant).stream())
        .filter(ClusteringPlan::isRunnable)
        .toList();
  }

  /** The plan of {@code instant}, or empty if it is not a clustering instant. */
  @Internal
  public Optional<ClusteringPlan> findPlan(TableInstant instant) {
    return table
        .store()
        .getInstantReader()
        .readPlan(instant)
        .map(metadata -> new ClusteringPlan(instant.time(), metadata));
  }

  /**
   * Claims a plan for this process.
   *
   * @throws PlanTakenException if another executor is running it
   */
  public ClusteringAttempt begin(ClusteringPlan plan) {
    requireRunnable();
    if (!plan.isRunnable()) {
      throw GivewayException.refused(
          "Cannot run plan %s of %s: only Hudi supports its strategy %s. Run it with Hudi, or end it with `giveway abort`."
              .formatted(plan.time(), table.storage().location(), plan.metadata().strategy()));
    }
    return new ClusteringAttempt(table, plan, progress, cancellation);
  }

  /** Rejects a table that Giveway cannot cluster. */
  public void requireRunnable() {
    requireExecutor();
    requireRewritable(table.snapshot());
  }

  /** Claims, rewrites and finishes one plan. */
  public Outcome run(ClusteringPlan plan) {
    return executePlan(plan, Map.of(), () -> {});
  }

  /**
   * One iteration of the clustering loop, for {@link PlanBuilder#run} and for a service job.
   *
   * @param rowCounts the inputs' row counts that the planner has read, so their footers are not
   *     read again
   * @param onClaimed runs between the claim and the rewrite
   * @return empty if another executor has claimed {@code plan}
   */
  @Internal
  public Optional<Outcome> tryRun(
      ClusteringPlan plan, Map<StoragePath, Long> rowCounts, Runnable onClaimed) {
    try {
      return Optional.of(executePlan(plan, rowCounts, onClaimed));
    } catch (PlanTakenException e) {
      LoggerFactory.getLogger(Clustering.class).info("{}", e.getMessage());
      return Optional.empty();
    }
  }

  private Outcome executePlan(
      ClusteringPlan plan, Map<StoragePath, Long> rowCounts, Runnable onClaimed) {
    try (ClusteringAttempt attempt = begin(plan)) {
      onClaimed.run();
      attempt.rewrite(rewriter, rowCounts);
      cancellation.throwIfCancelled();
      return attempt.finish();
    }
  }

  /**
   * Aborts crashed and cancelled plans, and retires aborted ones. Writers and expiry are left to
   * maintenance.
   */
  public List<Recovery.Step> recover() {
    return Recovery.on(table).runSteps(this::isRecoveredByClustering);
  }

  List<Recovery.Step> findDueRecoverySteps() {
    return Recovery.on(table).findDueSteps().stream()
        .filter(this::isRecoveredByClustering)
        .toList();
  }

  private boolean isRecoveredByClustering(Recovery.Step step) {
    return step.kind() != Recovery.Kind.ABORT_EXPIRED_PLAN && table.store().isPlan(step.instant());
  }

  /** The waiting plans whose inputs are all in the partitions of {@code options}. */
  List<ClusteringPlan> listWaitingPlans(ClusteringOptions options) {
    return waiting().stream()
        .filter(plan ->
            options.partitions().isEmpty()
                || plan.fileGroups().stream()
                    .allMatch(group -> options.partitions().contains(group.partition())))
        .toList();
  }

  void requireExecutor() {
    table.store().refresh();
    ClusteringPlans.on(table).requireExecutor();
  }

  /** Loads a snapshot, and rejects an unsupported table or sort order. */
  Snapshot loadValidatedSnapshot(ClusteringOptions options) {
    Snapshot snapshot = table.snapshot();
    requireRewritable(snapshot);
    if (options.hasSortColumns()) {
      snapshot.schema().ifPresent(schema -> rewriter.validate(options.order(), schema));
    }
    return snapshot;
  }

  private void requireRewritable(Snapshot snapshot) {
    snapshot.getCapabilities().requireSupported(TableOperation.CLUSTER);
    table.store().getInstantReader().requireIntactCommits(snapshot.timeline());
  }

  Table table() {
    return table;
  }

  CancellationToken cancellation() {
    return cancellation;
  }

  Parallelism parallelism() {
    return parallelism;
  }

  public Rewriter rewriter() {
    return rewriter;
  }

  Progress progress() {
    return progress;
  }
}
