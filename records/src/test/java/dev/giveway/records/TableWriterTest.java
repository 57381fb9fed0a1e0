package dev.giveway.records;

import static dev.giveway.records.TestTable.BY_CITY;
import static dev.giveway.records.TestTable.TRIPS;
import static dev.giveway.records.TestTable.createTrips;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.files.BaseFile;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.table.TableDefinition;
import dev.giveway.timeline.InstantTime;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableWriterTest {
  @TempDir Path directory;
  TestTable t;

  @BeforeEach
  void createTable() {
    t = new TestTable(directory, BY_CITY);
  }

  private static List<Long> getRowCounts(WriteResult result) {
    return List.of(result.inserted(), result.updated(), result.deleted());
  }

  @Test
  void upsertUpdatesKeysWithinTheirPartitionAndPutsNewKeysInNewFiles() {
    t.writer.insert(createTrips("a 1 ams old", "b 1 ams old"));
    WriteResult result = t.writer.upsert(createTrips("a 2 ams new", "c 1 ams new", "b 1 sfo new"));
    assertThat(getRowCounts(result)).containsExactly(2L, 1L, 0L);
    assertThat(t.readTrips())
        .containsExactly("a 2 ams new", "b 1 ams old", "b 1 sfo new", "c 1 ams new");
    assertThat(t.table.snapshot().files("ams")).hasSize(2);
  }

  @Test
  void unchangedRowsKeepTheirCommitAndTakeTheNewFileName() {
    InstantTime first = t.writer.insert(createTrips("a 1 ams", "b 1 ams")).time().orElseThrow();
    InstantTime second = t.writer.upsert(createTrips("a 2 ams")).time().orElseThrow();
    String file = t.table.snapshot().files().get(0).path().name();
    assertThat(file).contains(second.toString());
    assertThat(t.readColumns(MetaColumns.NAMES.toArray(String[]::new)))
        .containsExactly(
            first + " " + first + "_0_1 b ams " + file,
            second + " " + second + "_0_0 a ams " + file);
  }

  @Test
  void deleteNeedsOnlyTheKeyAndPartitionAndCanEmptyAFile() {
    t.writer.insert(createTrips("a 5 ams", "b 5 sfo"));
    WriteResult result =
        t.writer.delete(t.createJsonInput("{'id':'a','city':'ams'}", "{'id':'b','city':'ams'}"));
    assertThat(getRowCounts(result)).containsExactly(0L, 0L, 1L);
    assertThat(t.readTrips()).containsExactly("b 5 sfo null");
    assertThat(getRowCounts(t.writer.upsert(createTrips("a 1 ams")))).containsExactly(1L, 0L, 0L);
  }

  @Test
  void deleteWithoutItsPartitionColumnIsRejected() {
    t.assertRejected(
        () -> t.writer.delete(t.createJsonInput("{'id':'a'}")), "line 1", "'city'", "missing");
  }

  @Test
  void overwriteAndDropReplaceOnlyTheirPartitions() {
    t.writer.insert(createTrips("a 1 ams", "b 1 ams", "c 1 sfo", "d 1 nyc"));
    assertThat(getRowCounts(t.writer.overwrite(createTrips("e 1 ams"))))
        .containsExactly(1L, 0L, 2L);
    assertThat(getRowCounts(t.writer.dropPartitions(List.of("sfo", "none"))))
        .containsExactly(0L, 0L, 1L);
    assertThat(t.readColumns("id")).containsExactly("d", "e");
    assertThat(getRowCounts(t.writer.overwriteTable(createTrips("f 1 rio"))))
        .containsExactly(1L, 0L, 2L);
    assertThat(t.readColumns("id")).containsExactly("f");
  }

  @Test
  void overwriteReplacesACorruptFile() {
    t.writer.insert(createTrips("a 1 ams"));
    t.storage.put(t.table.snapshot().files().get(0).path(), "junk".getBytes(UTF_8));
    assertThatThrownBy(() -> t.writer.upsert(createTrips("a 2 ams")))
        .isInstanceOf(DamagedFileException.class);
    t.writer.overwrite(createTrips("b 1 ams"));
    assertThat(t.readColumns("id")).containsExactly("b");
  }

  @Test
  void emptyInputCommitsNothing() {
    assertThat(
            List.of(
                t.writer.upsert(createTrips()),
                t.writer.overwriteTable(t.createJsonInput("", " ")),
                t.writer.dropPartitions(List.of("ams"))))
        .containsOnly(WriteResult.EMPTY);
    assertThat(t.table.timeline().instants()).isEmpty();
  }

  @Test
  void newFilesRollAtTheirLimits() {
    Input rows =
        createTrips(IntStream.range(0, 200).mapToObj(i -> i + " 1 ams").toArray(String[]::new));
    t.writer.maxFileRows(90).overwrite(rows);
    assertThat(t.table.snapshot().files()).hasSize(3);
    t.writer.maxFileBytes(1).overwrite(rows);
    assertThat(t.table.snapshot().files()).hasSize(4);
    assertThat(t.readColumns(MetaColumns.SEQUENCE_NUMBER)).hasSize(200).doesNotHaveDuplicates();
  }

  @Test
  void lookupSkipsFilesThatTheFooterRulesOut() {
    t.writer.maxFileRows(2).insert(createTrips("a 1 ams", "c 1 ams", "x 1 ams", "z 1 ams"));
    for (BaseFile file : t.table.snapshot().files()) {
      // With its pages zeroed, a file fails any read other than of its footer.
      byte[] bytes = t.storage.read(file.path()).orElseThrow();
      Arrays.fill(bytes, 4, 300, (byte) 0);
      t.storage.put(file.path(), bytes);
    }
    assertThat(t.writer.upsert(createTrips("b 1 ams", "m 1 ams")).inserted()).isEqualTo(2);
    assertThatThrownBy(() -> t.writer.upsert(createTrips("c 2 ams")))
        .isInstanceOf(DamagedFileException.class);
  }

  @Test
  void aKeylessTableIsAppendOnlyAndGetsGeneratedKeys() {
    t = new TestTable(directory, TableDefinition.appendOnly());
    InstantTime time = t.writer.insert(createTrips("a 1", "a 1")).time().orElseThrow();
    assertThat(t.readColumns(MetaColumns.RECORD_KEY)).containsExactly(time + "_0_0", time + "_0_1");
    t.assertRejected(() -> t.writer.upsert(createTrips("a 1")), "append-only");
    t.assertRejected(() -> t.writer.delete(createTrips("a 1")), "append-only");
    t.assertRejected(() -> t.writer.dropPartitions(List.of("")), "no partitions");
  }

  @Test
  void aTableWithoutMetaColumnsLeavesThemNull() {
    t = new TestTable(directory, BY_CITY.withHudiProperty("hoodie.populate.meta.fields", "false"));
    t.writer.insert(createTrips("a 1 ams", "b 1 ams"));
    t.writer.upsert(createTrips("a 2 ams"));
    assertThat(t.readColumns("id", "ts", MetaColumns.RECORD_KEY, MetaColumns.FILE_NAME))
        .containsExactly("a 2 null null", "b 1 null null");
  }

  @ParameterizedTest
  @CsvSource({
    "hoodie.table.cdc.enabled, true, change data capture",
    "hoodie.index.type, BUCKET, bucket index",
    "hoodie.table.keygenerator.type, TIMESTAMP, TIMESTAMP",
    "hoodie.table.keygenerator.class, com.example.Keys, com.example.Keys",
    "hoodie.record.merge.mode, CUSTOM, CUSTOM",
    "hoodie.compaction.payload.class, com.example.Payload, com.example.Payload",
    "hoodie.table.partial.update.mode, IGNORE_DEFAULTS, IGNORE_DEFAULTS",
    "hoodie.datasource.write.drop.partition.columns, true, partition columns"
  })
  void aTableThatCannotBeReproducedIsRejectedByName(String property, String value, String words) {
    t = new TestTable(directory, BY_CITY.withHudiProperty(property, value));
    t.assertRejected(() -> t.writer.upsert(createTrips("a 1 ams")), words);
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "../out", "/abs", ".hoodie", "a/.hoodie", "a//b", "a\\nb"})
  void aPartitionValueThatIsNoPlainDirectoryIsRejected(String city) {
    t.assertRejected(
        () ->
            t.writer.insert(
                t.createJsonInput("{'id':'a','city':'ams'}", "{'id':'b','city':'" + city + "'}")),
        "rows.jsonl, line 2",
        "cannot be a partition");
  }

  @Test
  void aPartitionInsideAnotherIsRejected() {
    t.writer.insert(createTrips("a 1 ams"));
    assertThatThrownBy(() -> t.writer.insert(createTrips("b 1 ams/west")))
        .hasMessageContaining("inside the partition");
    assertThat(t.readColumns("id")).containsExactly("a");
  }

  @Test
  void anInputLargerThanTheMemoryBudgetIsUpsertedFromTheSpill() {
    String padding = "x".repeat(20_000);
    List<Integer> ids = new ArrayList<>(IntStream.range(0, 2_000).boxed().toList());
    Function<Long, Input> version =
        ts ->
            Input.of(() ->
                ids.stream()
                    .map(i -> TestTable.createRow(TRIPS, "k" + i, ts, "c" + i % 3, i + padding))
                    .iterator());
    TableWriter parallel = TableWriter.on(t.table);
    parallel.insert(version.apply(1L));
    Collections.shuffle(ids, new Random(1));
    assertThat(parallel.upsert(version.apply(2L)).updated()).isEqualTo(2_000);
    assertThat(
            TableReader.on(t.table)
                .rows()
                .filter(row ->
                    row.get("ts").equals(2L)
                        && ("k" + row.get("v")).equals(row.get("id") + padding))
                .count())
        .isEqualTo(2_000);
  }

  @Test
  void progressEndsEveryStage() {
    Map<String, Boolean> ended = new LinkedHashMap<>();
    t.writer.insert(createTrips("a 1 ams"));
    t.writer
        .progress((stage, done, total) -> ended.put(stage, done == total))
        .upsert(createTrips("a 2 ams"));
    assertThat(ended)
        .containsKeys("Reading input", "Finding keys", "Writing files")
        .doesNotContainValue(false);
  }
}
