package dev.giveway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.giveway.files.BaseFile;
import dev.giveway.internal.commands.SignalHandler;
import dev.giveway.internal.commands.output.Console;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InspectionTest extends CliScenario {
  @BeforeEach
  void setUp() {
    createTrips("trips");
  }

  private List<String> listInstantTimes(Object... options) {
    return getColumn(
        runJson(Stream.concat(Stream.of("timeline", table), Stream.of(options)).toArray()), "time");
  }

  private String ingestTrips(int ts) {
    return runJson("ingest", table, writeTrips("ams", ts, 0, 1)).get("time").asText();
  }

  private void archiveTimeline() {
    runJson(
        "config",
        table,
        "archive.keep=1",
        "retention=1commits",
        "housekeeping.min-age=0",
        "abort.grace=0",
        "housekeeping=off");
    IntStream.range(10, 14).forEach(this::ingestTrips);
    runJson("maintain", table);
  }

  @Test
  void filtersChooseByActionStateAndTime() {
    String first = listInstantTimes().get(0);
    String aborted = schedulePlan();
    String rollback = runJson("abort", table, aborted).at("/abort/rollback").asText();
    String completed = runJson("cluster", table).at("/plans/0/time").asText();

    assertThat(listInstantTimes("--action", "Clustering")).containsExactly(aborted, completed);
    assertThat(listInstantTimes("--action", "replacecommit,commit"))
        .containsExactly(first, completed);
    assertThat(listInstantTimes("--state", "aborted")).containsExactly(aborted);
    assertThat(listInstantTimes("--since", aborted, "--until", rollback))
        .containsExactly(aborted, rollback);
    assertThat(listInstantTimes("--since", getTimelineEntry(rollback).get("requestedAt").asText()))
        .containsExactly(rollback, completed);
    assertThat(listInstantTimes("--since", "1h", "--limit", 2))
        .containsExactly(rollback, completed);
    assertThat(runText("timeline", table, "--until", "1h")).startsWith("No instant matches.");
    archiveTimeline();
    assertThat(listInstantTimes("--action", "clustering")).isEmpty();
    assertThat(listInstantTimes("--action", "clustering", "--history"))
        .containsExactly(aborted, completed);
  }

  @Test
  void badFiltersAreRejected() {
    assertRejected("Did you mean clustering?", "timeline", table, "--action", "cluster");
    assertRejected("--state", "timeline", table, "--state", "done");
    assertRejected("--since yesterday is not", "timeline", table, "--since", "yesterday");
    assertRejected("--since 999999999d is not", "timeline", table, "--since", "999999999d");
    assertRejected("is later than", "timeline", table, "--since", "1h", "--until", "2h");
    assertRejected("--limit", "timeline", table, "--limit", 0);
    assertRejected("not a zone", "timeline", table, "--zone", "Mars");
    assertRejected("Did you mean ams?", "files", table, "--partition", "AMS");
  }

  @Test
  void timesHaveAZoneAndColumnsHaveHudisNames() {
    writeBytes(table.resolve(".hoodie/timeline/20200101230000000.commit.requested"), new byte[0]);
    assertThat(runText("timeline", table))
        .containsPattern("^Instant +Action +State +Requested Time +Inflight Time +Completed Time")
        .contains("2020-01-01T23:00:00Z");
    assertThat(runText("timeline", table, "--zone", "Asia/Kolkata"))
        .contains("2020-01-02T04:30:00+05:30");
    assertThat(listInstantTimes("--until", "2020-01-02 04:30+05:30"))
        .containsExactly("20200101230000000");
    assertThat(runText("show", table, listInstantTimes().get(1)))
        .contains("Total Files Added: 3", "Total Records Written: 12");
  }

  @Test
  void aPlansGroupsNameTheWritesThatOverlapThem() {
    ingestTrips(2);
    String plan = schedulePlan();
    runJson("ingest", table, writeTrips("nyc", 1, 20, 1));
    String writer = ingestTrips(3);
    runJson("abort", table, plan);
    ingestTrips(4);

    JsonNode shown = runJson("show", table, plan);
    assertThat(getColumn(shown.get("overlaps"), "time")).containsExactly(writer);
    assertThat(shown.at("/overlaps/0/fileGroups")).hasSize(1);
    assertThat(shown.at("/plan/groups/0/overlaps/0").asText()).isEqualTo(writer);
    assertThat(getColumn(runJson("show", table, writer).get("overlaps"), "time"))
        .containsExactly(plan);
    assertThat(runText("show", table, plan)).containsPattern("1 +ams +3 .* " + writer);
  }

  @Test
  void sizesAreGivenByPartitionAndForAPlanBeforeAndAfter() {
    runJson("ingest", table, writeTrips("nyc", 1, 20, 1));
    List<Long> sizes =
        getColumn(runJson("files", table, "--partition", "ams/"), "bytes").stream()
            .map(Long::valueOf)
            .sorted()
            .toList();
    JsonNode stats = runJson("files", table, "--stats");
    assertThat(getColumn(stats.get("partitions"), "files")).containsExactly("3", "1");
    assertThat(
            Stream.of("min", "p50", "max").map(name -> stats.at("/partitions/0/" + name).asLong()))
        .containsExactlyElementsOf(sizes);
    assertThat(runText("files", table, "--stats"))
        .containsPattern("Min +10th +50th +avg +95th +Max +NumFiles +StdDev");

    String plan = runJson("cluster", table).at("/plans/0/time").asText();
    JsonNode before = runJson("show", table, plan).at("/plan/before");
    assertThat(before.get("bytes")).isEqualTo(stats.at("/partitions/0/bytes"));
    stats.get("partitions").forEach(row -> assertThat(row.get("histogram")).isNotEmpty());
    listDataFiles(listInstantTimes().get(0))
        .forEach(file -> assertThat(file.toFile().delete()).isTrue());
    assertThat(runJson("show", table, plan).at("/plan/before")).isEqualTo(before);
    assertThat(runJson("show", table, plan).at("/plan/after/files").asInt()).isEqualTo(1);
  }

  @Test
  void aRolledBackWriteStillReportsItsConflict() {
    String loser;
    String winner;
    try (Table opened = Table.open(table.toString());
        Write write = opened.beginWrite(Operation.UPSERT)) {
      loser = write.instant().value();
      winner = ingestTrips(2);
      assertThatThrownBy(
              () -> write.declare(write.snapshot().files().stream().map(BaseFile::group).toList()))
          .isInstanceOf(ConflictException.class);
      write.abandon();
    }
    assertThat(listInstantTimes()).doesNotContain(loser);
    assertThat(runText("timeline", table)).contains("of " + loser, "lost a conflict to " + winner);
    assertThat(runText("show", table, loser))
        .contains("Lost To: " + winner, "changed file group ams/");
    archiveTimeline();
    JsonNode shown = runJson("show", table, loser);
    assertThat(shown.get("archived").asBoolean()).isTrue();
    assertThat(shown.at("/conflict/rival").asText()).isEqualTo(winner);
  }

  @Test
  void colorAddsOnlyAnsiCodes() {
    runJson("abort", table, schedulePlan(), "--reason", "\033[2J");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Main.createRunner()
        .run(
            List.of("timeline", table.toString()),
            out,
            new Console(new ByteArrayOutputStream(), true, true),
            new SignalHandler(_ -> {}));
    assertThat(out.toString(UTF_8)).contains("\033[31mABORTED\033[0m");
    assertThat(out.toString(UTF_8).replaceAll("\033\\[\\d+m", ""))
        .isEqualTo(runText("timeline", table))
        .doesNotContain("\033");
  }
}
