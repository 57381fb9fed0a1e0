package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MaintainTest extends CliScenario {
  @Test
  void aDryRunListsExactlyWhatTheRealRunThenDeletes() {
    createTrips("trips");
    runJson(
        "config",
        table,
        "retention=1commit",
        "housekeeping.min-age=0",
        "archive.keep=1",
        "housekeeping=off");
    for (int ts = 2; ts < 6; ts++) {
      runJson("ingest", table, writeTrips("ams", ts, 0, 1));
    }
    JsonNode rows = runJson("read", table);
    String oldest = runJson("timeline", table).at("/0/time").asText();
    Map<Path, Integer> before = hashFiles();
    List<String> listed =
        runText("maintain", table, "--dry-run")
            .lines()
            .filter(line -> line.startsWith("  "))
            .map(String::strip)
            .toList();
    assertThat(hashFiles()).isEqualTo(before);

    assertThat(runJson("maintain", table).get("archived")).isNotEmpty();
    before.keySet().removeAll(hashFiles().keySet());
    assertThat(before.keySet())
        .filteredOn(path -> path.toString().endsWith(".parquet"))
        .map(path -> table.relativize(path).toString())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(listed);
    assertThat(runJson("read", table)).isEqualTo(rows);
    assertThat(runText("maintain", table)).startsWith("Nothing to do");
    assertRejected("no commit at or before", "read", table, "--as-of", oldest);
  }

  @Test
  void readingACleanedPastIsRejectedAndNotAConflict() {
    createTrips("trips");
    String oldest = runJson("timeline", table).at("/0/time").asText();
    runJson("config", table, "retention=1commit", "housekeeping.min-age=0");
    runJson("ingest", table, writeTrips("ams", 2, 0, 1));
    runJson("ingest", table, writeTrips("ams", 3, 0, 1));
    runJson("maintain", table);
    assertRejected("past its retention", "read", table, "--as-of", oldest);
  }

  @Test
  void aPendingInstantThatBlocksArchivalIsNamed() {
    createTrips("trips");
    runJson(
        "config",
        table,
        "retention=1commit",
        "housekeeping.min-age=0",
        "archive.keep=1",
        "housekeeping=off",
        "abort.grace=0");
    String plan = schedulePlan();
    for (int i = 0; i < 4; i++) {
      runJson("ingest", table, writeTrips("sfo", 1, i, 1));
    }
    assertThat(runText("maintain", table))
        .contains("Archival stops because the clustering " + plan + " is pending");
    runJson("config", table, "plan.expiry=0");
    assertThat(runText("maintain", table)).contains("Aborted clustering " + plan, "Archived ");
    assertThat(getColumn(runJson("timeline", table), "time")).doesNotContain(plan);
  }
}
