package dev.giveway.records;

import static dev.giveway.records.TestTable.BY_CITY;
import static dev.giveway.records.TestTable.TRIPS;
import static dev.giveway.records.TestTable.createRow;
import static dev.giveway.records.TestTable.createTrips;
import static dev.giveway.records.TestTable.parseSchema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.records.internal.read.BaseFileReader;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Receipt;
import dev.giveway.table.TableDefinition;
import dev.giveway.timeline.InstantTime;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StagingTest {
  private static final StoragePath DIRECTORY = StoragePath.of(".hoodie/giveway/test");
  private static final Receipt FIRST = new Receipt("job", 1);

  @TempDir Path directory;

  /** Each change is an id, ts, city and v; an id that starts with a minus is a deletion. */
  private static List<StagedFile> stageRows(
      TestTable table, Operation operation, String... changes) {
    try (Stager stager = table.writer.stage(operation, TRIPS, DIRECTORY)) {
      for (String change : changes) {
        String[] parts = change.split(" ");
        if (parts[0].startsWith("-")) {
          stager.delete(createRow(TRIPS, parts[0].substring(1), null, parts[1]));
        } else {
          stager.add(createRow(TRIPS, parts[0], Long.valueOf(parts[1]), parts[2], parts[3]));
        }
      }
      return stager.flush();
    }
  }

  private static List<StagedFile> stageRow(
      TestTable table, Operation operation, Schema schema, Object... values) {
    try (Stager stager = table.writer.stage(operation, schema, DIRECTORY)) {
      stager.add(createRow(schema, values));
      return stager.flush();
    }
  }

  private static List<StagedFile> concatFiles(List<StagedFile> first, List<StagedFile> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  @Test
  void copiedFilesNameTheirCommitAndTheirKeysAreFound() {
    TestTable table = new TestTable(directory, BY_CITY);
    List<StagedFile> files =
        concatFiles(
            stageRows(table, Operation.INSERT, "a 1 ams x", "b 1 rio x"),
            stageRows(table, Operation.INSERT, "c 1 ams x", "d 1 ams x"));
    table.environment.advance(Duration.ofDays(30));
    assertThat(table.table.timeline().instants()).isEmpty();

    InstantTime time = table.writer.commit(files, FIRST).time().orElseThrow();

    assertThat(
            table.readColumns(
                "_hoodie_record_key",
                "_hoodie_partition_path",
                "_hoodie_commit_time",
                "_hoodie_commit_seqno"))
        .containsExactly(
            "a ams " + time + " " + time + "_0_0",
            "b rio " + time + " " + time + "_1_0",
            "c ams " + time + " " + time + "_2_0",
            "d ams " + time + " " + time + "_2_1");
    assertThat(table.readColumns("_hoodie_file_name"))
        .hasSameElementsAs(
            table.table.snapshot().files().stream().map(file -> file.path().name()).toList());
    assertThat(table.writer.upsert(createTrips("d 2 ams y")).updated()).isEqualTo(1);
  }

  @Test
  void rowsWithoutAKeyGetDistinctOnes() {
    TestTable table = new TestTable(directory, TableDefinition.appendOnly());
    table.writer.commit(
        concatFiles(
            stageRows(table, Operation.INSERT, "a 1 ams x"),
            stageRows(table, Operation.INSERT, "a 1 ams x")),
        FIRST);

    assertThat(table.readColumns("_hoodie_record_key")).hasSize(2).doesNotHaveDuplicates();
  }

  @Test
  void changesEndTheSameWhereverCommitsFall() {
    for (int seed = 0; seed < 15; seed++) {
      Random random = new Random(seed);
      TestTable table = new TestTable(directory, BY_CITY);
      Map<String, String> expected = new TreeMap<>();
      for (int commit = 1; commit <= 4; commit++) {
        String[] changes = new String[1 + random.nextInt(10)];
        for (int i = 0; i < changes.length; i++) {
          String key = "k" + random.nextInt(3);
          if (random.nextInt(3) == 0) {
            changes[i] = "-" + key + " ams";
            expected.remove(key);
          } else {
            changes[i] = key + " " + random.nextInt(10) + " ams v" + commit + i;
            expected.merge(key, changes[i], (a, b) -> b.charAt(3) >= a.charAt(3) ? b : a);
          }
        }
        table.writer.commit(
            stageRows(table, Operation.UPSERT, changes), new Receipt("job", commit));
        assertThat(table.readTrips())
            .as("seed %d", seed)
            .containsExactlyElementsOf(expected.values());
      }
    }
  }

  @Test
  void aCallerWhoseFilesAreCommittedAndDeletedUnderItSucceeds() {
    TestTable table = new TestTable(directory, BY_CITY);
    List<StagedFile> files = stageRows(table, Operation.INSERT, "a 1 ams x");
    table.storage.onceBefore(
        "create",
        "ams/",
        () -> {
          table.createConcurrentWriter().commit(files, FIRST);
          table.memory.deleteFolder(DIRECTORY);
        });

    assertThat(table.writer.commit(files, FIRST).time()).isEmpty();
    assertThat(table.readTrips()).containsExactly("a 1 ams x");
  }

  @Test
  void aCallerWhoseReceiptIsCommittedConcurrentlyDoesNotCommit() {
    TestTable table = new TestTable(directory, BY_CITY);
    List<StagedFile> files = stageRows(table, Operation.INSERT, "a 1 ams x");
    table.storage.onceAfter(
        "create", "ams/", () -> table.createConcurrentWriter().commit(files, FIRST));

    assertThat(table.writer.commit(files, FIRST).time()).isEmpty();
    assertThat(table.readTrips()).containsExactly("a 1 ams x");
  }

  @Test
  void aLostOrCorruptFileFailsTheCommit() {
    TestTable table = new TestTable(directory, BY_CITY);
    List<StagedFile> files = stageRows(table, Operation.UPSERT, "a 1 ams x");
    StoragePath path = files.get(0).path();
    byte[] content = table.memory.read(path).orElseThrow();
    content[content.length - 25] ^= 1;
    table.memory.put(path, content);
    assertThatThrownBy(() -> table.writer.commit(files, FIRST))
        .hasMessageContainingAll(path.value(), "not in the table");

    table.memory.delete(path);
    assertThatThrownBy(() -> table.writer.commit(files, FIRST)).hasMessageContaining("is missing");
    assertThat(table.table.hasCommitted(FIRST)).isFalse();
  }

  @ParameterizedTest
  @EnumSource(names = {"INSERT", "UPSERT"})
  void filesOutliveAChangeOfSchema(Operation operation) {
    TestTable table =
        new TestTable(
            directory, TableDefinition.keyedBy("id").withSchema(parseSchema("id:'string'")));
    List<StagedFile> narrow = stageRow(table, operation, parseSchema("id:'string'"), "a");
    List<StagedFile> withInt =
        stageRow(table, operation, parseSchema("id:'string'", "n:?'int'"), "b", 1);
    table.writer.insert(
        Input.of(List.of(createRow(parseSchema("id:'string'", "n:?'long'"), "c", 2L))));

    table.writer.commit(narrow, FIRST);
    table.writer.commit(withInt, new Receipt("job", 2));

    assertThat(table.readColumns("id", "n")).containsExactly("a null", "b 1", "c 2");
    assertThat(table.table.snapshot().files())
        .allSatisfy(file ->
            assertThat(BaseFileReader.readFileSchema(table.memory, file).toString())
                .doesNotContain("\"int\""));
  }

  @Test
  void typesThatDoNotFitAreRejectedBeforeAnyRow() {
    TestTable table = new TestTable(directory, BY_CITY);
    table.assertRejected(
        () ->
            table.writer.stage(
                Operation.INSERT, parseSchema("id:'string'", "ts:?'double'"), DIRECTORY),
        "'ts'",
        "given as double",
        "has long");
    table.assertRejected(
        () -> table.writer.stage(Operation.INSERT, parseSchema("ts:?'int'"), DIRECTORY),
        "'id'",
        "missing");
    table.assertRejected(
        () -> table.writer.stage(Operation.INSERT, TRIPS, StoragePath.of("ams")), ".hoodie");
  }
}
