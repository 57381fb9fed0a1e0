package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.giveway.internal.commands.SignalHandler;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RowsTest extends CliScenario {
  @BeforeEach
  void setUp() {
    createTrips("trips");
  }

  @Test
  void eachOperationReportsItsCountsAndChangesTheRows() {
    JsonNode upsert = runJson("ingest", table, writeTrips("ams", 2, 10, 5));
    assertThat(upsert.toString())
        .contains("\"inserted\":3,\"updated\":2,\"deleted\":0,\"cancelledPlans\":[]");
    assertThat(getState(upsert.get("time").asText())).isEqualTo("COMPLETED");
    assertThat(
            runJson("ingest", table, writeTrips("ams", 3, 0, 4), "--op", "delete")
                .get("deleted")
                .asInt())
        .isEqualTo(4);
    assertThat(runText("ingest", table, writeTrips("sfo", 1, 0, 2), "--op", "INSERT"))
        .contains("2 inserted");
    assertThat(runJson("read", table)).hasSize(13);
    runJson("ingest", table, writeTrips("ams", 4, 50, 1), "--op", "overwrite");
    assertThat(runJson("drop-partition", table, "sfo/").get("deleted").asInt()).isEqualTo(2);
    assertThat(runText("read", table))
        .isEqualTo("{\"id\":\"k50\",\"ts\":4,\"fare\":0.5,\"city\":\"ams\"}\n");
    assertThat(runJson("read", table, "--as-of", upsert.get("time").asText())).hasSize(15);
  }

  @Test
  void anEmptyWriteReportsTheReasonAndCommitsNothing() {
    assertThat(runJson("ingest", table, writeFile("none.jsonl", "\n")).get("time").isNull())
        .isTrue();
    assertThat(runText("drop-partition", table, "nyc")).contains("Nothing to do", "nyc");
    assertThat(runJson("timeline", table)).hasSize(1);
  }

  @Test
  void aSchemaAddsAColumn() {
    Path row = writeFile("tip.jsonl", "{\"id\":\"k0\",\"ts\":2,\"city\":\"ams\",\"tip\":3}");
    assertRejected("tip", "ingest", table, row);
    runJson(
        "ingest",
        table,
        row,
        "--schema",
        writeSchema(FIELDS + ",{\"name\":\"tip\",\"type\":[\"null\",\"int\"],\"default\":null}"));
    assertThat(getColumn(runJson("read", table), "tip"))
        .containsOnlyOnce("3")
        .containsOnly("3", "null");
  }

  @Test
  void aTableWithoutAKeyAppendsAndTakesItsSchemaFromParquet() {
    Path log = dir.resolve("log");
    runJson("create", log);
    assertThat(runJson("read", log)).isEmpty();
    assertThat(runJson("timeline", log)).isEmpty();
    JsonNode file = runJson("files", table).get(0);
    Path parquet = table.resolve(file.get("path").asText());
    assertThat(file.get("bytes").asLong()).isEqualTo(parquet.toFile().length());
    assertThat(file.get("path").asText())
        .startsWith(file.get("partition").asText() + "/" + file.get("fileId").asText());
    runJson("ingest", log, parquet, parquet);
    assertThat(runJson("read", log)).hasSize(8);
  }

  @Test
  void aReadThatFailsMidwayEndsItsArrayWithTheError() {
    writeBytes(table.resolve(runJson("files", table).at("/2/path").asText()), new byte[20]);
    CommandResult read = run("read", table, "--json");
    assertThat(read.exitCode()).isNotZero();
    assertThat(read.parseOutput()).hasSize(9);
    assertThat(read.parseOutput().at("/8/error/message").asText()).contains(".parquet");
  }

  @Test
  void aStoppedIngestLeavesNothingBehind() {
    SignalHandler stop = new SignalHandler(_ -> {});
    JsonNode before = runJson("read", table);
    String hooked =
        HookedTables.registerHooks(
            table, storage -> storage.onceAfter("create", ".parquet", () -> stop.requestStop(2)));
    assertThat(
            run(stop, new ByteArrayOutputStream(), "ingest", hooked, writeTrips("ams", 2, 0, 12))
                .assertExitCode(130)
                .err())
        .contains("Ctrl-C");
    assertThat(getColumn(runJson("timeline", table), "action"))
        .containsExactly("commit", "rollback");
    assertThat(listDataFiles("")).hasSize(3);
    assertThat(runJson("read", table)).isEqualTo(before);
  }

  @Test
  void aCommitOfUnknownOutcomeExitsWith4() {
    // A new process repeats the last journal entry's moves, so the earlier commit must pass.
    String earlier = runJson("timeline", table).at("/0/time").asText();
    String hooked =
        HookedTables.registerHooks(
            table,
            storage ->
                storage.addBeforeHook((operation, path) -> {
                  if (operation.equals("move")
                      && path.name().endsWith(".commit")
                      && !path.name().startsWith(earlier)) {
                    throw new IllegalStateException("the disk went away");
                  }
                }));
    assertThat(
            run("ingest", hooked, writeTrips("ams", 2, 0, 1), "--json")
                .assertExitCode(4)
                .parseOutput()
                .at("/error/code")
                .asText())
        .isEqualTo("UNKNOWN");
  }

  @Test
  void aLibraryWarningIsOnePlainLine() {
    writeBytes(table.resolve(runJson("files", table).at("/0/path").asText()), new byte[20]);
    assertThat(run("drop-partition", table, "ams").assertExitCode(0).err())
        .startsWith("warning: The rows of the corrupt file")
        .hasLineCount(1);
  }
}
