package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.giveway.internal.commands.SignalHandler;
import dev.giveway.storage.StorageException;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The commit outcome that exit codes and output report. */
class CommitOutcomeTest extends CliScenario {
  @BeforeEach
  void createTable() {
    createTrips("trips");
    runJson("config", table, "retention=1commit", "archive.keep=1");
  }

  /** The table, on storage where {@code error} follows each {@code operation} after a commit. */
  private String failAfterCommit(String operation, Runnable error) {
    return HookedTables.registerHooks(
        table,
        storage -> {
          AtomicBoolean committed = new AtomicBoolean();
          storage.addAfterHook((called, path) -> {
            if (called.equals("move") && path.name().matches("\\d+_\\d+\\.(replace)?commit")) {
              committed.set(true);
            }
            if (committed.get() && called.equals(operation)) {
              error.run();
            }
          });
        });
  }

  private static void throwOutOfMemory() {
    throw new OutOfMemoryError("Java heap space");
  }

  @Test
  void adviceAfterAnUnknownOutcomeHoldsAfterArchival() {
    String failing =
        failAfterCommit(
            "move",
            () -> {
              throw new StorageException("unreachable", null);
            });
    String advice = run("ingest", failing, writeTrips("sfo", 1, 0, 1)).assertExitCode(4).err();
    String time =
        Pattern.compile("giveway commit-status TABLE (\\d+)")
            .matcher(advice)
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);
    for (int index = 0; index < 3; index++) {
      runJson("ingest", table, writeTrips("rio", 1, index, 1));
    }
    runJson("maintain", table);

    assertThat(getColumn(runJson("timeline", table), "time")).doesNotContain(time);
    assertThat(runJson("commit-status", table, time).get("status").asText()).isEqualTo("COMMITTED");
  }

  @Test
  void eachStatusHasItsOwnExitCode() {
    try (Table opened = Table.open(table.toString())) {
      Write write = opened.beginWrite(Operation.INSERT);
      assertThat(run("commit-status", table, write.instant()).assertExitCode(4).out())
          .startsWith("PENDING");
      write.close();
      assertThat(run("commit-status", table, write.instant()).assertExitCode(3).out())
          .startsWith("NOT_COMMITTED");
    }
    assertRejected("Cannot tell", "commit-status", table, "20200101000000000");
  }

  @Test
  void errorInHousekeepingIsAWarning() {
    runJson("ingest", table, writeTrips("rio", 1, 0, 1));
    String failing = failAfterCommit("sweepTemporaries", CommitOutcomeTest::throwOutOfMemory);

    CommandResult ingest = run("ingest", failing, writeTrips("sfo", 1, 0, 1)).assertExitCode(0);

    assertThat(ingest.out()).startsWith("Committed");
    assertThat(ingest.err()).contains("Housekeeping failed", "OutOfMemoryError");
  }

  @Test
  void lostOutputDoesNotFailACommit() {
    OutputStream full =
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            throw new IOException("No space left on device");
          }
        };

    run(new SignalHandler(_ -> {}), full, "cluster", table).assertExitCode(0);
    run(new SignalHandler(_ -> {}), full, "ingest", table, writeTrips("sfo", 1, 0, 1))
        .assertExitCode(0);
    run(new SignalHandler(_ -> {}), full, "drop-partition", table, "ams").assertExitCode(0);

    assertThat(runJson("read", table)).hasSize(1);
  }

  @Test
  void errorInTheReportDoesNotFailACompletedPlan() {
    String plan = schedulePlan();
    String failing = failAfterCommit("names", CommitOutcomeTest::throwOutOfMemory);

    assertThat(run("cluster", failing, "--plan", plan).assertExitCode(0).err())
        .contains("The commit stands");
    assertThat(getState(plan)).isEqualTo("COMPLETED");
  }

  @Test
  void errorAfterAPlanLeavesItInTheReport() {
    String failing = failAfterCommit("names", CommitOutcomeTest::throwOutOfMemory);

    JsonNode report = run("cluster", failing, "--json").assertExitCode(1).parseOutput();

    assertThat(getColumn(report.get("plans"), "state")).containsExactly("COMPLETED");
    assertThat(report.at("/failures/0").asText()).contains("stopped early");
  }
}
