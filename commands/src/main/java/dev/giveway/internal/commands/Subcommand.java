package dev.giveway.internal.commands;

/** A command whose options and parameters picocli has set. */
public interface Subcommand {
  /** Runs the command, prints the result and returns the exit code. A failure is thrown. */
  int run(CommandContext context);
}
