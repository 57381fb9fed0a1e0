package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.storage.StorageException;
import dev.giveway.testkit.SampleTables;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadInputTest extends CliScenario {
  private static final String UNKNOWN = "20200101000000000";

  @BeforeEach
  void setUp() {
    createTrips("trips");
  }

  private List<Object[]> listMutatingCommands(Path target) {
    Path rows = writeTrips("ams", 9, 0, 1);
    return List.of(
        new Object[] {"ingest", target, rows},
        new Object[] {"drop-partition", target, "ams"},
        new Object[] {"cluster", target},
        new Object[] {"cluster", target, "--schedule-only"},
        new Object[] {"cluster", target, "--plan", UNKNOWN},
        new Object[] {"cancel", target, UNKNOWN},
        new Object[] {"abort", target, UNKNOWN},
        new Object[] {"maintain", target},
        new Object[] {"config", target, "lock.lease=2s"});
  }

  private void assertAllCommandsRejected(String cause, Path target) {
    listMutatingCommands(target).forEach(command -> assertRejected(cause, command));
    Stream.of("adopt", "release", "read", "timeline", "files", "config")
        .forEach(command -> assertRejected(cause, command, target));
  }

  @Test
  void notATable() {
    assertAllCommandsRejected("is not a Hudi table", dir.resolve("absent"));
    assertRejected("is not a Hudi table", "timeline", dir);
    assertRejected("is not a Hudi table", "timeline", writeFile("plain.txt", "text"));
  }

  @Test
  void notAdopted() {
    runJson("release", table);
    listMutatingCommands(table).forEach(command -> assertRejected("giveway adopt", command));
  }

  @Test
  void aTableThatIsOnlyInspected() {
    Path sample = SampleTables.unpackTable("c_cow_v6", dir);
    assertRejected("version 6", "adopt", sample);
    listMutatingCommands(sample).forEach(command -> assertRejected("version 6", command));
  }

  @ParameterizedTest
  @CsvSource({"hoodie.properties,hoodie.table.version", "giveway/table.properties,format.version"})
  void aNewerVersion(String file, String key) throws IOException {
    Path properties = table.resolve(".hoodie").resolve(file);
    Files.writeString(
        properties, Files.readString(properties).replaceFirst(key + "=\\d+", key + "=77"));
    assertAllCommandsRejected("version 77", table);
  }

  @Test
  void anUnknownInstant() {
    runJson("cancel", table, schedulePlan());
    Stream.of("show", "cancel", "abort")
        .forEach(command -> assertRejected(UNKNOWN, command, table, UNKNOWN));
    assertRejected(UNKNOWN, "cluster", table, "--plan", UNKNOWN);
    assertRejected(UNKNOWN, "read", table, "--as-of", UNKNOWN);
    assertRejected("not a date", "read", table, "--as-of", "3");
    assertRejected("'yesterday' is not an instant time", "show", table, "yesterday");
  }

  @Test
  void anUnknownColumn() {
    runJson("cancel", table, schedulePlan());
    assertRejected("nope", "cluster", table, "--sort", "nope");
    assertRejected("nope", "cluster", table, "--zorder", "id,nope", "--schedule-only");
    assertRejected(
        "nope", "create", dir.resolve("new"), "--key", "nope", "--schema", writeSchema(FIELDS));
  }

  @Test
  void badRows() {
    String good = "{\"id\":\"a\",\"ts\":1,\"city\":\"ams\"}\n";
    assertRejected(
        "bad.jsonl, line 2",
        "ingest",
        table,
        writeFile("bad.jsonl", good + good.replace("1", "\"soon\"")));
    assertRejected(
        "key", "ingest", table, writeFile("null.jsonl", good + good.replace("\"a\"", "null")));
    assertRejected(
        "'../out' cannot be a partition",
        "ingest",
        table,
        writeFile("out.jsonl", good.replace("ams", "../out")));
    assertRejected("'../out' cannot be a partition", "drop-partition", table, "../out");
    assertRejected("absent.jsonl", "ingest", table, dir.resolve("absent.jsonl"));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 200})
  void anEmptyOrTruncatedTimelineFile(int length) throws IOException {
    Path commit = findTimelineFile(".*\\.commit");
    writeBytes(commit, Arrays.copyOf(Files.readAllBytes(commit), length));
    String name = commit.getFileName().toString();
    Stream.of("read", "cluster", "maintain")
        .forEach(command -> assertRejected(name, command, table));
    assertRejected(name, "ingest", table, writeTrips("ams", 2, 0, 1));
  }

  @Test
  void usageErrors() {
    assertRejected("Did you mean timeline?", "timelien", table);
    assertRejected("TABLE", "timeline");
    assertRejected("FILE", "ingest", table);
    assertRejected("--frobnicate", "files", table, "--frobnicate");
    assertRejected("merge", "ingest", table, "rows.jsonl", "--op", "merge");
    assertRejected("is not a size", "cluster", table, "--target-size", "big");
    assertRejected("between 1KB and 1TB", "cluster", table, "--target-size", "999999999999TB");
    assertRejected("mutually exclusive", "cluster", table, "--sort", "id", "--zorder", "ts,fare");
    assertRejected("mutually exclusive", "cluster", table, "--dry-run", "--schedule-only");
    assertRejected("mutually exclusive", "cluster", table, "--plan", UNKNOWN, "--sort", "id");
    assertRejected("has an empty column name", "cluster", table, "--sort", "");
    assertRejected("not a duration", "config", table, "abort.grace=1s", "lock.lease=soon");
    assertRejected("has no value", "config", table, "lock.lease");
    assertRejected("not a zone", "adopt", table, "--zone", "Mars");
    assertRejected("already a table", "create", table);
    assertRejected("not empty", "demo", dir);
    assertThat(run().assertExitCode(2).err()).contains("Commands:");
  }

  @Test
  void aNewTableRequiresItsOwnDirectory() {
    Path plain = writeFile("plain.txt", "text");
    for (String command : List.of("create", "demo")) {
      assertRejected("is inside the table " + table, command, table.resolve("ams/inner"));
      assertRejected(plain + " is a file", command, plain);
      assertRejected(plain + " is a file", command, "file://" + plain.resolve("below"));
    }
  }

  @Test
  void aFileIsNamedByALocalPath() {
    assertRejected("is a URI", "ingest", table, "s3://lake/rows.jsonl");
    assertRejected("name is empty", "ingest", table, "");
    assertRejected("name is empty", "create", dir.resolve("new"), "--schema", "");
  }

  @Test
  void onlyASimilarNameIsSuggested() {
    assertRejected("Choose from: commit,", "timeline", table, "--action", "x");
    assertRejected("Choose from: ams.", "files", table, "--partition", "nope");
    assertRejected("Did you mean create?", "job", "creat", table, "job");
    assertRejected("Choose from: create,", "job", table, "create", "job");
    assertRejected("There is no command 'nope'", "help", "nope");
  }

  @Test
  void aTableThatTheUserMayNotWrite() {
    Path rows = writeTrips("ams", 2, 0, 1);
    Map<Path, Integer> before = hashFiles();
    String denied =
        HookedTables.registerHooks(
            table,
            storage ->
                storage.addBeforeHook((operation, path) -> {
                  if (operation.equals("createIfAbsent") || path.value().contains("staging")) {
                    throw new StorageException(
                        "Could not write it.", new AccessDeniedException("it"));
                  }
                }));
    assertThat(run("ingest", denied, rows).assertExitCode(1).err())
        .contains("as a user who has that permission");
    assertThat(hashFiles()).isEqualTo(before);
  }

  @Test
  void anArgumentThatStartsWithAnAtSignIsText() {
    String reason = "@" + writeFile("words", "expanded");
    assertThat(
            runJson("cancel", table, schedulePlan(), "--reason", reason)
                .at("/cancellation/reason")
                .asText())
        .isEqualTo(reason);
  }
}
