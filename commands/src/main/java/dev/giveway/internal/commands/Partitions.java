package dev.giveway.internal.commands;

import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import java.util.List;

/** Checks the partitions on a command line. */
final class Partitions {
  private Partitions() {}

  static List<String> findEmpty(Table table, List<String> directories) {
    if (directories.isEmpty()) {
      return directories;
    }
    Snapshot snapshot = table.snapshot();
    return directories.stream().filter(directory -> snapshot.files(directory).isEmpty()).toList();
  }
}
