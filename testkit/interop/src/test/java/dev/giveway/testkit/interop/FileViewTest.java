package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.clustering.Clustering;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.LogFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.view.PartitionListing;
import dev.giveway.maintenance.Doctor;
import dev.giveway.maintenance.Finding;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.maintenance.Remedy;
import dev.giveway.maintenance.Report;
import dev.giveway.records.Input;
import dev.giveway.records.TableReader;
import dev.giveway.records.TableWriter;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.testkit.SampleTables;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables whose directories disagree with their commits or metadata table, as Hudi reads them. */
class FileViewTest {
  private static final List<String> IDS = List.of("0", "1", "2", "3");
  private static final String RETRY_SUFFIX = "_0-999-9999_20270106062309860.parquet";
  private static final String ORPHAN =
      "11111111-2222-4333-8444-555555555555-0_0-5-7_20270106062309860.parquet";

  /** Rows from this id up only advance the timeline, and are left out of every comparison. */
  private static final long FILLER_ID = 100;

  private static SparkProcess spark;

  @TempDir Path directory;
  private Path root;
  private Table table;

  @BeforeAll
  static void startSpark() {
    spark = SparkProcess.start();
  }

  @AfterAll
  static void stopSpark() {
    spark.close();
  }

  @AfterEach
  void closeTable() {
    table.close();
  }

  @Test
  void clustersTheCommittedFileAndCleansItsDuplicateWithIt() {
    adoptSample("retry-twin");
    assertThat(getOnlyFinding(Finding.Kind.UNRECORDED_FILE).problem()).contains(RETRY_SUFFIX);

    Clustering.on(table).newPlan().run();
    archiveWithGiveway();

    assertThat(readWithGiveway("id")).isEqualTo(IDS);
    assertHudiReads("id", IDS);
    assertThat(Doctor.on(table).examine()).isEmpty();
  }

  @Test
  void ignoresATruncatedDuplicateAndNamesIt() {
    adoptSample("retry-stub");

    assertThat(readWithGiveway("id")).isEqualTo(IDS);
    Remedy.MoveAway remedy =
        (Remedy.MoveAway) getOnlyFinding(Finding.Kind.UNRECORDED_FILE).remedy();
    assertThat(remedy.file().value()).endsWith(RETRY_SUFFIX);

    table.storage().delete(remedy.file());
    assertThat(Doctor.on(table).examine()).isEmpty();
    assertHudiReads("id", IDS);
  }

