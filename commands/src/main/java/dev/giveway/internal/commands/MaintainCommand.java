package dev.giveway.internal.commands;

import dev.giveway.files.DataFile;
import dev.giveway.internal.commands.output.ByteSize;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.commands.output.ProgressBar;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.util.Json;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.maintenance.Report;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.TableInstant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "maintain",
    description = "Finish aborts, roll back dead writers, clean and archive.")
final class MaintainCommand extends TableCommand {
  @Option(names = "--dry-run", description = "List what is due, and write nothing.")
  private boolean dryRun;

  @Override
  public int run(Table table, CommandContext context) {
    Report report =
        ProgressBar.runWithProgress(
            context.console(),
            table.environment(),
            "Recovering",
            progress -> {
              Maintenance maintenance = Maintenance.on(table).progress(progress);
              return dryRun ? maintenance.dryRun() : maintenance.run();
            });
    List<TableInstant> pending =
        table.timeline().pending().stream()
            .filter(instant ->
                report.recovered().stream()
                    .noneMatch(step -> step.instant().time().equals(instant.time())))
            .toList();
    Output output = context.output();
    output.printResult(
        Json.object(
            "dryRun",
            dryRun,
            "recovered",
            RecoverySteps.toJson(report.recovered()),
            "strayFiles",
            getPaths(report.strayFiles()),
            "cleanedFiles",
            getPaths(report.cleanedFiles()),
            "deletedLogFiles",
            getPaths(report.deletedLogFiles()),
            "archived",
            report.archived().stream().map(TableInstant::time).toList(),
            "trimmedJournalEntries",
            report.trimmedJournalEntries(),
            "pending",
            pending.stream().map(TableInstant::time).toList(),
            "notes",
            report.notes()),
        () -> {
          printReport(report, output);
          if (!pending.isEmpty()) {
            output.printLine(
                "Left pending: "
                    + TextFormatter.formatCount(pending.size(), "instant")
                    + ". See "
                    + formatCommand("timeline", "--pending")
                    + ".");
          }
        });
    return ExitCodes.SUCCESS;
  }

  private void printReport(Report report, Output output) {
    if (report.isEmpty()) {
      output.printLine("Nothing to do: no recovery, cleaning or archival is due.");
    }
    report.recovered().forEach(step -> output.printLine(RecoverySteps.describeStep(step, dryRun)));
    printDeletedFiles(report.strayFiles(), "stray file", output);
    printDeletedFiles(report.cleanedFiles(), "old file version", output);
    printDeletedFiles(report.deletedLogFiles(), "log file", output);
    if (!report.archived().isEmpty()) {
      output.printLine(
          (dryRun ? "Would archive " : "Archived ")
              + TextFormatter.formatCount(report.archived().size(), "instant")
              + ", up to "
              + report.archived().get(report.archived().size() - 1).time()
              + ".");
    }
    if (report.trimmedJournalEntries() > 0) {
      output.printLine(
          (dryRun ? "Would trim" : "Trimmed")
              + " the journal by "
              + TextFormatter.formatCount(report.trimmedJournalEntries(), "old record")
              + ".");
    }
    report.notes().forEach(output::printLine);
  }

  private void printDeletedFiles(List<? extends DataFile> files, String noun, Output output) {
    if (!files.isEmpty()) {
      output.printLine(
          (dryRun ? "Would delete " : "Deleted ")
              + TextFormatter.formatCount(files.size(), noun)
              + " ("
              + ByteSize.of(files)
              + (dryRun ? "):" : ")."));
      if (dryRun) {
        files.forEach(file -> output.printLine("  " + file.path()));
      }
    }
  }

  private static List<StoragePath> getPaths(List<? extends DataFile> files) {
    return files.stream().map(DataFile::path).toList();
  }
}
