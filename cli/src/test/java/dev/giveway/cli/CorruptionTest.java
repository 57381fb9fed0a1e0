package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of timeline file: empty, truncated and corrupt. */
@Timeout(120)
class CorruptionTest extends CliScenario {
  private static List<byte[]> createCorruptVariants(byte[] content) {
    byte[] garbled = content.clone();
    Arrays.fill(garbled, content.length * 9 / 10, content.length, (byte) 0xfe);
    return List.of(new byte[0], Arrays.copyOf(content, content.length / 2), garbled);
  }

  @Test
  void listingContinuesAndNamesTheCorruptFileForEveryActionAndState() throws IOException {
    createTrips("trips");
    runJson("config", table, "retention=1commit", "housekeeping.min-age=0");
    runJson("abort", table, schedulePlan());
    runJson("cluster", table, "--sort", "fare");
    runJson("ingest", table, writeTrips("ams", 2, 10, 8), "--max-file-rows", 2);
    runJson("maintain", table);
    String cancelled = schedulePlan();
    runJson("ingest", table, writeTrips("sfo", 1, 0, 4), "--max-file-rows", 2);
    schedulePlan();
    runJson("cancel", table, cancelled);
    List<String> times = getColumn(runJson("timeline", table), "time");
    Set<String> named = new TreeSet<>();

    for (Path file : hashFiles().keySet()) {
      if (!file.getFileName().toString().matches("\\d{17}[._].*") || Files.size(file) == 0) {
        continue;
      }
      byte[] content = Files.readAllBytes(file);
      String name = file.getFileName().toString();
      for (byte[] copy : createCorruptVariants(content)) {
        writeBytes(file, copy);
        CommandResult listing = run("timeline", table, "--json").assertExitCode(0);
        assertThat(getColumn(listing.parseOutput(), "time")).isEqualTo(times);
        if (listing.err().contains(name)) {
          named.add(name.substring(name.indexOf('.') + 1));
        }
        for (CommandResult ran :
            List.of(
                run("show", table, name.substring(0, 17)),
                run("files", table),
                run("cluster", table, "--dry-run"),
                run("maintain", table, "--dry-run"))) {
          assertThat(ran.exitCode()).as("%s: %s", name, ran).isIn(0, 2);
          assertThat(ran.exitCode() == 0 || ran.err().contains(name))
              .as("%s: %s", name, ran)
              .isTrue();
        }
      }
      writeBytes(file, content);
    }
    assertThat(named)
        .contains(
            "commit",
            "replacecommit",
            "clustering.requested",
            "clustering.aborted",
            "rollback",
            "rollback.requested",
            "clean",
            "clean.requested",
            "cancel");
    assertThat(run("timeline", table).err()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 4})
  void aCorruptCommitStopsCleaningArchivalAndClusteringButNotInspection(int position)
      throws IOException {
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
    String plan = schedulePlan();
    JsonNode due = runJson("maintain", table, "--dry-run");
    assertThat(due.get("cleanedFiles")).isNotEmpty();
    assertThat(due.get("archived")).isNotEmpty();
    JsonNode files = runJson("files", table);
    String time = runJson("timeline", table).get(position).get("time").asText();
    Path file = findTimelineFile(time + "_\\d+\\.commit");
    String name = file.getFileName().toString();

    for (byte[] copy : createCorruptVariants(Files.readAllBytes(file))) {
      writeBytes(file, copy);
      assertRejected(name, "maintain", table);
      assertRejected(name, "cluster", table);
      assertRejected(name, "cluster", table, "--schedule-only");
      assertRejected(name, "cluster", table, "--plan", plan);
      assertThat(getTimelineEntry(time).get("damaged").toString()).contains(name);
      assertThat(runText("show", table, plan)).contains("REQUESTED");
      assertThat(runJson("files", table)).isEqualTo(files);
    }
  }
}
