package dev.giveway.internal.commands;

import dev.giveway.format.CancelRequest;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.commands.output.ProgressBar;
import dev.giveway.internal.inspection.AbortReport;
import dev.giveway.internal.inspection.Cancellation;
import dev.giveway.internal.inspection.TableInspector;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.util.Json;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "abort",
    description = {
      "Cancel a plan or a dead write, roll it back and abort it.",
      "This also ends a plan that writers cannot cancel, and the last commit if a wrong clock has dated it far ahead. It waits for a running executor to stop, or for its heartbeat to expire."
    })
final class AbortCommand extends TableCommand {
  @Parameters(index = "1", paramLabel = "T", description = "The instant time.")
  private InstantTime time;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "Kept with the instant, unless it was cancelled before.")
  private String reason = "an operator aborted it";

  @Override
  public int run(Table table, CommandContext context) {
    boolean changed =
        table.timeline().find(time).filter(instant -> instant.state() != State.ABORTED).isPresent();
    CancelRequest request =
        ProgressBar.runWithProgress(
                context.console(),
                table.environment(),
                "Rolling back",
                progress -> table.abort(time, reason, progress))
            .request();
    Optional<AbortReport> report = new TableInspector(table).findAbort(time);
    Output output = context.output();
    output.printResult(
        Json.object(
            "time",
            time,
            "state",
            State.ABORTED,
            "changed",
            changed,
            "cancellation",
            Cancellation.of(request),
            "abort",
            report),
        () -> {
          output.printLine(
              changed
                  ? "Aborted "
                      + time
                      + report
                          .map(abort ->
                              "; its rollback deleted "
                                  + TextFormatter.formatCount(abort.deletedFiles().size(), "file"))
                          .orElse("")
                      + "."
                  : "Nothing to do: " + time + " was already aborted.");
          output.printLine("Cancelled " + TextFormatter.formatCancelRequest(request));
        });
    return ExitCodes.SUCCESS;
  }
}
