package dev.giveway.internal.commands;

import dev.giveway.GivewayException;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.inspection.InstantDetails;
import dev.giveway.internal.inspection.InstantReport;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description = {
      "Decode one instant, active or archived.",
      "It shows a plan's groups and what overlaps them, a commit's files, and why a write conflicted."
    })
final class ShowCommand extends TableCommand {
  @Parameters(index = "1", paramLabel = "T", description = "The instant time.")
  private InstantTime time;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "Show times in this zone. Default: the table's.")
  private String zone = "";

  @Override
  public int run(Table table, CommandContext context) {
    Output output = context.output();
    InstantPrinter printer = new InstantPrinter(output, Times.resolveZone(zone, table));
    InstantReport report =
        InstantReport.find(table, time)
            .orElseThrow(() ->
                GivewayException.refused(
                    "The table has no instant "
                        + time
                        + (InstantReport.openHistory(table).isPresent()
                            ? ". List them with " + formatCommand("timeline", "--history") + "."
                            : " on its active timeline, and Giveway does not read the archive of table version 6.")));
    InstantDetails instant = report.details();
    if (!instant.time().equals(time)) {
      context.console().printLine(time + " was rolled back, and has left only this rollback.");
    }
    output.printResult(report, () -> printer.print(report));
    output.flush();
    instant.corruptFiles().forEach(context.console()::printError);
    return instant.corruptFiles().isEmpty() ? ExitCodes.SUCCESS : ExitCodes.REFUSED;
  }
}
