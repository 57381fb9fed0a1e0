package dev.giveway.internal.commands;

import dev.giveway.format.CancelRequest;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.inspection.Cancellation;
import dev.giveway.internal.inspection.TableInspector;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.util.Json;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "cancel",
    description = {
      "Request a clustering plan's cancellation.",
      "Once this returns, the plan can never complete. It does not wait for the rollback."
    })
final class CancelCommand extends TableCommand {
  @Parameters(index = "1", paramLabel = "T", description = "The plan's instant time.")
  private InstantTime time;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "Kept with the plan, for `timeline` and `show`.")
  private String reason = "an operator cancelled it";

  @Override
  public int run(Table table, CommandContext context) {
    boolean changed =
        table.timeline().find(time).filter(instant -> !instant.isCancelled()).isPresent();
    CancelRequest request = table.cancel(time, reason);
    State state = table.timeline().find(time).map(TableInstant::state).orElse(State.ABORTED);
    Output output = context.output();
    output.printResult(
        Json.object(
            "time",
            time,
            "state",
            state,
            "changed",
            changed,
            "cancellation",
            Cancellation.of(request)),
        () -> {
          output.printLine(
              changed
                  ? "Cancelled the plan " + time + ". It can never complete."
                  : "Nothing to do: "
                      + time
                      + " was already cancelled "
                      + TextFormatter.formatCancelRequest(request));
          if (state.isPending()) {
            output.printLine(
                new TableInspector(table).isHeartbeatAlive(time)
                    ? "Its executor will roll it back."
                    : "The next `cluster` or `maintain` rolls it back; "
                        + formatCommand("abort", time)
                        + " does so now.");
          }
        });
    return ExitCodes.SUCCESS;
  }
}
