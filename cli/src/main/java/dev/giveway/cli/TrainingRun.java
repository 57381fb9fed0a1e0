package dev.giveway.cli;

import dev.giveway.internal.commands.ExitCodes;
import dev.giveway.internal.commands.SignalHandler;
import dev.giveway.internal.commands.output.Console;
import dev.giveway.table.Table;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the common commands on a temporary table, to train the launcher's ahead-of-time cache. */
final class TrainingRun {
  private TrainingRun() {}

  /** The argument is an empty directory. */
  static void main(String[] arguments) throws IOException {
    String table = Path.of(arguments[0], "table").toString();
    Path rows = Path.of(arguments[0], "rows.jsonl");
    runCommand("demo", table);
    Files.write(rows, runCommand("read", table));
    runCommand("ingest", table, rows.toString());
    runCommand("cluster", table);
    String time;
    try (Table opened = Table.open(table)) {
      time = opened.timeline().instants().get(1).time().value();
    }
    runCommand("show", table, time);
    for (String command : List.of("maintain", "timeline", "files", "config")) {
      runCommand(command, table);
      runCommand(command, table, "--json");
    }
    runCommand("--help");
  }

  private static byte[] runCommand(String... arguments) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    Console console = new Console(System.err, false);
    if (Main.createRunner().run(List.of(arguments), output, console, new SignalHandler(_ -> {}))
        != ExitCodes.SUCCESS) {
      throw new IllegalStateException(
          "The training command failed: " + String.join(" ", arguments));
    }
    return output.toByteArray();
  }
}
