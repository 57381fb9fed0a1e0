package dev.giveway.internal.commands;

import dev.giveway.internal.util.Json;
import dev.giveway.table.CommitStatus;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "commit-status",
    description = {
      "Report whether a write or a plan committed, archived or not.",
      "Exits with 0 if it did, 3 if it did not and never will, and 4 if it is pending."
    })
final class CommitStatusCommand extends TableCommand {
  @Parameters(index = "1", paramLabel = "T", description = "The instant time.")
  private InstantTime time;

  @Override
  public int run(Table table, CommandContext context) {
    CommitStatus status = table.getCommitStatus(time);
    context
        .output()
        .printResult(
            Json.object("time", time, "status", status), status + ": " + describeStatus(status));
    return switch (status) {
      case COMMITTED -> ExitCodes.SUCCESS;
      case NOT_COMMITTED -> ExitCodes.CONFLICT;
      case PENDING -> ExitCodes.UNKNOWN;
    };
  }

  private String describeStatus(CommitStatus status) {
    return switch (status) {
      case COMMITTED -> time + " completed. Do not repeat it.";
      case NOT_COMMITTED -> time + " was rolled back. It is safe to repeat.";
      case PENDING ->
          time
              + " has not ended. If its process has stopped, "
              + formatCommand("maintain")
              + " ends it once its heartbeat has expired. Then ask again.";
    };
  }
}
