package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.Rewriter;
import dev.giveway.table.Table;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.timeline.InstantTime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Tests that need real processes: signals, a killed executor, locales and loaded classes. */
@Timeout(300)
class ProcessesTest extends CliScenario {
  private final List<Process> started = new ArrayList<>();

  /** Rewrites the waiting plan of each table, and stalls before finishing any. */
  static final class StalledExecutor {
    public static void main(String[] tables) throws IOException {
      for (String location : tables) {
        Clustering clustering = Clustering.on(Table.open(location));
        clustering.begin(clustering.waiting().get(0)).rewrite(Rewriter.parquet());
      }
      System.out.println("rewritten");
      System.in.read();
    }
  }

  @AfterEach
  void killChildren() {
    started.forEach(Process::destroyForcibly);
  }

  private Process startProcess(Object... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-Dsun.misc.unsafe.memory.access=allow",
                "-Xlog:class+load:file=classes.log",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(dir.toFile())
            .redirectOutput(dir.resolve("out").toFile())
            .redirectError(dir.resolve("err").toFile());
    builder.environment().put("LC_ALL", "C");
    builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    Process process = builder.start();
    started.add(process);
    return process;
  }

  private CommandResult awaitProcess(Process process) throws Exception {
    return new CommandResult(
        process.waitFor(),
        Files.readString(dir.resolve("out")),
        Files.readString(dir.resolve("err")));
  }

  @Test
  void theDemoOutputMatchesItsTimeline() throws Exception {
    CommandResult demo = awaitProcess(startProcess("demo", "my table", "--json")).assertExitCode(0);
    table = dir.resolve("my table");
    String aborted = demo.parseOutput().get("abortedPlan").asText();
    JsonNode shown = runJson("show", table, aborted);
    assertThat(shown.get("state").asText()).isEqualTo("ABORTED");
    assertThat(shown.at("/cancellation/requestedBy"))
        .isEqualTo(demo.parseOutput().get("cancelledBy"));
    assertThat(shown.at("/abort/deletedFiles")).isNotEmpty();
    assertThat(getState(demo.parseOutput().get("completedPlan").asText())).isEqualTo("COMPLETED");
    assertThat(runJson("read", table)).hasSize(demo.parseOutput().get("rows").asInt());
    assertThat(demo.err())
        .containsSubsequence(
            "INFLIGHT", "request ", "commit ", "rollback ", "aborted ", "completed ", "Checked")
        .doesNotContain("warning", "SLF4J");
  }

  @Test
  void oneProcessSchedulesAndAnotherRunsWithEmptyStandardError() throws Exception {
    createTrips("trips");
    String plan =
        awaitProcess(startProcess("cluster", table, "--schedule-only", "--sort", "fare", "--json"))
            .assertExitCode(0)
            .parseOutput()
            .at("/plans/0/time")
            .asText();
    CommandResult executor =
        awaitProcess(startProcess("cluster", table, "--plan", plan, "--json")).assertExitCode(0);
    assertThat(executor.parseOutput().at("/plans/0/state").asText()).isEqualTo("COMPLETED");
    assertThat(executor.err()).isEmpty();
    assertThat(getColumn(runJson("read", table), "fare")).hasSize(12).isSorted();
  }

  @Test
  void theTimelineIsUtf8InAnyLocaleAndLoadsNeitherHadoopNorParquet() throws Exception {
    createTrips("trips");
    runJson("abort", table, schedulePlan(), "--reason", "Zürich");
    assertThat(awaitProcess(startProcess("timeline", table)).assertExitCode(0).out())
        .contains("Zürich");
    assertThat(Files.readString(dir.resolve("classes.log")))
        .contains("inspection.InstantInspector")
        .doesNotContain(" org.apache.hadoop.", " org.apache.parquet.", " io.micrometer.");
  }

  @Test
  void eachOfThreeCommandsEndsAPlanWhoseExecutorWasKilled() {
    Map<String, String> plans = new TreeMap<>();
    for (String command : List.of("abort", "cluster", "maintain")) {
      createTrips(command);
      plans.put(command, schedulePlan());
    }
    try (ChildJvm executor =
        ChildJvm.start(
            StalledExecutor.class,
            plans.keySet().stream()
                .map(name -> dir.resolve(name).toString())
                .toArray(String[]::new))) {
      assertThat(executor.readLine()).isEqualTo("rewritten");
      plans.forEach((name, plan) ->
          assertThat(
                  runJson("ingest", dir.resolve(name), writeTrips("ams", 2, 0, 1))
                      .at("/cancelledPlans/0")
                      .asText())
              .isEqualTo(plan));
      executor.kill();
    }
    plans.forEach((command, plan) -> {
      table = dir.resolve(command);
      runJson("config", table, "heartbeat.timeout=1s");
      waitUntil(() -> !getTimelineEntry(plan).at("/heartbeat/alive").asBoolean());
      assertThat(getTimelineEntry(plan).toString())
          .contains("INFLIGHT", "\"cancelRequested\":true");
      assertThat(listDataFiles(plan)).isNotEmpty();
      runJson(
          command.equals("abort")
              ? new Object[] {command, table, plan}
              : new Object[] {command, table});
      assertThat(getState(plan)).isEqualTo("ABORTED");
      assertThat(listDataFiles(plan)).isEmpty();
      assertThat(getColumn(runJson("read", table), "ts")).hasSize(12).containsOnlyOnce("2");
    });
  }

  @Test
  void sigtermAbortsAPlanThatIsWaitingForAHudiWriter() throws Exception {
    createTrips("trips");
    String plan = schedulePlan();
    String writer = InstantTime.of(plan).next(Instant.now(), ZoneOffset.UTC).value();
    writeBytes(table.resolve(".hoodie/timeline/" + writer + ".commit.requested"), new byte[0]);
    writeBytes(table.resolve(".hoodie/.heartbeat/" + writer), new byte[0]);
    Process executor = startProcess("cluster", table, "--plan", plan);
    waitUntil(() ->
        table.resolve("ams").toFile().list((directory, name) -> name.contains(plan)).length > 0);
    executor.destroy();
    assertThat(awaitProcess(executor).assertExitCode(143).err()).contains("Stopped by SIGTERM");
    assertThat(getState(plan)).isEqualTo("ABORTED");
    assertThat(listDataFiles(plan)).isEmpty();
  }
}
