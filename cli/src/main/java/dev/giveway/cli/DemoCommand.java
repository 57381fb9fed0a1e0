package dev.giveway.cli;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.commands.CommandContext;
import dev.giveway.internal.commands.ExitCodes;
import dev.giveway.internal.commands.LocalPaths;
import dev.giveway.internal.commands.Subcommand;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.text.ShellCommands;
import dev.giveway.internal.util.Json;
import dev.giveway.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "demo",
    description = {
      "Watch clustering give way to a writer, on a new table.",
      "The table is left in DIR, to try the other commands on."
    })
@Internal
final class DemoCommand implements Subcommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "DIR",
      description = "A new or empty directory. Default: a new temporary one.")
  private @Nullable String directory;

  @Override
  public int run(CommandContext context) {
    String location = directory == null ? temporaryDirectory() : directory;
    LocalPaths.requireValidTableLocation(location);
    Output output = context.output();
    try (Table table = Table.create(location, DemoTrips.DEFINITION)) {
      output.printProgress(
          "Created the table " + location + ": trips, keyed by id and partitioned by city.");
      Demo.Result result = new Demo(table, output::printProgress).run();
      output.printResult(
          Json.object(
              "table",
              location,
              "abortedPlan",
              result.abortedPlan(),
              "cancelledBy",
              result.cancelledBy(),
              "completedPlan",
              result.completedPlan(),
              "rows",
              result.rows()),
          () -> {
            output.printLine("");
            output.printLine("The table is still there. Try:");
            Stream.of(
                    ShellCommands.formatGivewayCommand("timeline", location),
                    ShellCommands.formatGivewayCommand("show", location, result.abortedPlan()),
                    ShellCommands.formatGivewayCommand("cluster", location, "--sort", "fare"),
                    ShellCommands.formatGivewayCommand("read", location) + " | head -3")
                .forEach(command -> output.printLine("  " + command));
          });
      output.flush();
    }
    return ExitCodes.SUCCESS;
  }

  private static String temporaryDirectory() {
    try {
      return Files.createTempDirectory("giveway-demo-").toString();
    } catch (IOException e) {
      throw new GivewayException(
          GivewayException.Code.FAILED,
          "Cannot create a temporary directory: " + e + ". Specify one: giveway demo DIR.",
          e);
    }
  }
}
