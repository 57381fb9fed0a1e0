package dev.giveway.maintenance;

import dev.giveway.files.BaseFile;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.TableScenario;
import dev.giveway.table.TextRows;
import dev.giveway.timeline.InstantTime;
import java.util.Map;

/** A table that archives early: it keeps two commits, and starts above three. */
abstract class LifecycleScenario extends TableScenario {
  private int fillers;

  LifecycleScenario() {
    table.configure(
        Map.of("archive.keep", "2", "housekeeping.min-age", "0", "retention", "1commit"));
  }

  Report runMaintenance() {
    return Maintenance.on(table).run();
  }

  /** Commits that change nothing that a test looks at. */
  void commitToOtherPartition(int count) {
    for (int i = 0; i < count; i++) {
      TextRows.insertRows(table, "other" + fillers++ % 2);
    }
  }

  InstantTime clusterFiles(BaseFile... files) {
    InstantTime plan = TextRows.schedulePlan(table, true, files);
    TextRows.executePlan(table, plan).finish();
    return plan;
  }

  boolean exists(BaseFile file) {
    return storage.stat(file.path()).isPresent();
  }

  boolean isActive(InstantTime time) {
    return table.timeline().find(time).isPresent();
  }

  StoragePath createSavepoint(InstantTime commit) {
    StoragePath file = getTimelinePath(commit + ".savepoint.inflight");
    storage.put(file, new byte[0]);
    return file;
  }
}
