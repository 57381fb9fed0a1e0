package dev.giveway.internal.commands;

import dev.giveway.GivewayException;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.clustering.FileBatch;
import dev.giveway.clustering.Proposal;
import dev.giveway.clustering.Skipped;
import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.commands.output.ByteSize;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.inspection.Cancellation;
import dev.giveway.internal.inspection.FileGroup;
import dev.giveway.internal.inspection.TableInspector;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.util.Durations;
import dev.giveway.internal.util.Json;
import dev.giveway.table.Outcome;
import dev.giveway.table.Recovery;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Collects the results of one {@code cluster} command, and prints them as text or JSON. */
final class ClusterReport {
  private static final int MAX_LISTED_PARTITIONS = 3;

  private final Table table;
  private final BiFunction<String, Object[], String> commandFormatter;
  private final TableInspector inspector;
  private final Duration startTime;
  private final List<String> lines = new ArrayList<>();
  private final List<Map<String, Object>> plans = new ArrayList<>();
  private final List<Recovery.Step> recovered = new ArrayList<>();
  private final List<Skipped> skipped = new ArrayList<>();
  private final List<GivewayException> failures = new ArrayList<>();
  private final List<Outcome> outcomes = new ArrayList<>();
  private final List<InstantTime> scheduled = new ArrayList<>();
  private Optional<List<Map<String, Object>>> proposed = Optional.empty();
  private boolean anyAborted;

  /** {@code commandFormatter} formats a command line on {@code table}. */
  ClusterReport(Table table, BiFunction<String, Object[], String> commandFormatter) {
    this.table = table;
    this.commandFormatter = commandFormatter;
    this.inspector = new TableInspector(table);
    this.startTime = table.environment().elapsed();
  }

  void addRecovered(List<Recovery.Step> steps) {
    recovered.addAll(steps);
    steps.forEach(step -> lines.add(RecoverySteps.describeStep(step, false)));
  }

  void addSkipped(List<Skipped> added) {
    skipped.addAll(added);
  }

  void addFailures(List<GivewayException> added) {
    failures.addAll(added);
  }

  /** Records requested partitions that have no live files. */
  void addEmptyPartitions(List<String> partitions) {
    partitions.forEach(
        partition -> skipped.add(new Skipped(partition, 0, "no such partition has live files")));
  }

  void addProposal(Proposal proposal, ByteSize targetSize) {
    recovered.addAll(proposal.recovery());
    proposal.recovery().forEach(step -> lines.add(RecoverySteps.describeStep(step, true)));
    for (ClusteringPlan plan : proposal.waiting()) {
      plans.add(Json.object("time", plan.time(), "state", State.REQUESTED));
      lines.add("Would run the waiting plan " + describeInputs(plan));
    }
    List<FileBatch> batches = proposal.batches();
    proposed =
        Optional.of(
            batches.stream()
                .map(batch ->
                    Json.object(
                        "partition",
                        batch.partition(),
                        "files",
                        batch.files().stream().map(BaseFile::path).toList(),
                        "bytes",
                        batch.bytes(),
                        "outputFiles",
                        batch.outputFiles(targetSize.bytes())))
                .toList());
    batches.forEach(batch ->
        lines.add(
            "Would rewrite "
                + TextFormatter.formatCount(batch.files().size(), "file")
                + " ("
                + ByteSize.of(batch.files())
                + ")"
                + formatPartitions(Stream.of(batch.partition()))
                + " into about "
                + batch.outputFiles(targetSize.bytes())
                + "."));
  }

  void addScheduled(ClusteringPlan plan) {
    scheduled.add(plan.time());
    plans.add(Json.object("time", plan.time(), "state", State.REQUESTED));
    lines.add("Scheduled " + describeInputs(plan));
  }

  private static String describeInputs(ClusteringPlan plan) {
    return plan.time()
        + ": "
        + TextFormatter.formatCount(plan.fileGroups().size(), "file")
        + formatPartitions(plan.fileGroups().stream().map(FileGroupId::partition))
        + ".";
  }

  void addOutcome(Outcome outcome) {
    outcomes.add(outcome);
    addPlanResult(outcome);
  }

  /** Records the outcome of a {@code --plan} that had ended before this command. */
  void addPreviousOutcome(Outcome outcome) {
    addPlanResult(outcome);
    lines.add(
        outcome instanceof Outcome.Aborted aborted
            ? "The plan "
                + outcome.time()
                + " cannot run: it is aborted. It was cancelled "
                + TextFormatter.formatCancelRequest(aborted.request())
            : "Nothing to do: the plan " + outcome.time() + " has already completed.");
  }

  boolean hasCompletedPlan() {
    return outcomes.stream().anyMatch(Outcome.Completed.class::isInstance);
  }

