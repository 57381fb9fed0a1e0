package dev.giveway.clustering;

import static java.util.Objects.requireNonNull;

import dev.giveway.internal.conflict.Priority;
import dev.giveway.internal.layout.FileSlice;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** Publishes the plans of one snapshot, one at a time on demand. */
final class PlanScheduler {
  private final Table table;
  private final Snapshot snapshot;
  private final Planner planner;
  private final Deque<FileBatch> candidateBatches;
  private final Deque<FileBatch> refinedBatches = new ArrayDeque<>();

  PlanScheduler(
      Clustering clustering, Snapshot snapshot, ClusteringOptions options, PlanningFilter filter) {
    this.table = clustering.table();
    this.snapshot = snapshot;
    this.planner = new Planner(clustering, snapshot, options, filter);
    this.candidateBatches = new ArrayDeque<>(planner.findCandidateBatches());
  }

  Optional<FileBatch> pollBatch() {
    while (refinedBatches.isEmpty() && !candidateBatches.isEmpty()) {
      refinedBatches.addAll(planner.refineBatch(candidateBatches.remove()));
    }
    return Optional.ofNullable(refinedBatches.poll());
  }

  /**
   * Publishes the next plan, without the groups that have been reserved or changed since the
   * snapshot.
   */
  Optional<ClusteringPlan> scheduleNext() {
    for (Optional<FileBatch> next = pollBatch(); next.isPresent(); next = pollBatch()) {
      FileBatch batch = next.get();
      AtomicReference<ClusteringPlanMetadata> published = new AtomicReference<>();
      Optional<InstantTime> time =
          ClusteringPlans.on(table)
              .schedulePlan(
                  snapshot,
                  reserved -> {
                    Optional<ClusteringPlanMetadata> plan =
                        Optional.of(batch.excludeFiles(file -> reserved.contains(file.group())))
                            .filter(planner::isWorthwhile)
                            .map(this::createPlanMetadata);
                    plan.ifPresent(published::set);
                    return plan;
                  });
      if (time.isPresent()) {
        return Optional.of(new ClusteringPlan(time.get(), requireNonNull(published.get())));
      }
    }
    return Optional.empty();
  }

  /** Row counts by path, which cover the inputs of the last published plan. */
  Map<StoragePath, Long> getRowCounts() {
    return planner.getRowCounts();
  }

  /** A lower bound on the number of batches left. */
  int countRemainingBatches() {
    return candidateBatches.size() + refinedBatches.size();
  }

  List<Skipped> getSkipped() {
    return planner.getSkipped();
  }

  private ClusteringPlanMetadata createPlanMetadata(FileBatch batch) {
    ClusteringOptions options = planner.getOptions(batch.partition());
    List<ClusteringPlanMetadata.Input> inputs =
        batch.files().stream()
            .map(file -> ClusteringPlanMetadata.Input.of(FileSlice.of(file)))
            .toList();
    return ClusteringPlanMetadata.of(
        List.of(
            new ClusteringPlanMetadata.Group(inputs, batch.outputFiles(options.targetFileBytes()))),
        ClusteringPlan.createParameters(options),
        Priority.CLUSTERING.value(),
        planner.isCancellable(batch),
        table.store().getEnvironment().owner());
  }
}
