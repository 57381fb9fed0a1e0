package dev.giveway.internal.commands;

import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.commands.output.ProgressBar;
import dev.giveway.internal.inspection.FindingReport;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.util.Json;
import dev.giveway.maintenance.Doctor;
import dev.giveway.table.Table;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description = {
      "Report stuck instants and corrupt files, their effects, and how to repair them.",
      "It works on any table, and without --fix writes nothing. It exits with 1 if there are findings."
    })
final class DoctorCommand extends TableCommand {
  @Option(
      names = "--fix",
      description = "Apply the remedies that are safe, and list the remaining findings.")
  private boolean fix;

  @Override
  public int run(Table table, CommandContext context) {
    Doctor.Treatment result =
        ProgressBar.runWithProgress(
            context.console(),
            table.environment(),
            "Examining",
            progress -> {
              Doctor doctor = Doctor.on(table).progress(progress);
              return fix ? doctor.fix() : new Doctor.Treatment(List.of(), doctor.examine());
            });
    List<FindingReport> findings = FindingReport.of(table, location(), result.left());
    List<FindingReport> repaired = FindingReport.of(table, location(), result.mended());
    Output output = context.output();
    output.printResult(
        Json.object("findings", findings, "mended", repaired),
        () -> printFindings(findings, repaired, output));
    return findings.isEmpty() ? ExitCodes.SUCCESS : ExitCodes.FAILED;
  }

  private void printFindings(
      List<FindingReport> findings, List<FindingReport> repaired, Output output) {
    repaired.forEach(finding -> output.printLine("Mended: " + finding.problem()));
    for (FindingReport finding : findings) {
      output.printLine(finding.severity() + ": " + finding.problem());
      output.printLine("  Effect: " + finding.effect());
      output.printLine("  Fix:    " + finding.fix());
    }
    long safeCount = findings.stream().filter(FindingReport::safe).count();
    if (findings.isEmpty()) {
      output.printLine("Nothing is stuck or damaged.");
    } else if (fix) {
      output.printLine(
          "Left for you: " + TextFormatter.formatCount(findings.size(), "finding") + ".");
    } else {
      output.printLine(
          TextFormatter.formatCount(findings.size(), "finding")
              + "."
              + (safeCount == 0
                  ? ""
                  : " " + formatCommand("doctor", "--fix") + " mends " + safeCount + "."));
    }
  }
}
