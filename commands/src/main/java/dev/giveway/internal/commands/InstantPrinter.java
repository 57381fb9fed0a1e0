package dev.giveway.internal.commands;

import dev.giveway.format.CancelRequest;
import dev.giveway.internal.commands.output.ByteSize;
import dev.giveway.internal.commands.output.Color;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.commands.output.TextTable;
import dev.giveway.internal.commands.output.TreePrinter;
import dev.giveway.internal.inspection.CommitReport;
import dev.giveway.internal.inspection.FileSizes;
import dev.giveway.internal.inspection.InstantDetails;
import dev.giveway.internal.inspection.InstantReport;
import dev.giveway.internal.inspection.Overlap;
import dev.giveway.internal.inspection.PlanReport;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.util.Durations;
import dev.giveway.internal.util.Json;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Prints one instant as text, with hudi-cli's labels where they exist. */
record InstantPrinter(Output output, ZoneId zone) {

  private void printHeader(InstantReport report) {
    InstantDetails instant = report.details();
    output.printLine(
        List.of(
            Color.HEADING.apply(instant.action() + " " + instant.time()),
            Color.PLAIN.apply(" is "),
            Color.of(instant.state()),
            Color.PLAIN.apply(instant.archived() ? " and archived" : "")));
    printFields(
        "Summary",
        report.summary(),
        "Requested Time",
        Times.formatTimestamp(instant.toTimestamp(instant.time()), zone)
            + instant.age().map(age -> ", " + Durations.formatDuration(age) + " ago").orElse(""),
        "Inflight Time",
        report
            .entry()
            .inflightAt()
            .map(timestamp -> Times.formatTimestamp(Optional.of(timestamp), zone)),
        "Completed Time",
        instant
            .completionTime()
            .map(time -> Times.formatTimestamp(instant.toTimestamp(time), zone) + ", " + time),
        "Owner",
        instant.findOwner(),
        "Heartbeat",
        instant.state() == State.INFLIGHT ? instant.formatHeartbeat() : "");
  }

  void print(InstantReport report) {
    InstantDetails instant = report.details();
    printHeader(report);
    instant
        .findConflict()
        .ifPresent(conflict ->
            printSection(
                "Conflict",
                "Write",
                conflict.write(),
                "Lost To",
                conflict.rival(),
                "Reason",
                conflict.reason()));
    report
        .abort()
        .ifPresent(abort ->
            printSection(
                "Abort",
                "Aborted By",
                abort.abortedBy(),
                "Rollback",
                abort.rollback(),
                "Total Bytes Deleted",
                new ByteSize(abort.deletedBytes()),
                "Deleted Files",
                abort.deletedFiles()));
    report.plan().ifPresent(this::printPlan);
    report.commit().ifPresent(this::printCommit);
    report.declared().ifPresent(groups -> printSection("Declared", "File Groups", groups));
    printOverlaps(report.overlaps());
    instant
        .deletion()
        .ifPresent(deletion ->
            printSection(
                instant.action().equals(Action.CLEAN) ? "Clean" : "Rollback",
                "Rolledback Instant",
                TextFormatter.formatList(deletion.targets()),
                "Reason",
                deletion
                    .cause()
                    .filter(cause -> instant.findConflict().isEmpty())
                    .map(CancelRequest::reason),
                instant.state().isPending() ? "Total Files To Delete" : "Total Files Deleted",
                TextFormatter.formatNumber(deletion.files().size()),
                "Files",
                deletion.files()));
    TreePrinter.print(
        Json.object(
            "content",
            report.content(),
            "savepoint",
            report
                .savepoint()
                .map(savepoint ->
                    Json.object("state", savepoint.state(), "files", savepoint.files()))),
        output::printLine);
  }

