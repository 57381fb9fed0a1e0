package dev.giveway.service;

import dev.giveway.GivewayException;
import dev.giveway.GivewayException.Code;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.clustering.PlanBuilder;
import dev.giveway.clustering.Proposal;
import dev.giveway.clustering.Rewriter;
import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.text.Texts;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.maintenance.Report;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.service.admission.Lease;
import dev.giveway.service.jobs.Claim;
import dev.giveway.service.jobs.GaveWayException;
import dev.giveway.service.jobs.Job;
import dev.giveway.service.jobs.JobSetting;
import dev.giveway.service.jobs.Task;
import dev.giveway.table.Outcome;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import dev.giveway.timeline.TableInstant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Executes one claimed attempt of a job, and returns the callback that ends the claim. */
final class AttemptExecutor {
  private final Table table;
  private final ServerContext context;
  private final Claim claim;
  private final JobPlanner planner;
  private final Optional<Lease> lease;

  private static final class AttemptStoppedException extends GivewayException {
    AttemptStoppedException(String reason) {
      super(Code.FAILED, reason);
    }
  }

  AttemptExecutor(ServedTable served, ServerContext context, Claim claim, Optional<Lease> lease) {
    this.table = served.findTable().orElseThrow();
    this.planner = new JobPlanner(served, claim.job());
    this.context = context;
    this.claim = claim;
    this.lease = lease;
  }

  /** Whether a job's small-file trigger fires. */
  static boolean hasSmallFiles(ServedTable served, ServerContext context, Job job) {
    Rewriter rewriter =
        new CorruptFileFilter(context.rewriterFactory.apply(RewriteSettings.defaults()), job);
    long files =
        new JobPlanner(served, job)
                .previewPlans(Clustering.on(served.findTable().orElseThrow()).using(rewriter))
                .batches()
                .stream()
                .mapToLong(batch -> batch.files().size())
                .sum();
    return job.smallFiles().filter(threshold -> files >= threshold).isPresent();
  }

  Runnable run() {
    try {
      throwIfStopped();
      Optional<Task> task = claim.task();
      if (task.isEmpty()) {
        return planTasks();
      }
      return claim.job().settings().kind() == JobSetting.Kind.MAINTENANCE
          ? runMaintenance()
          : runClustering(task.get());
    } catch (AttemptStoppedException stopped) {
      return () -> claim.stop(Texts.formatError(stopped));
    } catch (RuntimeException | OutOfMemoryError | LinkageError failure) {
      LoggerFactory.getLogger(AttemptExecutor.class)
          .debug("An attempt of {} failed", claim.job().name(), failure);
      return () -> claim.fail(failure);
    }
  }

  private void throwIfStopped() {
    if (context.stopping) {
      throw new AttemptStoppedException("The server is stopping.");
    } else if (claim.isRevoked()) {
      throw new AttemptStoppedException("The job was paused, dropped or taken over.");
    } else if (lease.filter(Lease::isLost).isPresent()) {
      throw new AttemptStoppedException("The server lost its slot in the queue.");
    }
  }

  /** Plans that are already scheduled come first, as they do for {@link PlanBuilder#run}. */
  private Runnable planTasks() {
    CorruptFileFilter rewriter = createRewriter();
    Clustering clustering =
        Clustering.on(table).using(rewriter).withCancellation(this::throwIfStopped);
    clustering.requireRunnable();
    clustering.recover();
    Proposal proposal = planner.previewPlans(clustering);
    List<Task> tasks =
        Stream.concat(
                proposal.waiting().stream()
                    .map(plan ->
                        new Task(
                            getPartition(plan), Optional.of(plan.time()), sumInputBytes(plan))),
                proposal.batches().stream()
                    .map(batch -> new Task(batch.partition(), Optional.empty(), batch.bytes())))
            .toList();
    List<String> notes =
        planner
            .findTableOwner()
            .map(owner ->
                List.of("Every partition: the job " + owner.name() + " clusters the table"))
            .orElseGet(() ->
                proposal.skipped().stream()
                    .sorted(Comparator.comparingInt(skipped -> -skipped.reason().length()))
                    .map(skipped ->
                        TextFormatter.formatCount(skipped.files(), "file")
                            + " in "
                            + TextFormatter.formatPartition(skipped.partition())
                            + ": "
                            + skipped.reason())
                    .toList());
    return () -> claim.plan(tasks, notes, rewriter.firstDamage());
  }

