package dev.giveway.service;

import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.clustering.PlanBuilder;
import dev.giveway.clustering.Proposal;
import dev.giveway.service.jobs.Job;
import dev.giveway.service.jobs.Task;
import java.util.List;
import java.util.Optional;

/** Plans a clustering job's work, with inherited layouts and without the partitions it yields. */
final class JobPlanner {
  private final ServedTable served;
  private final Job job;
  private final boolean inheritsLayout;

  JobPlanner(ServedTable served, Job job) {
    this.served = served;
    this.job = job;
    this.inheritsLayout = JobPrecedence.inheritsLayout(job);
  }

  /** The job to which this one now yields {@code partition}. */
  Optional<Job> findOwner(String partition) {
    return inheritsLayout
        ? served.getPrecedence().findOwner(partition).filter(this::isOther)
        : Optional.empty();
  }

  /** The job to which this one now yields every partition. */
  Optional<Job> findTableOwner() {
    return inheritsLayout
        ? served.getPrecedence().findTableOwner().filter(this::isOther)
        : Optional.empty();
  }

  Proposal previewPlans(Clustering clustering) {
    if (findTableOwner().isPresent()) {
      return new Proposal(List.of(), List.of(), List.of(), List.of());
    }
    Proposal all = createBuilder(clustering).preview();
    return new Proposal(
        all.recovery(),
        all.waiting().stream()
            .filter(plan ->
                plan.fileGroups().stream()
                    .allMatch(group -> findOwner(group.partition()).isEmpty()))
            .toList(),
        all.batches().stream().filter(batch -> findOwner(batch.partition()).isEmpty()).toList(),
        all.skipped());
  }

  /** Publishes the next plan of a task's partition, with at most {@code maxCost} bytes of input. */
  Optional<ClusteringPlan> schedulePlan(Clustering clustering, Task task, long maxCost) {
    PlanBuilder builder = createBuilder(clustering).partitions(List.of(task.partition()));
    // An inherited file size can have made the task larger than the builder's own limit.
    long maxPlanBytes = Math.max(builder.maxPlanBytes(), inheritsLayout ? task.bytes() : 0);
    return builder.maxPlanBytes(Math.min(maxPlanBytes, maxCost)).schedule();
  }

  private PlanBuilder createBuilder(Clustering clustering) {
    PlanBuilder builder = job.settings().planner(clustering);
    return inheritsLayout ? builder.inheritLayouts(served.getLayoutHistory()) : builder;
  }

  private boolean isOther(Job other) {
    return !other.id().equals(job.id());
  }
}
