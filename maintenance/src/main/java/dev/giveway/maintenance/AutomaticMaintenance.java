package dev.giveway.maintenance;

import dev.giveway.internal.Internal;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;

/** The housekeeping that a {@link Table} finds on the class path and runs after commits. */
@Internal
public final class AutomaticMaintenance implements Housekeeping {
  @Override
  public void run(Table table) {
    Maintenance.on(table).run();
  }
}
