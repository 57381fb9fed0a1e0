package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.giveway.testkit.SampleTables;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SampleTablesTest extends CliScenario {
  static List<String> names() {
    return SampleTables.NAMES;
  }

  @ParameterizedTest
  @MethodSource("names")
  void inspectionAgreesWithHudiAndWritesNothing(String name) {
    table = SampleTables.unpackTable(name, dir);
    JsonNode expected = SampleTables.readExpectations(name);
    Map<Path, Integer> before = hashFiles();
    JsonNode timeline = runJson("timeline", table);
    for (String field : List.of("time", "action", "state")) {
      assertThat(getColumn(timeline, field))
          .isEqualTo(getColumn(expected.get("activeInstants"), field));
    }
    assertThat(getColumn(runJson("files", table), "path"))
        .containsExactlyInAnyOrderElementsOf(
            expected.get("liveBaseFiles").valueStream().map(JsonNode::asText).toList());
    if (expected.get("tableVersion").asInt() > 6) {
      assertThat(getColumn(timeline, "completionTime"))
          .isEqualTo(getColumn(expected.get("activeInstants"), "completionTime"));
      timeline = runJson("timeline", table, "--history");
      assertThat(timeline)
          .hasSize(
              expected.get("activeInstants").size() + expected.get("archivedInstantCount").asInt());
    }
    for (JsonNode entry : timeline) {
      String time = entry.get("time").asText();
      assertThat(runJson("show", table, time).size())
          .as("decoded parts of %s", entry)
          .isGreaterThan(entry.size());
      assertThat(runText("show", table, time)).contains(time);
    }
    if (expected.get("tableType").asText().equals("COPY_ON_WRITE")) {
      assertThat(runJson("read", table)).hasSize(expected.get("snapshotRowCount").asInt());
    } else {
      assertRejected("merge-on-read", "read", table);
    }
    assertThat(hashFiles()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a_cow_v9_nomdt", "e_cow_v8_crashed"})
  void anAdoptedTablesPlanIsCancelledAndTheTableIsClustered(String name) {
    table = SampleTables.unpackTable(name, dir);
    String plan = runJson("timeline", table, "--pending").at("/0/time").asText();
    assertThat(getTimelineEntry(plan).get("cancellable").asBoolean(true)).isFalse();
    assertThat(runJson("adopt", table, "--zone", "UTC").get("changed").asBoolean()).isTrue();
    assertThat(runText("adopt", table)).contains("Nothing to do");
    List<JsonNode> rows = runJson("read", table).valueStream().toList();
    rows.stream()
        .filter(row -> row.get("city").asText().equals("ams"))
        .forEach(row -> ((ObjectNode) row).put("ts", Long.MAX_VALUE));
    Path update =
        writeFile(
            "update.jsonl",
            rows.stream()
                .filter(row -> row.get("city").asText().equals("ams"))
                .map(JsonNode::toString)
                .collect(Collectors.joining("\n")));
    assertThat(runJson("ingest", table, update).at("/cancelledPlans/0").asText()).isEqualTo(plan);
    assertThat(getColumn(runJson("cluster", table, "--sort", "id").get("plans"), "state"))
        .containsOnly("COMPLETED");
    assertThat(getState(plan)).isEqualTo("ABORTED");
    assertThat(listDataFiles(plan)).isEmpty();
    assertThat(getColumn(runJson("files", table), "partition")).doesNotHaveDuplicates();
    assertThat(runJson("release", table).get("changed").asBoolean()).isTrue();
    assertThat(runJson("read", table)).containsExactlyInAnyOrderElementsOf(rows);
  }
}
