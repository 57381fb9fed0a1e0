package dev.giveway.cli;

import dev.giveway.internal.Internal;
import dev.giveway.internal.commands.CommandRunner;
import dev.giveway.internal.commands.ExecutionEngine;
import dev.giveway.internal.commands.Subcommand;
import java.util.ArrayList;
import java.util.List;

/** The entry point of the launcher. It adds the demo and the service's commands. */
@Internal
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    System.exit(createRunner().run(List.of(arguments)));
  }

  static CommandRunner createRunner() {
    List<Class<? extends Subcommand>> commands = new ArrayList<>(CommandRunner.TABLE_COMMANDS);
    commands.addFirst(DemoCommand.class);
    commands.addAll(
        List.of(
            JobCommand.class,
            ServeCommand.class,
            UiCommand.class,
            QueueCommand.class,
            EventsCommand.class));
    return new CommandRunner(commands, ExecutionEngine.LOCAL);
  }
}
