package dev.giveway.clustering;

import dev.giveway.GivewayException;
import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.lock.LockTimeoutException;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StorageFullException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Outcome;
import dev.giveway.table.Recovery;
import dev.giveway.table.Snapshot;
import dev.giveway.table.StaleSnapshotException;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/**
 * One call of {@link PlanBuilder#run}. It publishes a plan only when the pool has capacity for it.
 */
final class ClusteringRunner {
  /** The limit on consecutive planning iterations that complete no plan. */
  static final int MAX_RETRIES = 8;

  private final Clustering clustering;
  private final Table table;
  private final ClusteringOptions options;
  private final List<Outcome> outcomes = new ArrayList<>();
  private final List<GivewayException> failures = new ArrayList<>();
  private final Set<FileGroupId> failedGroups = new HashSet<>();
  private final Set<InstantTime> mergeablePlans = new HashSet<>();
  private final Set<InstantTime> completedPlans = new HashSet<>();
  private boolean contended;

  ClusteringRunner(Clustering clustering, ClusteringOptions options) {
    this.clustering = clustering;
    this.table = clustering.table();
    this.options = options;
  }

  ClusteringResult runToCompletion() {
    Snapshot snapshot = clustering.loadValidatedSnapshot(options);
    List<Recovery.Step> recovered = clustering.recover();
    List<Skipped> skipped = List.of();
    try {
      runPendingPlans();
      skipped = planAndRun(snapshot, recovered);
    } catch (StorageException | LockTimeoutException | OutOfMemoryError e) {
      if (completedPlans.isEmpty()) {
        throw e;
      }
      // Throwing would hide the plans that have committed.
      failures.add(
          e instanceof GivewayException failure
              ? failure
              : new GivewayException(
                  GivewayException.Code.FAILED, "Clustering stopped early: " + e, e));
    }
    return new ClusteringResult(List.copyOf(outcomes), List.copyOf(failures), recovered, skipped);
  }

  /** Returns what the last planning iteration skipped. */
  private List<Skipped> planAndRun(Snapshot snapshot, List<Recovery.Step> recovered) {
    Timeline initialTimeline = snapshot.timeline();
    List<Skipped> skipped = List.of();
    for (int retryCount = 0; retryCount < MAX_RETRIES; ) {
      int outcomeCount = outcomes.size();
      int completedBefore = completedPlans.size();
      try {
        PlanScheduler scheduler =
            new PlanScheduler(
                clustering,
                outcomeCount == 0 && retryCount == 0 && recovered.isEmpty()
                    ? snapshot
                    : table.snapshot(),
                options,
                new PlanningFilter(
                    file -> findExclusionReason(file, initialTimeline),
                    file -> completedPlans.contains(file.time()),
                    contended));
        runUntilContended(scheduler);
        skipped = scheduler.getSkipped();
        if (outcomes.size() == outcomeCount) {
          break;
        }
      } catch (StaleSnapshotException stale) {
        LoggerFactory.getLogger(ClusteringRunner.class).debug("Planning again", stale);
      } catch (StorageFullException e) {
        // The plans that have completed are still reported.
        failures.add(e);
        break;
      }
      retryCount = completedPlans.size() > completedBefore ? 0 : retryCount + 1;
    }
    return skipped;
  }

  /**
   * Excludes files committed since the run began, so that it terminates under continuous ingestion.
   */
  private Optional<String> findExclusionReason(BaseFile file, Timeline initialTimeline) {
    if (failedGroups.contains(file.group())) {
      return Optional.of("its plan failed");
    }
    return initialTimeline.isCommitted(file.time()) || mergeablePlans.contains(file.time())
        ? Optional.empty()
        : Optional.of("written since this run began");
  }

  /** Returns after the first cancellation, since contention changes which files are eligible. */
  private void runUntilContended(PlanScheduler scheduler) {
    boolean wasContended = contended;
    try (PlanExecutorPool pool = new PlanExecutorPool(clustering.parallelism())) {
      for (pool.awaitCapacity(); contended == wasContended; pool.awaitCapacity()) {
        Optional<ClusteringPlan> plan = scheduler.scheduleNext();
        if (plan.isEmpty()) {
          return;
        }
        long totalCount =
            outcomes.size() + 1L + pool.runningCount() + scheduler.countRemainingBatches();
        clustering.progress().report("Plans", outcomes.size(), totalCount);
        Map<StoragePath, Long> rowCounts = scheduler.getRowCounts();
        pool.submitTask(() -> executePlan(plan.get(), rowCounts));
      }
    }
  }

  private void runPendingPlans() {
    try (PlanExecutorPool pool = new PlanExecutorPool(clustering.parallelism())) {
      for (ClusteringPlan plan : clustering.listWaitingPlans(options)) {
        pool.awaitCapacity();
        pool.submitTask(() -> executePlan(plan, Map.of()));
      }
    }
  }

  /** Only such a plan's output is merged further, so that the run terminates. */
  private boolean hasReducedFileCount(ClusteringPlan plan) {
    return table
        .timeline()
        .find(plan.time())
        .flatMap(table.store().getInstantReader()::readCommitUnlessArchived)
        .filter(commit -> commit.stats().size() < plan.fileGroups().size())
        .isPresent();
  }

  /**
   * Runs a plan on any thread, and returns the callback that records its outcome on the runner's
   * thread.
   */
  private Runnable executePlan(ClusteringPlan plan, Map<StoragePath, Long> rowCounts) {
    try {
      Optional<Outcome> outcome = clustering.tryRun(plan, rowCounts, () -> {});
      return () -> outcome.ifPresent(ended -> recordOutcome(plan, ended));
    } catch (DamagedFileException | MissingFileException permanent) {
      // One corrupt file must not keep the rest of the table from being clustered.
      return () -> {
        failures.add(permanent);
        failedGroups.addAll(plan.fileGroups());
        ClusteringPlans.on(table).findOutcome(plan.time()).ifPresent(outcomes::add);
      };
    }
  }

  private void recordOutcome(ClusteringPlan plan, Outcome outcome) {
    outcomes.add(outcome);
    if (outcome instanceof Outcome.Completed) {
      completedPlans.add(plan.time());
      if (hasReducedFileCount(plan)) {
        mergeablePlans.add(plan.time());
      }
    } else {
      contended = true;
    }
  }
}
