package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.timeline.InstantTime;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class ConveniencesTest extends CliScenario {
  @Test
  void aDryRunReportsThePlansThatARunWouldAbortAndRun() {
    createTrips("trips");
    String cancelled = schedulePlan();
    runJson("ingest", table, writeTrips("nyc", 1, 0, 4), "--max-file-rows", 2);
    String waiting = schedulePlan();
    assertThat(runText("cancel", table, cancelled)).contains("can never complete");
    Map<Path, Integer> before = hashFiles();
    assertThat(runText("cluster", table, "--dry-run"))
        .contains("Would abort clustering " + cancelled, "Would run the waiting plan " + waiting)
        .doesNotContain("Nothing is eligible");
    assertThat(runText("cluster", table, "--dry-run", "--partition", "sfo"))
        .contains("no live files in sfo")
        .doesNotContain(waiting);
    assertThat(hashFiles()).isEqualTo(before);
  }

  @Test
  void asOfAcceptsIsoDatesAndTimes() {
    createTrips("trips");
    Instant first =
        InstantTime.of(runJson("timeline", table).at("/0/time").asText())
            .moment(ZoneOffset.UTC)
            .orElseThrow();
    runJson("ingest", table, writeTrips("sfo", 1, 0, 1));
    for (String time :
        List.of(
            first.toString(),
            first.toString().replace('T', ' ').replace("Z", ""),
            first.atOffset(ZoneOffset.ofHours(9)).toString())) {
      assertThat(runJson("read", table, "--as-of", time)).hasSize(12);
    }
    assertThat(runJson("read", table, "--as-of", "2999-01-01")).hasSize(13);
    assertRejected("not a date and time", "read", table, "--as-of", "01/02/2027");
  }

  @Test
  void invalidArgumentsGetSpecificMessages() {
    assertRejected("There is no command 'docter'. Did you mean doctor?", "docter");
    assertRejected(
        "'many' is not a whole number", "ingest", dir, "rows.jsonl", "--max-file-rows", "many");
    assertRejected("is a file", "create", writeFile("rows.jsonl", ""));
  }

  @Test
  void hudiPropertiesAreAPropertiesFileOfWhatTheTableGivesItsWriters() throws IOException {
    createTrips("trips");
    Properties printed = new Properties();
    printed.load(new StringReader(runText("config", table, "--hudi-properties")));

    assertThat(printed)
        .hasSize(6)
        .containsEntry("hoodie.write.lock.provider", "dev.giveway.hudi.GivewayLockProvider");
    assertThat(
            runJson("config", table, "--hudi-properties")
                .get("hoodie.clean.failed.writes.policy")
                .asText())
        .isEqualTo("LAZY");
    runJson("release", table);
    assertRejected("not adopted", "config", table, "--hudi-properties");
  }
}
