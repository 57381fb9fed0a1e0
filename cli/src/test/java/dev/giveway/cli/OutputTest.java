package dev.giveway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.internal.commands.SignalHandler;
import dev.giveway.internal.commands.output.Console;
import dev.giveway.internal.commands.output.ProgressBar;
import dev.giveway.internal.util.Json;
import dev.giveway.testkit.ManualEnvironment;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutputTest extends CliScenario {
  private static final String UNRULY = "a\033[2J\nb\r\u009b\u202e\u007f";
  private static final String OBEYED = "[\033\r\u009b\u202e\u007f]";

  @Test
  void usersTextNeverReachesTheTerminalRaw() {
    createTrips("trips");
    String plan = schedulePlan();
    runJson("cancel", table, plan, "--reason", UNRULY);
    runJson(
        "ingest",
        table,
        writeFile("odd.jsonl", Json.toText(Json.object("id", UNRULY, "ts", 1, "city", "東京"))));
    assertThat(runText("timeline", table)).hasLineCount(4).doesNotContainPattern(OBEYED);
    assertThat(
            runText("show", table, plan)
                + runText("timeline", table, "--json")
                + runText("read", table)
                + runText("read", table, "--json"))
        .doesNotContainPattern(OBEYED)
        .contains("東京");
    assertThat(run("show", table, UNRULY, "--verbose").err()).doesNotContainPattern(OBEYED);
    assertThat(getTimelineEntry(plan).at("/cancellation/reason").asText()).isEqualTo(UNRULY);
    assertThat(getColumn(runJson("read", table), "id")).contains(UNRULY);
  }

  @Test
  void aClosedPipeIsQuietAndAFullDiskIsAFailure() throws IOException {
    createTrips("trips");
    Pipe pipe = Pipe.open();
    pipe.source().close();
    try (OutputStream closed = Channels.newOutputStream(pipe.sink())) {
      assertThat(run(new SignalHandler(_ -> {}), closed, "read", table).assertExitCode(0).err())
          .isEmpty();
    }
    OutputStream full =
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            throw new IOException("No space left on device");
          }
        };
    assertThat(run(new SignalHandler(_ -> {}), full, "read", table).assertExitCode(1).err())
        .contains("No space left");
  }

  @Test
  void rowsLongerThanAnyBufferStayWhole() {
    createTrips("trips");
    String id = "é€".repeat(40_000);
    runJson(
        "ingest",
        table,
        writeFile("long.jsonl", Json.toText(Json.object("id", id, "ts", 1, "city", "ams"))));
    assertThat(getColumn(runJson("read", table), "id")).hasSize(13).contains(id);
  }

  @Test
  void stackTracesNeedVerbose() {
    assertThat(run("files", dir).err()).doesNotContain("at dev.giveway");
    assertThat(run("--verbose", "files", dir).err()).contains("at dev.giveway");
  }

  @Test
  void helpIsOneJsonValueToo() {
    assertThat(runJson("cluster", "--help").get("help").asText()).contains("--hilbert");
    assertThat(runText("help", "ingest")).contains("--max-file-rows");
  }

  @Test
  void theProgressBarIsDelayedAndErased() {
    ManualEnvironment time = new ManualEnvironment();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    for (boolean terminal : List.of(false, true)) {
      ProgressBar.runWithProgress(
          new Console(err, terminal),
          time,
          "Planning",
          bar -> {
            bar.report("Rewriting", 1, 4);
            time.sleep(Duration.ofMillis(300));
            assertThat(err.size()).isZero();
            time.sleep(Duration.ofSeconds(1));
            bar.report("Listing", 1234, 0);
            time.sleep(Duration.ofSeconds(1));
            return true;
          });
    }
    assertThat(err.toString(UTF_8))
        .contains("Rewriting [######---", "25%", "Listing: 1,234")
        .endsWith("\r\033[K");
  }
}
