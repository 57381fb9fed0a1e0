package dev.giveway.hudi;

import dev.giveway.internal.external.ExternalWriteCoordinator;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import org.jspecify.annotations.Nullable;

/**
 * This thread's SQL statement, from its parsing to its commit. Plans wait for it meanwhile. One
 * that fails expires after {@code heartbeat.timeout}.
 */
record RunningStatement(Table table, InstantTime id) {
  private static final ThreadLocal<@Nullable RunningStatement> CURRENT = new ThreadLocal<>();

  static void register(Table table) {
    unregister();
    CURRENT.set(
        new RunningStatement(table, ExternalWriteCoordinator.on(table).registerStatement()));
  }

  static void unregister() {
    RunningStatement statement = CURRENT.get();
    if (statement != null) {
      CURRENT.remove();
      statement.table.store().getWriterRegistry().unregisterStatement(statement.id);
    }
  }
}
