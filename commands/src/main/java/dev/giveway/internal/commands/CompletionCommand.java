package dev.giveway.internal.commands;

import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.util.Json;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "completion",
    description = "Print the script that completes commands and options in bash and zsh.")
final class CompletionCommand implements Subcommand {
  @ParentCommand private CommandRunner runner;

  @Override
  public int run(CommandContext context) {
    String script = AutoComplete.bash("giveway", runner.createParser(List.of()));
    Output output = context.output();
    output.printResult(
        Json.object("script", script), () -> script.lines().forEach(output::printLine));
    return ExitCodes.SUCCESS;
  }
}
