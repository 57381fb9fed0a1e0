package dev.giveway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.giveway.internal.commands.SignalHandler;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TimelineTest extends CliScenario {
  @BeforeEach
  void setUp() {
    createTrips("trips");
  }

  @Test
  void archivedInstantsAndAbortsStayReadable() {
    String first = runJson("timeline", table).at("/0/time").asText();
    runJson(
        "config",
        table,
        "archive.keep=1",
        "retention=1commits",
        "housekeeping.min-age=0",
        "abort.grace=0",
        "housekeeping=off");
    String plan = schedulePlan();
    String rollback =
        runJson("abort", table, plan, "--reason", "too slow").at("/abort/rollback").asText();
    for (int ts = 2; ts < 7; ts++) {
      runJson("ingest", table, writeTrips("ams", ts, 0, 1));
    }
    List<String> times = getColumn(runJson("timeline", table), "time");
    Map<Path, Integer> before = hashFiles();
    assertThat(runText("maintain", table, "--dry-run")).contains("Would retire", "Would delete");
    assertThat(hashFiles()).isEqualTo(before);
    JsonNode pass = runJson("maintain", table);
    assertThat(getColumn(runJson("timeline", table), "time")).doesNotContain(first, plan, rollback);
    JsonNode all = runJson("timeline", table, "--history");
    assertThat(getColumn(all, "time")).containsAll(times).doesNotHaveDuplicates().isSorted();
    assertThat(all.get(1).toString())
        .contains("clustering", "ABORTED", "\"archived\":true", "too slow");
    assertThat(runJson("show", table, first).at("/commit/inserted").asInt()).isEqualTo(12);
    assertThat(runJson("show", table, plan).at("/plan/groups/0/inputs")).hasSize(3);
    assertThat(runJson("show", table, rollback).at("/rollback/targets/0").asText()).isEqualTo(plan);
    String clean = getColumn(all, "time").get(getColumn(all, "action").indexOf("clean"));
    assertThat(runJson("show", table, clean).at("/clean/deletedFiles"))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(pass.get("cleanedFiles"));

    hashFiles().keySet().stream()
        .filter(path -> path.toString().matches(".*/history/.*parquet"))
        .forEach(path -> writeBytes(path, new byte[20]));
    CommandResult result = run("timeline", table, "--history", "--json").assertExitCode(0);
    assertThat(result.parseOutput().at("/0/damagedHistory").asText()).contains(".parquet");
    assertThat(result.err()).contains(".parquet");
  }

  @Test
  void corruptFilesAreNamedAndTheRestIsListed() throws IOException {
    String plan = schedulePlan();
    runJson("cancel", table, plan);
    Path commit = findTimelineFile(".*\\.commit");
    writeBytes(commit, Arrays.copyOf(Files.readAllBytes(commit), 100));
    Path request =
        hashFiles().keySet().stream()
            .filter(path -> path.toString().endsWith(".cancel"))
            .findFirst()
            .orElseThrow();
    writeBytes(request, "{\"reas".getBytes(UTF_8));
    CommandResult listed = run("timeline", table, "--json").assertExitCode(0);
    assertThat(listed.parseOutput().at("/0/damaged/0").asText())
        .isEqualTo(table.relativize(commit).toString());
    assertThat(listed.parseOutput().at("/1/damaged/0").asText())
        .isEqualTo(table.relativize(request).toString());
    assertThat(listed.err())
        .contains(commit.getFileName().toString(), request.getFileName().toString());
    assertThat(
            run("show", table, listed.parseOutput().at("/0/time").asText()).assertExitCode(2).err())
        .contains("truncated");
  }

  @Test
  void anActionThatGivewayDoesNotKnowIsListedAndDecoded() throws IOException {
    Files.copy(
        findTimelineFile(".*\\.commit"),
        table.resolve(".hoodie/timeline/20200101000000000_20200101000000001.novelty"));
    assertThat(runJson("timeline", table).at("/0/action").asText()).isEqualTo("novelty");
    assertThat(runJson("show", table, "20200101000000000").at("/content/operationType").asText())
        .isEqualTo("UPSERT");
  }

  @Test
  void watchingReportsEachChangeOnceAndEndsAsOneArray() {
    String plan = schedulePlan();
    SignalHandler stop = new SignalHandler(_ -> {});
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    CompletableFuture<CommandResult> watch =
        CompletableFuture.supplyAsync(
            () -> run(stop, out, "timeline", table, "--pending", "--watch", "--json"));
    try {
      waitUntil(() -> out.toString(UTF_8).contains(plan));
      runJson("cancel", table, plan);
      waitUntil(() -> out.toString(UTF_8).contains("\"cancelRequested\":true"));
      runJson("abort", table, plan);
      waitUntil(() -> out.toString(UTF_8).contains("ABORTED"));
    } finally {
      stop.requestStop(2);
    }
    assertThat(
            watch
                .join()
                .assertExitCode(0)
                .parseOutput()
                .valueStream()
                .filter(entry -> entry.get("time").asText().equals(plan))
                .map(entry -> entry.get("state").asText()))
        .containsExactly("REQUESTED", "REQUESTED", "ABORTED");
  }

  @Test
  void theInflightTimeIsThatOfTheFileAndCostsOneListing() throws IOException {
    Files.setLastModifiedTime(
        findTimelineFile(".*inflight"), FileTime.from(Instant.parse("2030-01-02T03:04:05Z")));
    runJson("ingest", table, writeTrips("ams", 2, 0, 1));
    schedulePlan();
    List<String> calls = new CopyOnWriteArrayList<>();
    String hooked =
        HookedTables.registerHooks(
            table,
            storage ->
                storage.addBeforeHook((operation, path) -> calls.add(operation + " " + path)));

    JsonNode listed = runJson("timeline", hooked);

    assertThat(listed.at("/0/inflightAt").asText()).isEqualTo("2030-01-02T03:04:05Z");
    assertThat(listed.at("/2/inflightAt").isNull()).isTrue();
    assertThat(calls)
        .noneMatch(call -> call.endsWith("inflight"))
        .containsOnlyOnce("list .hoodie/timeline");
    assertThat(runText("timeline", table, "--zone", "+01:00"))
        .contains("2030-01-02T04:04:05+01:00");
    assertThat(runText("show", table, listed.at("/0/time").asText()))
        .contains("Inflight Time: 2030-01-02T03:04:05Z");
  }

  @Test
  void settingsAreShownChangedAndRestored() {
    assertThat(runJson("config", table, "Lock.Lease=2s").get("lock.lease").asText())
        .isEqualTo("2s");
    assertThat(runText("config", table)).containsPattern("lock.lease +2s +15s");
    assertThat(
            runJson("config", table, "lock.lease=", "retention=forever").get("lock.lease").asText())
        .isEqualTo("15s");
    assertThat(runText("maintain", table)).contains("Nothing to do", "until a retention is set");
  }
}