  @Test
  void doesNotClusterAFileThatNoCommitRecords() {
    adoptSample("retry-orphan");

    Clustering.on(table).newPlan().run();

    assertThat(readWithGiveway("id")).isEqualTo(IDS);
    assertThat(readWithHudi("id", true)).isEqualTo(IDS);
    assertThat(getOnlyFinding(Finding.Kind.UNRECORDED_FILE).remedy())
        .isEqualTo(new Remedy.MoveAway(StoragePath.of(ORPHAN)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ignoresAnUnrecordedFileAfterHudiHasArchivedItsCommit(boolean metadataTable) {
    open(SampleTables.unpackTable("retry-orphan", directory));
    InstantTime first = table.timeline().start().orElseThrow();
    Map<String, String> options =
        Map.of(
            "hoodie.datasource.write.operation", "bulk_insert",
            "hoodie.metadata.enable", Boolean.toString(metadataTable),
            "hoodie.metadata.index.column.stats.enable", "false",
            "hoodie.metadata.compact.max.delta.commits", "1",
            "hoodie.clean.commits.retained", "1",
            "hoodie.keep.min.commits", "2",
            "hoodie.keep.max.commits", "3");
    for (long id = FILLER_ID; table.timeline().find(first).isPresent(); id++) {
      assertThat(id).isLessThan(FILLER_ID + 5);
      writeWithHudi(options, "select " + id + "L as id, 1L as ts, 0L as v");
    }
    table.adopt(ZoneOffset.UTC);
    assertThat(table.config().hasMetadataTable()).isEqualTo(metadataTable);

    Clustering.on(table).newPlan().run();

    assertThat(readWithGiveway("id")).isEqualTo(IDS);
    assertThat(getOnlyFinding(Finding.Kind.UNRECORDED_FILE).problem()).contains(ORPHAN);
    table.storage().delete(StoragePath.of(ORPHAN));
    assertThat(readWithHudi("id", metadataTable)).isEqualTo(IDS);
  }

  @Test
  void readsAFileThatOnlyARebuiltMetadataTableRecords() {
    open(SampleTables.unpackTable("retry-orphan", directory));
    for (String enabled : List.of("false", "true")) {
      writeWithHudi(
          Map.of(
              "hoodie.datasource.write.operation", "bulk_insert",
              "hoodie.metadata.enable", enabled,
              "hoodie.metadata.index.column.stats.enable", "false"),
          "select " + FILLER_ID + "L as id, 1L as ts, 0L as v");
    }

    assertThat(readWithGiveway("id")).hasSize(6).isEqualTo(readWithHudi("id", true));
    assertThat(getOnlyFinding(Finding.Kind.UNRECORDED_FILE).effect())
        .contains("The metadata table lists it");
  }

  @Test
  void readsAndCleansAPartitionInsideAnother() {
    adoptSample("nested-partition");
    List<String> expected = readWithHudi("id, v", true);
    List<String> expectedByListing = readWithHudi("id, v", false);
    assertThat(expected).hasSize(6).contains("1|100", "3|101");
    assertThat(readWithGiveway("id", "v")).isEqualTo(expected);
    assertThat(getOnlyFinding(Finding.Kind.NESTED_PARTITION).problem()).contains("eu/west");

    Report report = Maintenance.on(table).run();

    assertThat(report.cleanedFiles())
        .extracting(file -> file.group().partition())
        .containsExactly("eu/west");
    assertThat(report.archived()).anyMatch(FileViewTest::isReplaceCommit);
    assertThat(readWithGiveway("id", "v")).isEqualTo(expected);
    assertThat(readWithHudi("id, v", true)).isEqualTo(expected);
    assertThat(readWithHudi("id, v", false)).isEqualTo(expectedByListing);
  }

  @Test
  void cleansTheEntryOfADeletedFileBeforeArchivingItsReplaceCommit() {
    adoptSample("stale-listing");
    assertThat(getOnlyFinding(Finding.Kind.STALE_METADATA_ENTRY).problem()).contains("a/");
    Report whileSpared = Maintenance.on(table).sparing(Duration.ofDays(36_500)).run();
    assertThat(whileSpared.archived()).noneMatch(FileViewTest::isReplaceCommit);

    Report report = Maintenance.on(table).run();

    assertThat(report.cleanedFiles()).hasSize(1);
    assertThat(report.archived()).anyMatch(FileViewTest::isReplaceCommit);
    assertHudiReads("id", IDS);
    assertThat(Doctor.on(table).examine()).isEmpty();
  }

  @Test
  void cleansALeftoverLogWithItsFileGroup() throws IOException {
    adoptSample("leftover-log");
    List<String> expected = readWithGiveway("id", "v");
    assertThat(getOnlyFinding(Finding.Kind.LEFTOVER_LOG_FILE).problem()).contains(".log.1");

    Clustering.on(table).newPlan().run();
    archiveWithGiveway();

    assertThat(listLogFiles("a")).isEmpty();
    assertThat(Doctor.on(table).examine()).isEmpty();
    Path properties = root.resolve(TablePaths.PROPERTIES.value());
    Files.writeString(
        properties, Files.readString(properties).replace("COPY_ON_WRITE", "MERGE_ON_READ"));
    assertHudiReads("id, v", expected);
  }

  @Test
  void cleansChangeDataFilesWithTheirSlices() {
    root = directory.resolve("changes");
    for (int version = 0; version < 3; version++) {
      writeWithHudi(
          Map.of("hoodie.table.cdc.enabled", "true"),
          "select 0L as id, 1L as ts, " + version + "L as v");
    }
    open(root);
    adopt();
    List<TableInstant> commits = table.timeline().commits();
    assertThat(listLogFiles("")).hasSize(2).allMatch(LogFile::isChangeData);

    Report report = Maintenance.on(table).run();

    assertThat(report.deletedLogFiles())
        .extracting(LogFile::time)
        .containsExactly(commits.get(1).time());
    List<StoragePath> remaining =
        PartitionListing.of(table.storage(), StoragePath.ROOT)
            .streamFiles()
            .map(DataFile::path)
            .toList();
    assertThat(table.store().getMetadataTable().listAllFiles().orElseThrow().keySet())
        .hasSize(2)
        .containsExactlyInAnyOrderElementsOf(remaining);
    assertHudiReads("id, v", List.of("0|2"));
    assertThat(
            spark.runQuery(
                root.toString(),
                Map.of(
                    "hoodie.datasource.query.type",
                    "incremental",
                    "hoodie.datasource.query.incremental.format",
                    "cdc",
                    "hoodie.datasource.read.begin.instanttime",
                    commits.get(1).completionTime().orElseThrow().value()),
                "select op, get_json_object(after, '$.v') from t"))
        .containsExactly("u|2");
  }

  @Test
  void keepsTheVersionThatTheMetadataTableListsAndNamesTheOneThatItOmits() throws IOException {
    adoptSample("stale-listing");
    Maintenance.on(table).run();
    upsertWithGiveway(FILLER_ID);
    List<BaseFile> earlier = table.snapshot().files();
    InstantTime omitted = upsertWithGiveway(FILLER_ID);
    try (Stream<Path> files = Files.walk(root.resolve(TablePaths.METADATA_TABLE.value()))) {
      for (Path file : files.filter(file -> file.toString().contains(omitted.value())).toList()) {
        Files.delete(file);
      }
    }

    Maintenance.on(table).run();

    assertThat(getOnlyFinding(Finding.Kind.UNLISTED_FILE).instant()).contains(omitted);
    assertThat(earlier).allMatch(file -> table.storage().stat(file.path()).isPresent());
    assertHudiReads("id", IDS);
  }

  @Test
  void cleansAnEntryWhoseInstantNeverCommitted() {
    adoptSample("stale-listing");
    InstantTime removed = upsertWithGiveway(FILLER_ID);
    BaseFile file = table.snapshot().files("filler").get(0);
    table.storage().delete(file.path());
    table.timeline().find(removed).orElseThrow().files().stream()
        .map(InstantFile::path)
        .forEach(table.storage()::delete);
    assertThat(getOnlyFinding(Finding.Kind.STALE_METADATA_ENTRY).problem()).contains("1 more");

    assertThat(Maintenance.on(table).run().cleanedFiles()).contains(file);

    assertThat(table.store().getMetadataTable().listAllFiles().orElseThrow())
        .doesNotContainKey(file.path());
  }

  @Test
  void doesNotClusterAnOlderVersionOfALostFile() {
    adoptSample("leftover-log");
    BaseFile compacted =
        table.snapshot().files().stream().max(Comparator.comparing(BaseFile::time)).orElseThrow();
    List<TableInstant> commits = table.timeline().commits();
    table.storage().delete(compacted.path());

    Clustering.on(table).newPlan().run();

    assertThat(table.timeline().commits()).isEqualTo(commits);
    assertThat(table.snapshot().files()).contains(compacted);
  }

  @Test
  void namesALostFileWhoseCommitIsArchived() {
    adoptSample("nested-partition");
    Maintenance.on(table).run();
    BaseFile lost = table.snapshot().files("eu").get(0);
    assertThat(table.timeline().find(lost.time())).isEmpty();

    table.storage().delete(lost.path());

    assertThat(Doctor.on(table).examine())
        .filteredOn(finding -> finding.kind() == Finding.Kind.MISSING_FILE)
        .singleElement()
        .satisfies(finding -> assertThat(finding.problem()).contains(lost.path().value()));
  }

  @Test
  void corruptMetadataTableStopsCleaningAndNotReading() throws IOException {
    adoptSample("stale-listing");
    try (Stream<Path> files = Files.list(root.resolve(".hoodie/metadata/files"))) {
      for (Path file : files.filter(file -> file.toString().endsWith(".hfile")).toList()) {
        Files.write(file, new byte[100]);
      }
    }

    assertThat(getOnlyFinding(Finding.Kind.DAMAGED_FILE).problem()).contains("metadata table");
    assertThatThrownBy(() -> Maintenance.on(table).run())
        .hasMessageContaining("Cannot read the metadata table");
    assertThat(readWithGiveway("id")).isEqualTo(IDS);
  }

  private void open(Path location) {
    root = location;
    table = Table.builder(location.toString()).housekeeping(Housekeeping.NONE).open();
  }

  private void adoptSample(String name) {
    open(SampleTables.unpackTable(name, directory));
    adopt();
  }

  private void adopt() {
    table.adopt(ZoneOffset.UTC);
    table.configure(
        Map.of("housekeeping.min-age", "0", "retention", "1commits", "archive.keep", "1"));
  }

  /** Commits and maintains until every present commit is archived. */
  private void archiveWithGiveway() {
    InstantTime last =
        table.timeline().commits().stream()
            .map(TableInstant::time)
            .max(InstantTime::compareTo)
            .orElseThrow();
    for (int count = 0; table.timeline().find(last).isPresent(); count++) {
      assertThat(count).as("commits without archiving " + last).isLessThan(15);
      upsertWithGiveway(FILLER_ID);
      Maintenance.on(table).run();
    }
  }

  private InstantTime upsertWithGiveway(long id) {
    Schema schema = table.snapshot().schema().orElseThrow();
    GenericRecordBuilder row =
        new GenericRecordBuilder(schema).set("id", id).set("ts", 1L).set("v", 0L);
    if (schema.getField("p") != null) {
      row.set("p", "filler");
    }
    return TableWriter.on(table).upsert(Input.of(List.of(row.build()))).time().orElseThrow();
  }

  private void writeWithHudi(Map<String, String> options, String query) {
    Map<String, String> all = new HashMap<>(options);
    all.put("hoodie.table.name", "t");
    all.put("hoodie.datasource.write.recordkey.field", "id");
    SparkProcess.awaitJob(spark.startWrite(root.toString(), all, query));
  }

  private List<String> readWithGiveway(String... columns) {
    try (Table fresh = Table.open(root.toString());
        Stream<GenericRecord> rows = TableReader.on(fresh).rows()) {
      return rows.filter(row -> (long) row.get("id") < FILLER_ID)
          .map(row -> Stream.of(columns).map(column -> row.get(column).toString()).toList())
          .map(values -> String.join("|", values))
          .sorted()
          .toList();
    }
  }

  private List<String> readWithHudi(String columns, boolean metadataTable) {
    return spark.runQuery(
        root.toString(),
        Map.of("hoodie.metadata.enable", Boolean.toString(metadataTable)),
        "select " + columns + " from t where id < " + FILLER_ID);
  }

  private void assertHudiReads(String columns, List<String> expected) {
    assertThat(readWithHudi(columns, true)).as("with the metadata table").isEqualTo(expected);
    assertThat(readWithHudi(columns, false)).as("by listing").isEqualTo(expected);
  }

  /** Leaves out the finding that a timeline is longer than these tests' {@code archive.keep}. */
  private Finding getOnlyFinding(Finding.Kind kind) {
    List<Finding> findings =
        Doctor.on(table).examine().stream()
            .filter(finding -> finding.kind() != Finding.Kind.ARCHIVAL_BLOCKED)
            .toList();
    assertThat(findings).extracting(Finding::kind).as("%s", findings).containsExactly(kind);
    return findings.get(0);
  }

  private List<LogFile> listLogFiles(String partition) {
    return PartitionListing.of(table.storage(), StoragePath.of(partition)).logFiles();
  }

  private static boolean isReplaceCommit(TableInstant instant) {
    return instant.action().equals(Action.REPLACE_COMMIT);
  }
}
