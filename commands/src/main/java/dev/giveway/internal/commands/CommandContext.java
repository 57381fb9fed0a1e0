package dev.giveway.internal.commands;

import dev.giveway.Environment;
import dev.giveway.internal.commands.output.Console;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.storage.Storage;
import dev.giveway.table.Table;
import java.time.Duration;
import java.util.function.ToIntFunction;

/** The streams, signals and engine of a running command. */
public record CommandContext(
    Output output, Console console, SignalHandler signals, ExecutionEngine engine) {
  /** Opens the table at {@code location} and runs {@code work}. A signal interrupts its waits. */
  public int runOnTable(String location, ToIntFunction<Table> work) {
    try (Storage storage = engine.openStorage(location);
        Table table = Table.builder(storage).environment(signals.createEnvironment()).open()) {
      try {
        return work.applyAsInt(table);
      } finally {
        // Flush first, since closing the table can block on automatic maintenance.
        output.flush();
      }
    }
  }

  /** Runs {@code step} every {@code interval}, until a signal arrives or standard output closes. */
  public void repeatUntilStopped(Duration interval, Runnable step) {
    signals.runInterruptibly(() -> {
      while (output.isOpen() && !signals.isStopRequested()) {
        Environment.system().sleep(interval);
        step.run();
      }
      return true;
    });
  }
}
