package dev.giveway.clustering;

import dev.giveway.GivewayException;
import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.internal.layout.FileSlice;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.internal.util.CancellationToken;
import dev.giveway.journal.CommitUnknownException;
import dev.giveway.records.internal.write.TableFormat;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Outcome;
import dev.giveway.table.PlanExecution;
import dev.giveway.table.StaleSnapshotException;
import dev.giveway.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * A plan's only execution attempt: rewrite, then finish. Use it in try-with-resources, since
 * closing aborts an unfinished plan. If the plan had already ended, it writes nothing and {@link
 * #finish} returns that outcome.
 */
public final class ClusteringAttempt implements AutoCloseable {
  private final Table table;
  private final ClusteringPlan plan;
  private final Optional<PlanExecution> execution;
  private final Progress progress;
  private final CancellationToken cancellation;
  private Optional<Outcome> outcome;
  private boolean rewritten;

  ClusteringAttempt(
      Table table, ClusteringPlan plan, Progress progress, CancellationToken callerCancellation) {
    this.table = table;
    this.plan = plan;
    this.progress = progress;
    this.execution = ClusteringPlans.on(table).claimPlan(plan.time());
    this.cancellation =
        execution
            .map(PlanExecution::getCancellationToken)
            .map(callerCancellation::or)
            .orElse(callerCancellation);
    this.outcome =
        execution.isPresent()
            ? Optional.empty()
            : ClusteringPlans.on(table).findOutcome(plan.time());
  }

  /**
   * Writes the plan's files and checks their row counts. If the plan is cancelled meanwhile, this
   * stops, aborts it and returns. If the rewrite fails, this aborts the plan and throws.
   */
  public void rewrite(Rewriter rewriter) {
    rewrite(rewriter, Map.of());
  }

  void rewrite(Rewriter rewriter, Map<StoragePath, Long> rowCounts) {
    if (outcome.isPresent() || rewritten) {
      return;
    }
    PlanExecution claimed = execution.orElseThrow();
    try {
      // If a commit has changed an input, finish() aborts the plan and reports it.
      if (plan.metadata().getInputs().stream()
          .allMatch(input -> claimed.currentFile(input).isPresent())) {
        claimed.watchFreeSpace();
        OutputFormat format = TableFormat.resolve(table, claimed.snapshot());
        for (RewriteGroup group : listRewriteGroups(claimed)) {
          RewriteResult result = rewriteGroup(claimed, rewriter, group, format);
          result.outputs().forEach(claimed::add);
          requireEqualRowCounts(result, rewriter, rowCounts);
        }
      }
      rewritten = true;
    } catch (RuntimeException failure) {
      abortAfterFailure(claimed, failure);
    }
  }

  /** The plan's groups, split by partition. */
  private List<RewriteGroup> listRewriteGroups(PlanExecution claimed) {
    List<RewriteGroup> groups = new ArrayList<>();
    for (ClusteringPlanMetadata.Group group : plan.metadata().groups()) {
      group.inputs().stream()
          .map(input -> FileSlice.of(claimed.currentFile(input).orElseThrow()))
          .collect(
              Collectors.groupingBy(
                  slice -> slice.fileGroupId().partition(), TreeMap::new, Collectors.toList()))
          .forEach((partition, inputs) -> groups.add(new RewriteGroup(partition, inputs)));
    }
    return groups;
  }

  private RewriteResult rewriteGroup(
      PlanExecution claimed, Rewriter rewriter, RewriteGroup group, OutputFormat format) {
    RewriteTask task =
        new RewriteTask(
            table.storage(),
            group.getBaseFiles(),
            plan.resolveOrder(table.config()),
            plan.targetFileBytes(),
            () -> claimed.newFile(group.partition()),
            cancellation::throwIfCancelled,
            progress,
            format);
    return new RewriteResult(group, rewriter.rewrite(task));
  }

  /** Counts rows from the files' footers, not from what the rewriter reports. */
  private void requireEqualRowCounts(
      RewriteResult result, Rewriter rewriter, Map<StoragePath, Long> rowCounts) {
    ToLongFunction<BaseFile> countRows =
        file -> {
          cancellation.throwIfCancelled();
          Long rowCount = rowCounts.get(file.path());
          return rowCount != null ? rowCount : rewriter.inspect(table.storage(), file).rows();
        };
    long inputRowCount = result.group().getBaseFiles().stream().mapToLong(countRows).sum();
    long outputRowCount = result.getOutputFiles().stream().mapToLong(countRows).sum();
    if (outputRowCount != inputRowCount) {
      throw new GivewayException(
          GivewayException.Code.FAILED,
          "The rewrite of partition '%s' in %s wrote %s rows for %s input rows. Plan %s is aborted, and the table is unchanged."
              .formatted(
                  result.group().partition(),
                  table.storage().location(),
                  outputRowCount,
                  inputRowCount,
                  plan.time()));
    }
  }

  /** Ignores the failure of a cancelled plan, whose inputs and outputs can have been deleted. */
  private void abortAfterFailure(PlanExecution claimed, RuntimeException failure) {
    try {
      boolean cancelled = failure instanceof StaleSnapshotException || claimed.hasStopped();
      outcome = Optional.of(claimed.abortAfterFailure(failure));
      if (cancelled) {
        return;
      }
    } catch (RuntimeException abortFailure) {
      if (claimed.isCancelled()) {
        throw abortFailure;
      }
      failure.addSuppressed(abortFailure);
    }
    throw failure;
  }

  /**
   * Completes the plan or aborts it, as decided under the lock.
   *
   * @throws CommitUnknownException if storage failed and the plan may have completed
   */
  public Outcome finish() {
    if (outcome.isEmpty()) {
      if (!rewritten) {
        throw new IllegalStateException("Call rewrite() before finish() on plan " + plan.time());
      }
      outcome = Optional.of(execution.orElseThrow().finish());
    }
    return outcome.get();
  }

  @Override
  public void close() {
    execution.ifPresent(PlanExecution::close);
  }
}
