package dev.giveway.internal.commands;

import dev.giveway.internal.text.ShellCommands;
import dev.giveway.table.Table;
import picocli.CommandLine.Parameters;

/** A command on an existing table. */
public abstract class TableCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "TABLE", description = "The table's path or URI.")
  private String location;

  @Override
  public final int run(CommandContext context) {
    return context.runOnTable(location, table -> run(table, context));
  }

  public abstract int run(Table table, CommandContext context);

  /** The TABLE argument, unmodified. */
  final String location() {
    return location;
  }

  /** Formats a command line on this table in backticks, as a suggestion to the user. */
  final String formatCommand(String command, Object... arguments) {
    return "`" + ShellCommands.formatGivewayCommand(command, location, arguments) + "`";
  }
}
