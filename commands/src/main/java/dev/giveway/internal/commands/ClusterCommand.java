package dev.giveway.internal.commands;

import dev.giveway.GivewayException;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.clustering.ClusteringResult;
import dev.giveway.clustering.PlanBuilder;
import dev.giveway.clustering.Proposal;
import dev.giveway.internal.commands.output.ByteSize;
import dev.giveway.internal.commands.output.ProgressBar;
import dev.giveway.internal.inspection.TableInspector;
import dev.giveway.internal.text.Texts;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.table.Outcome;
import dev.giveway.table.Recovery;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "cluster",
    sortOptions = false,
    description = {
      "Merge small files, and optionally sort their rows.",
      "It aborts crashed plans, runs waiting ones, then plans and runs until no files are eligible. If a writer cancels a plan, the exit code is 3."
    })
final class ClusterCommand extends TableCommand {
  @Spec private CommandSpec spec;

  @Option(
      names = "--sort",
      paramLabel = "a,b",
      description = "Sort by these columns, in order of priority.")
  private @Nullable ColumnList sort;

  @Option(
      names = "--zorder",
      paramLabel = "a,b",
      description = "Order along a Z curve over these columns.")
  private @Nullable ColumnList zorder;

  @Option(
      names = "--hilbert",
      paramLabel = "a,b",
      description = "Order along a Hilbert curve over these columns.")
  private @Nullable ColumnList hilbert;

  @Option(
      names = "--partition",
      paramLabel = "FOLDER",
      description = "Only this partition. Can be repeated.")
  private List<String> partitions = new ArrayList<>();

  @Option(
      names = "--target-size",
      paramLabel = "SIZE",
      description = "The size of the files to write. Default: 128MB.")
  private ByteSize targetSize = new ByteSize(128L << 20);

  @Option(
      names = "--max-plan-size",
      paramLabel = "SIZE",
      description =
          "The maximum input size of one plan, which bounds the work that a cancellation discards. Default: 512MB, or two target files.")
  private @Nullable ByteSize maxPlanSize;

  @Option(
      names = "--no-cancel",
      description = "Make writers that overlap the plans fail, as in Apache Hudi.")
  private boolean noCancel;

  @Option(
      names = "--insist-after",
      paramLabel = "N",
      description =
          "As --no-cancel, but only for a plan with a file group that has been in N cancelled plans within a day.")
  private @Nullable Integer insistAfter;

  @Option(names = "--dry-run", description = "Print what would be planned, and write nothing.")
  private boolean dryRun;

  @Option(names = "--schedule-only", description = "Publish the plans, for another process to run.")
  private boolean scheduleOnly;

  @Option(
      names = "--plan",
      paramLabel = "T",
      description = "Run this one plan, as it was scheduled.")
  private @Nullable InstantTime plan;

  @Override
  public int run(Table table, CommandContext context) {
    requireAtMostOne("--sort", "--zorder", "--hilbert");
    requireAtMostOne("--dry-run", "--schedule-only", "--plan");
    for (String planningOption :
        List.of(
            "--sort",
            "--zorder",
            "--hilbert",
            "--partition",
            "--target-size",
            "--max-plan-size",
            "--no-cancel",
            "--insist-after")) {
      requireAtMostOne("--plan", planningOption);
    }
    SignalHandler signals = context.signals();
    ClusterReport report = new ClusterReport(table, this::formatCommand);
    Clustering clustering = context.engine().createClustering(table).withCancellation(signals);
    int exitCode =
        ProgressBar.runWithProgress(
            context.console(),
            table.environment(),
            "Planning",
            progress ->
                signals.runInterruptibly(() -> {
                  if (plan != null) {
                    runPlan(table, clustering.reportingTo(progress), plan, report);
                  } else {
                    planAndRun(table, clustering.reportingTo(progress), report);
                  }
                  if (report.hasCompletedPlan()) {
                    signals.setFinalExitCode(report.getExitCode());
                  }
                  return report.getExitCode();
                }));
    report.print(context);
    return exitCode;
  }

  private static void runPlan(
      Table table, Clustering clustering, InstantTime time, ClusterReport report) {
    new TableInspector(table).requireChangeable();
    ClusteringPlan plan = clustering.plan(time);
    Optional<Outcome> previousOutcome = new TableInspector(table).findOutcome(time);
    report.addRecovered(clustering.recover());
    if (previousOutcome.isPresent()) {
      report.addPreviousOutcome(previousOutcome.get());
    } else {
      report.addOutcome(clustering.run(plan));
    }
  }

  private void planAndRun(Table table, Clustering clustering, ClusterReport report) {
    List<String> directories = Texts.parsePartitions(partitions);
    PlanBuilder builder =
        clustering
            .newPlan()
            .order(getRowOrder())
            .targetFileBytes(targetSize.bytes())
            .partitions(directories);
    builder = maxPlanSize == null ? builder : builder.maxPlanBytes(maxPlanSize.bytes());
    builder = noCancel ? builder.notCancellable() : builder;
    builder = insistAfter == null ? builder : builder.insistAfter(insistAfter);
    report.addEmptyPartitions(Partitions.findEmpty(table, directories));
    if (dryRun) {
      Proposal proposal = builder.preview();
      report.addProposal(proposal, targetSize);
      report.addSkipped(proposal.skipped());
    } else if (scheduleOnly) {
      new TableInspector(table).requireChangeable();
      // The preview rejects invalid options before recovery changes the table.
      Proposal proposal = builder.preview();
      List<Recovery.Step> recovered = clustering.recover();
      report.addRecovered(recovered);
      report.addSkipped((recovered.isEmpty() ? proposal : builder.preview()).skipped());
      builder.scheduleAll().forEach(report::addScheduled);
    } else {
      ClusteringResult result = builder.run();
      report.addRecovered(result.recovered());
      result.outcomes().forEach(report::addOutcome);
      report.addSkipped(result.skipped());
      report.addFailures(result.failures());
    }
  }

  private RowOrder getRowOrder() {
    if (sort != null) {
      return RowOrder.linear(sort.names());
    } else if (zorder != null) {
      return RowOrder.zOrder(zorder.names());
    }
    return hilbert != null ? RowOrder.hilbert(hilbert.names()) : RowOrder.none();
  }

  private void requireAtMostOne(String... options) {
    List<String> matched =
        Stream.of(options).filter(spec.commandLine().getParseResult()::hasMatchedOption).toList();
    if (matched.size() > 1) {
      throw GivewayException.refused(
          String.join(" and ", matched) + " are mutually exclusive. See `giveway cluster --help`.");
    }
  }
}