  private Runnable runClustering(Task task) {
    if (planner.findOwner(task.partition()).isPresent()) {
      return claim::nothingToDo;
    }
    Clustering clustering =
        Clustering.on(table).using(createRewriter()).withCancellation(this::throwIfStopped);
    clustering.recover();
    // The partition can have grown while the task was queued, so the slot's cost limit caps the
    // plan.
    long maxPlanBytes = lease.orElseThrow().maxCost().orElse(Long.MAX_VALUE);
    // An attempt that failed between publishing its plan and claiming it has left the plan waiting.
    Optional<ClusteringPlan> found =
        clustering.waiting().stream()
            .filter(waiting ->
                task.plan()
                    .map(waiting.time()::equals)
                    .orElseGet(() ->
                        getPartition(waiting).equals(task.partition())
                            && sumInputBytes(waiting) <= maxPlanBytes))
            .findFirst();
    if (found.isEmpty() && task.plan().isEmpty()) {
      found = planner.schedulePlan(clustering, task, maxPlanBytes);
    }
    if (found.isEmpty()) {
      requireNoPendingPlanOnRetry(clustering, task);
      return claim::nothingToDo;
    }
    ClusteringPlan plan = found.get();
    long inputBytes = sumInputBytes(plan);
    Optional<Outcome> outcome =
        clustering
            .withCancellation(() -> throwIfReassigned(task.partition()))
            .tryRun(plan, Map.of(), () -> claim.running(plan.time(), inputBytes));
    if (outcome.isEmpty()) {
      return claim::nothingToDo;
    }
    return switch (outcome.get()) {
      case Outcome.Aborted aborted -> () -> claim.fail(new GaveWayException(aborted));
      case Outcome.Completed _ -> () -> claim.complete(inputBytes);
    };
  }

  private void throwIfReassigned(String partition) {
    Optional<Job> owner = planner.findOwner(partition);
    if (owner.isPresent()) {
      throw new AttemptStoppedException(
          "The job %s now clusters %s."
              .formatted(owner.get().name(), TextFormatter.formatPartition(partition)));
    }
  }

  /**
   * A failed attempt's plan can still be pending, and a retry must not report its files as
   * clustered.
   */
  private void requireNoPendingPlanOnRetry(Clustering clustering, Task task) {
    if (!claim.job().isRetrying()) {
      return;
    }
    for (TableInstant instant : table.timeline().pending()) {
      if (clustering
          .findPlan(instant)
          .map(AttemptExecutor::getPartition)
          .equals(Optional.of(task.partition()))) {
        throw new GivewayException(
            Code.CONFLICT,
            "The %s still reserves files in %s."
                .formatted(instant, TextFormatter.formatPartition(task.partition())));
      }
    }
  }

  private static String getPartition(ClusteringPlan plan) {
    return plan.fileGroups().stream().map(FileGroupId::partition).findFirst().orElse("");
  }

  private Runnable runMaintenance() {
    Report report = Maintenance.on(table).withCancellation(this::throwIfStopped).run();

    long deleted =
        Stream.concat(report.cleanedFiles().stream(), report.strayFiles().stream())
            .mapToLong(BaseFile::bytes)
            .sum();
    return report.isEmpty() ? claim::nothingToDo : () -> claim.complete(deleted);
  }

  private CorruptFileFilter createRewriter() {
    RewriteSettings defaults = RewriteSettings.defaults();
    return new CorruptFileFilter(
        context.rewriterFactory.apply(
            lease.map(held -> defaults.withMemoryBytes(held.memoryBytes())).orElse(defaults)),
        claim.job());
  }

  private long sumInputBytes(ClusteringPlan plan) {
    Snapshot snapshot = table.snapshot();
    Set<FileGroupId> groups = Set.copyOf(plan.fileGroups());
    return groups.stream()
        .map(FileGroupId::partition)
        .distinct()
        .flatMap(partition -> snapshot.files(partition).stream())
        .filter(file -> groups.contains(file.group()))
        .mapToLong(BaseFile::bytes)
        .sum();
  }
}