  private void printPlan(PlanReport plan) {
    printSection(
        "Plan",
        "Cancellable",
        plan.cancellable() ? "yes" : "no",
        "Order",
        (Texts.formatEnum(plan.order()) + " " + TextFormatter.formatList(plan.sortColumns()))
            .strip(),
        "Target File Size",
        new ByteSize(plan.targetFileBytes()),
        "Strategy",
        plan.strategy());
    TextTable groups =
        new TextTable("Group", "Partition Path", "NumFiles", "Size", "Output Files", "Overlaps");
    TextTable inputs = new TextTable("Group", "Data-File Size", "Overlaps", "Data-File");
    int groupNumber = 0;
    for (PlanReport.Group group : plan.groups()) {
      groupNumber++;
      groups.addRow(
          List.of(
              groupNumber,
              TextFormatter.formatList(
                  group.inputs().stream()
                      .map(input -> TextFormatter.formatPartition(input.partition()))
                      .distinct()
                      .toList()),
              group.inputs().size(),
              formatSize(group.bytes()),
              group.outputFiles(),
              formatOverlaps(group.overlaps())));
      for (PlanReport.InputFile input : group.inputs()) {
        inputs.addRow(
            List.of(
                groupNumber,
                formatSize(input.bytes()),
                formatOverlaps(input.overlaps()),
                input.name()));
      }
    }
    Map<String, FileSizes> sizes = new LinkedHashMap<>();
    plan.before().ifPresent(before -> sizes.put("before", before));
    plan.after().ifPresent(after -> sizes.put("after", after));
    print(groups);
    print(inputs);
    if (!sizes.isEmpty()) {
      print(FilesCommand.createStatisticsTable("File Sizes", sizes.entrySet()));
    }
  }

  private static String formatSize(Optional<Long> sizeInBytes) {
    return sizeInBytes.map(bytes -> new ByteSize(bytes).toString()).orElse("-");
  }

  private static Object formatOverlaps(List<InstantTime> times) {
    return times.isEmpty() ? "-" : Color.WAITING.apply(TextFormatter.formatList(times));
  }

  private void printCommit(CommitReport commit) {
    long updatedFileCount =
        commit.files().stream().filter(file -> file.previous().isPresent()).count();
    printSection(
        "Commit",
        "Total Bytes Written",
        new ByteSize(commit.bytes()),
        "Total Files Added",
        TextFormatter.formatNumber(commit.files().size() - updatedFileCount),
        "Total Files Updated",
        TextFormatter.formatNumber(updatedFileCount),
        "Total Partitions Written",
        TextFormatter.formatNumber(
            commit.files().stream().map(file -> file.group().partition()).distinct().count()),
        "Total Records Written",
        TextFormatter.formatNumber(commit.rows()),
        "Total Update Records Written",
        TextFormatter.formatNumber(commit.updated()),
        "Replaced File Groups",
        commit.tableService() ? List.of() : commit.replaced(),
        "Schema",
        commit.schema());
    TextTable files =
        new TextTable(
            "Partition Path",
            "File ID",
            "Previous Commit",
            "Total Records Updated",
            "Total Records Written",
            "Total Bytes Written");
    commit
        .files()
        .forEach(file ->
            files.addRow(
                List.of(
                    TextFormatter.formatPartition(file.group().partition()),
                    file.group().fileId(),
                    file.previous().map(InstantTime::value).orElse("-"),
                    TextFormatter.formatNumber(file.updated()),
                    TextFormatter.formatNumber(file.rows()),
                    new ByteSize(file.bytes()))));
    if (!commit.files().isEmpty()) {
      print(files);
    }
  }

  private void printOverlaps(List<Overlap> overlaps) {
    if (!overlaps.isEmpty()) {
      printSection("Overlaps");
      TextTable textTable = new TextTable("Instant", "Action", "State", "Shared File Groups");
      overlaps.forEach(overlap ->
          textTable.addRow(
              List.of(
                  overlap.time(),
                  overlap.action(),
                  Color.of(overlap.state()),
                  overlap.fileGroups().isEmpty()
                      ? "whole partitions"
                      : TimelinePrinter.truncate(TextFormatter.formatList(overlap.fileGroups())))));
      textTable.print(output);
    }
  }

  private void print(TextTable textTable) {
    output.printLine("");
    textTable.print(output);
  }

  private void printSection(String heading, Object... namesAndValues) {
    output.printLine("");
    output.printLine(List.of(Color.HEADING.apply(heading)));
    printFields(namesAndValues);
  }

  private void printFields(Object... namesAndValues) {
    TreePrinter.print(Json.object(namesAndValues), line -> output.printLine("  " + line));
  }
}
