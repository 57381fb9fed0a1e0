package dev.giveway.clustering;

import dev.giveway.GivewayException;
import dev.giveway.clustering.internal.PlanSizes;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.Internal;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.table.StaleSnapshotException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Configures clustering, then previews, schedules or runs it. A plan covers one partition and is
 * capped in size, so a table usually needs several. Each method returns a new builder.
 */
public final class PlanBuilder {

  private final Clustering clustering;
  private final ClusteringOptions options;

  PlanBuilder(Clustering clustering, ClusteringOptions options) {
    this.clustering = clustering;
    this.options = options;
  }

  public PlanBuilder sortBy(String... columns) {
    return order(RowOrder.linear(List.of(columns)));
  }

  /**
   * Orders the rows of each plan. Files not yet in this order are rewritten, whatever their size.
   */
  public PlanBuilder order(RowOrder order) {
    return withOptions(builder -> builder.order = order);
  }

  /** The size of the files to write; 128 MiB unless set. */
  public PlanBuilder targetFileBytes(long bytes) {
    return withOptions(
        builder -> builder.targetFileBytes = PlanSizes.requireValidSize("target file size", bytes));
  }

  /**
   * The maximum input size of a plan; unless set, 512 MiB or two target files, whichever is more.
   */
  public PlanBuilder maxPlanBytes(long bytes) {
    return withOptions(builder ->
        builder.maxPlanBytes = OptionalLong.of(PlanSizes.requireValidSize("plan size", bytes)));
  }

  /** The maximum input size of a plan, as set or by default. */
  public long maxPlanBytes() {
    return options.getMaxPlanBytes();
  }

  /** Lets writers cancel the plans, which is the default. */
  public PlanBuilder cancellable() {
    return withOptions(builder -> builder.cancellable = true);
  }

  /** Makes writers that overlap the plans fail, as in Apache Hudi. */
  public PlanBuilder notCancellable() {
    return withOptions(builder -> builder.cancellable = false);
  }

  /**
   * Gives a starved partition a plan that cannot be cancelled, so that writers which overlap it
   * fail. A partition has starved once one of its file groups has been in this many cancelled plans
   * within a day, has been updated since, and is still not clustered. Off unless set.
   */
  public PlanBuilder insistAfter(int cancellations) {
    if (cancellations < 1) {
      throw GivewayException.refused("insistAfter must be >= 1, got " + cancellations + ".");
    }
    return withOptions(builder -> builder.insistAfter = OptionalInt.of(cancellations));
  }

  /**
   * Gives each partition the order and file size of its latest clustering, and excludes the file
   * groups that clustering wrote. This builder's own order and size apply to a table without one.
   */
  @Internal
  public PlanBuilder inheritLayouts() {
    return inheritLayouts(new LayoutHistory(clustering.table()));
  }

  /** The same, with what {@code history} has already read. */
  @Internal
  public PlanBuilder inheritLayouts(LayoutHistory history) {
    return withOptions(builder -> builder.layoutHistory = Optional.of(history));
  }

  /** Restricts planning to {@code partitions}. */
  public PlanBuilder partitions(Collection<String> partitions) {
    partitions.forEach(FileGroupId::requireValidPartition);
    return withOptions(builder -> builder.partitions = Set.copyOf(partitions));
  }

  /** What would be planned and what would be skipped. It writes nothing, and needs no adoption. */
  public Proposal preview() {
    PlanScheduler scheduler = createScheduler();
    List<FileBatch> batches =
        Stream.generate(scheduler::pollBatch)
            .takeWhile(Optional::isPresent)
            .map(Optional::get)
            .toList();
    return new Proposal(
        clustering.findDueRecoverySteps(),
        clustering.listWaitingPlans(options),
        batches,
        scheduler.getSkipped());
  }

  /** Publishes the highest-scoring plan, or nothing if no rewrite is worthwhile. */
  public Optional<ClusteringPlan> schedule() {
    return schedulePlans(1).stream().findFirst();
  }

  /** Publishes every worthwhile plan, for other processes to run. */
  public List<ClusteringPlan> scheduleAll() {
    return schedulePlans(Integer.MAX_VALUE);
  }

  /** Retries if a concurrent archival makes the snapshot stale while footers are being read. */
  private List<ClusteringPlan> schedulePlans(int maxPlanCount) {
    clustering.requireExecutor();
    List<ClusteringPlan> plans = new ArrayList<>();
    for (int attemptCount = 1; ; attemptCount++) {
      try {
        PlanScheduler scheduler = createScheduler();
        while (plans.size() < maxPlanCount) {
          Optional<ClusteringPlan> plan = scheduler.scheduleNext();
          if (plan.isEmpty()) {
            break;
          }
          plans.add(plan.get());
        }
        return List.copyOf(plans);
      } catch (StaleSnapshotException stale) {
        if (attemptCount == ClusteringRunner.MAX_RETRIES) {
          throw stale;
        }
      }
    }
  }

  /**
   * Aborts crashed and cancelled plans, runs those that are waiting, then plans and runs until
   * nothing is worthwhile. After a cancellation it plans again without the contended file groups.
   */
  public ClusteringResult run() {
    clustering.requireExecutor();
    return new ClusteringRunner(clustering, options).runToCompletion();
  }

  private PlanScheduler createScheduler() {
    return new PlanScheduler(
        clustering, clustering.loadValidatedSnapshot(options), options, PlanningFilter.NONE);
  }

  private PlanBuilder withOptions(Consumer<ClusteringOptions.Builder> mutator) {
    return new PlanBuilder(clustering, options.copyWith(mutator));
  }
}