  int getExitCode() {
    return !failures.isEmpty()
        ? ExitCodes.FAILED
        : anyAborted ? ExitCodes.CONFLICT : ExitCodes.SUCCESS;
  }

  void print(CommandContext context) {
    Duration elapsed = table.environment().elapsed().minus(startTime);
    Map<String, Object> json =
        Json.object(
            "plans",
            plans,
            "elapsedMillis",
            elapsed.toMillis(),
            "recovered",
            RecoverySteps.toJson(recovered),
            "skipped",
            skipped.stream()
                .map(entry ->
                    Json.object(
                        "partition",
                        entry.partition(),
                        "files",
                        entry.files(),
                        "reason",
                        entry.reason()))
                .toList(),
            "failures",
            failures.stream().map(Throwable::getMessage).toList());
    proposed.ifPresent(batches -> json.put("proposed", batches));
    Output output = context.output();
    output.printResult(
        json,
        () -> {
          lines.forEach(output::printLine);
          Timeline timeline = table.timeline();
          outcomes.forEach(outcome -> output.printLine(describeOutcome(outcome, timeline)));
          formatSummary(elapsed).ifPresent(output::printLine);
          skipped.stream()
              .collect(
                  Collectors.groupingBy(Skipped::reason, LinkedHashMap::new, Collectors.toList()))
              .forEach((reason, entries) -> output.printLine(describeSkipped(reason, entries)));
        });
    output.flush();
    failures.forEach(context.console()::printError);
  }

  private static String describeSkipped(String reason, List<Skipped> entries) {
    long files = entries.stream().mapToLong(Skipped::files).sum();
    String location = formatPartitions(entries.stream().map(Skipped::partition));
    return files == 0
        ? "There are no live files" + location + "."
        : "Left " + TextFormatter.formatCount(files, "file") + location + " alone: " + reason;
  }

  private void addPlanResult(Outcome outcome) {
    if (outcome instanceof Outcome.Aborted aborted) {
      anyAborted = true;
      plans.add(
          Json.object(
              "time",
              outcome.time(),
              "state",
              State.ABORTED,
              "cancellation",
              Cancellation.of(aborted.request())));
    } else {
      plans.add(Json.object("time", outcome.time(), "state", State.COMPLETED));
    }
  }

  private String describeOutcome(Outcome outcome, Timeline timeline) {
    if (outcome instanceof Outcome.Aborted aborted) {
      return "The plan "
          + outcome.time()
          + " is aborted. It was cancelled "
          + TextFormatter.formatCancelRequest(aborted.request());
    }
    // The first commits of a long run may have been archived.
    return "Completed "
        + outcome.time()
        + inspector
            .findCommit(timeline, outcome.time())
            .map(commit ->
                ": "
                    + TextFormatter.formatCount(commit.replaced().size(), "file")
                    + formatPartitions(commit.replaced().stream().map(FileGroup::partition))
                    + " became "
                    + commit.files().size()
                    + " ("
                    + TextFormatter.formatCount(commit.rows(), "row")
                    + ", "
                    + new ByteSize(commit.bytes())
                    + ")")
            .orElse("")
        + ".";
  }

  private Optional<String> formatSummary(Duration elapsed) {
    if (!outcomes.isEmpty()) {
      long completed = outcomes.stream().filter(Outcome.Completed.class::isInstance).count();
      return Optional.of(
          "Ran "
              + TextFormatter.formatCount(outcomes.size(), "plan")
              + " in "
              + Durations.formatDuration(elapsed)
              + ": "
              + completed
              + " completed, "
              + (outcomes.size() - completed)
              + " aborted.");
    } else if (!scheduled.isEmpty()) {
      return Optional.of(
          "Nothing has been rewritten yet. "
              + commandFormatter.apply("cluster", new Object[] {"--plan", scheduled.get(0)})
              + " runs one plan; without --plan it runs all.");
    } else if (proposed.isPresent() && !lines.isEmpty()) {
      return Optional.of("This was a dry run: nothing was written.");
    }
    return plans.isEmpty() && failures.isEmpty()
        ? Optional.of(
            "Nothing is eligible for clustering"
                + (skipped.isEmpty() ? ": the table has no files to rewrite." : "."))
        : Optional.empty();
  }

  private static String formatPartitions(Stream<String> partitions) {
    List<String> names = partitions.filter(name -> !name.isEmpty()).distinct().toList();
    return names.isEmpty()
        ? ""
        : " in "
            + (names.size() > MAX_LISTED_PARTITIONS
                ? TextFormatter.formatCount(names.size(), "partition")
                : TextFormatter.formatList(names));
  }
}
