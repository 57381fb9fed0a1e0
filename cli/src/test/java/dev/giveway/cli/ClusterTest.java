package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.giveway.Environment;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringAttempt;
import dev.giveway.internal.commands.SignalHandler;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterTest extends CliScenario {
  @BeforeEach
  void setUp() {
    createTrips("trips");
  }

  @Test
  void textOutputDistinguishesDryRunScheduledRunAndNothingEligible() {
    Map<Path, Integer> before = hashFiles();
    JsonNode dry = runJson("cluster", table, "--dry-run");
    assertThat(dry.get("plans")).isEmpty();
    assertThat(dry.at("/proposed/0/files")).hasSize(3);
    assertThat(runText("cluster", table, "--dry-run")).contains("Would rewrite 3 files");
    assertThat(hashFiles()).isEqualTo(before);
    assertThat(runText("cluster", table, "--schedule-only"))
        .contains("Scheduled", "Nothing has been rewritten");
    assertThat(runText("cluster", table)).contains("3 files in ams became 1", "1 completed");
    assertThat(runText("cluster", table)).contains("Nothing is eligible", "no other small file");
    JsonNode nothing =
        runJson("cluster", table, "--schedule-only", "--partition", "ams", "--partition", "typo");
    assertThat(nothing.get("plans")).isEmpty();
    assertThat(nothing.get("elapsedMillis").isIntegralNumber()).isTrue();
    assertThat(getColumn(nothing.get("skipped"), "partition"))
        .containsExactlyInAnyOrder("ams", "typo");
  }

  @ParameterizedTest
  @CsvSource({"--sort,LINEAR", "--zorder,ZORDER", "--hilbert,HILBERT"})
  void aPlanKeepsItsOptions(String option, String order) {
    String time =
        schedulePlan(option, "fare, id", "--target-size", "1.5mb", "--max-plan-size", "1GB");
    assertThat(getColumn(runJson("cluster", table, "--plan", time).get("plans"), "state"))
        .containsExactly("COMPLETED");
    JsonNode shown = runJson("show", table, time);
    assertThat(shown.at("/plan/order").asText()).isEqualTo(order);
    assertThat(shown.at("/plan/sortColumns").toString()).isEqualTo("[\"fare\",\"id\"]");
    assertThat(shown.at("/plan/targetFileBytes").asLong()).isEqualTo(1536 * 1024);
    assertThat(shown.at("/commit/replaced")).hasSize(3);
    assertThat(runText("cluster", table, "--plan", time)).contains("already completed");
  }

  @Test
  void sortingOrdersTheRows() {
    runJson("cluster", table, "--sort", "fare");
    assertThat(getColumn(runJson("read", table), "fare")).hasSize(12).isSorted();
  }

  @Test
  void anUpsertCancelsAWaitingPlan() {
    String plan = schedulePlan();
    JsonNode upsert = runJson("ingest", table, writeTrips("ams", 2, 0, 1));
    assertThat(upsert.at("/cancelledPlans/0").asText()).isEqualTo(plan);
    JsonNode cancelled = getTimelineEntry(plan);
    assertThat(cancelled.get("action").asText()).isEqualTo("clustering");
    assertThat(cancelled.get("cancelRequested").asBoolean()).isTrue();
    assertThat(cancelled.at("/cancellation/requestedBy")).isEqualTo(upsert.get("time"));
    assertThat(runJson("show", table, plan).at("/plan/groups/0/inputs")).hasSize(3);
    for (int i = 0; i < 2; i++) {
      assertThat(
              run("cluster", table, "--plan", plan, "--json")
                  .assertExitCode(3)
                  .parseOutput()
                  .at("/plans/0/state")
                  .asText())
          .isEqualTo("ABORTED");
    }
    assertThat(getTimelineEntry(plan).get("cancelRequested").asBoolean()).isFalse();
    assertThat(runText("timeline", table)).contains("cancelled by " + upsert.get("time").asText());
  }

  @Test
  void aRunWhosePlanIsCancelledExitsWith3() {
    Path update = writeTrips("ams", 2, 0, 1);
    String hooked =
        HookedTables.registerHooks(
            table,
            storage ->
                storage.onceAfter("create", ".parquet", () -> runJson("ingest", table, update)));
    assertThat(
            run("cluster", hooked, "--json")
                .assertExitCode(3)
                .parseOutput()
                .at("/plans/0/state")
                .asText())
        .isEqualTo("ABORTED");
    assertThat(getColumn(runJson("read", table), "ts")).hasSize(12).containsOnlyOnce("2");
  }

  @Test
  void aPlanThatAnotherExecutorRunsExitsWith3() {
    String plan = schedulePlan();
    try (Table other = Table.open(table.toString());
        ClusteringAttempt running =
            Clustering.on(other).begin(Clustering.on(other).plan(InstantTime.of(plan)))) {
      assertThat(run("cluster", table, "--plan", plan).assertExitCode(3).err())
          .contains("already being run");
      assertThat(getTimelineEntry(plan).at("/heartbeat/alive").asBoolean()).isTrue();
      assertThat(getTimelineEntry(plan).get("owner").asText())
          .isEqualTo(Environment.system().owner());
    }
  }

  @Test
  void aPlanThatFailsExitsWith1() throws IOException {
    String plan = schedulePlan();
    Path input = table.resolve(runJson("files", table).at("/0/path").asText());
    writeBytes(input, new byte[(int) Files.size(input)]);
    JsonNode result = run("cluster", table, "--json").assertExitCode(1).parseOutput();
    assertThat(result.at("/failures/0").asText()).contains(input.getFileName().toString());
    assertThat(getState(plan)).isEqualTo("ABORTED");
  }

  @Test
  void aPlanThatCannotBeCancelledFailsWritersUntilItIsAborted() {
    String plan = schedulePlan("--no-cancel");
    assertThat(getTimelineEntry(plan).get("cancellable").asBoolean(true)).isFalse();
    assertThat(run("ingest", table, writeTrips("ams", 2, 0, 1)).assertExitCode(3).err())
        .contains(plan);
    assertThat(run("cancel", table, plan).assertExitCode(2).err()).contains("giveway abort");
    assertThat(runJson("abort", table, plan).get("changed").asBoolean()).isTrue();
    assertThat(runText("abort", table, plan)).contains("already aborted");
    runJson("ingest", table, writeTrips("ams", 2, 0, 1));
  }

  @Test
  void insistAfterMakesThePlanOfAStarvedPartitionNonCancellable() {
    for (int ts = 2; ts < 4; ts++) {
      String plan = schedulePlan("--insist-after", 2);
      assertThat(
              runJson("ingest", table, writeTrips("ams", ts, 0, 1))
                  .at("/cancelledPlans/0")
                  .asText())
          .isEqualTo(plan);
    }
    String plan = schedulePlan("--insist-after", 2);
    assertThat(run("ingest", table, writeTrips("ams", 4, 0, 1)).assertExitCode(3).err())
        .contains(plan);
    runJson("cluster", table, "--plan", plan);
    assertThat(runJson("files", table)).hasSize(1);
    assertRejected("insistAfter must be >= 1", "cluster", table, "--insist-after", 0);
    assertRejected("not a whole number", "cluster", table, "--insist-after", "two");
  }

  @Test
  void schedulingFirstEndsCancelledPlans() {
    String plan = schedulePlan();
    assertThat(runJson("cancel", table, plan, "--reason", "wrong order").get("state").asText())
        .isEqualTo("REQUESTED");
    assertThat(runText("cancel", table, plan)).contains("already cancelled", "wrong order");
    JsonNode again = runJson("cluster", table, "--schedule-only");
    assertThat(getColumn(again.get("recovered"), "time")).containsExactly(plan);
    assertThat(getColumn(again.get("plans"), "state")).containsExactly("REQUESTED");
  }

  @Test
  void aStoppedRunAbortsItsPlan() {
    SignalHandler stop = new SignalHandler(_ -> {});
    String plan = schedulePlan();
    String hooked =
        HookedTables.registerHooks(
            table, storage -> storage.onceAfter("create", ".parquet", () -> stop.requestStop(15)));
    run(stop, new ByteArrayOutputStream(), "cluster", hooked).assertExitCode(143);
    assertThat(getState(plan)).isEqualTo("ABORTED");
    assertThat(listDataFiles(plan)).isEmpty();
  }
}
