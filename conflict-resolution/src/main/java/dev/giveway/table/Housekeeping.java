package dev.giveway.table;

import java.util.ServiceLoader;

/**
 * Automatic maintenance, which runs concurrently with a table's writers. The maintenance module
 * provides it through {@link ServiceLoader}.
 */
@FunctionalInterface
public interface Housekeeping {
  /** Leaves maintenance to another process. */
  Housekeeping NONE = table -> {};

  /** Makes one pass. It runs on a background thread, one pass at a time for each {@link Table}. */
  void run(Table table);
}
