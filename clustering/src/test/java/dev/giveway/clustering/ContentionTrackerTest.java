package dev.giveway.clustering;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.Timeline;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContentionTrackerTest {
  @Test
  void commitArchivedDuringPlanningIsSkipped(@TempDir Path dir) {
    try (Table table = Trips.create(dir);
        Table planner = Table.open(dir.toString())) {
      Trips.insertFiles(table, "ams", 3);
      ClusteringPlan plan = Clustering.on(table).newPlan().schedule().orElseThrow();
      InstantTime write = Trips.upsertTrip(table, "ams0", 9).time().orElseThrow();
      Trips.upsertTrip(table, "ams1", 9);
      Timeline listed = planner.timeline();

      table.storage().delete(listed.find(write).orElseThrow().latestFile().path());

      ContentionTracker heat = new ContentionTracker(planner, listed, true);
      assertThat(plan.fileGroups())
          .filteredOn(group -> heat.findBackoffReason(group).isPresent())
          .hasSize(1);
    }
  }
}
