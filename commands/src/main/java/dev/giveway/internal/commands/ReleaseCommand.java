package dev.giveway.internal.commands;

import dev.giveway.internal.util.Json;
import dev.giveway.table.Table;
import picocli.CommandLine.Command;

@Command(
    name = "release",
    description = {
      "Hand a table back to plain Hudi.",
      "Stop its jobs first. Unfinished aborts are finished."
    })
final class ReleaseCommand extends TableCommand {
  @Override
  public int run(Table table, CommandContext context) {
    boolean changed = table.release();
    String location = table.storage().location();
    context
        .output()
        .printResult(
            Json.object("location", location, "changed", changed),
            changed
                ? "Released " + location + ". Giveway now only reads it."
                : "Nothing to do: " + location + " is not adopted.");
    return ExitCodes.SUCCESS;
  }
}
