package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Progress;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringAttempt;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.clustering.Rewriter;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.maintenance.Report;
import dev.giveway.records.Input;
import dev.giveway.records.Stager;
import dev.giveway.records.TableWriter;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Outcome;
import dev.giveway.table.Receipt;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import dev.giveway.testkit.SampleTables;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark with plain Hudi, and nothing of Giveway, on tables that Giveway changed. */
class HudiReaderTest {
  private static final Map<String, String> PLAIN_WRITE = Map.of("hoodie.metadata.enable", "false");
  private static SparkProcess spark;

  @TempDir Path directory;

  @BeforeAll
  static void startSpark() {
    spark = SparkProcess.start();
  }

  @AfterAll
  static void stopSpark() {
    spark.close();
  }

  @Test
  void readsTheRightRowsAtEveryStepOfATablesLife() {
    try (Trips trips = Trips.create(directory)) {
      Table table = trips.table;
      InstantTime first =
          trips.upsert(1, "ams1", "ams2", "ams3", "ber1", "ber2").time().orElseThrow();
      List<String> atFirst = trips.getExpectedRows();
      requireSameRows(trips, "a commit");

      Clustering clustering = Clustering.on(table);
      ClusteringPlan plan =
          clustering.newPlan().partitions(List.of("ams")).schedule().orElseThrow();
      try (ClusteringAttempt attempt = clustering.begin(plan)) {
        attempt.rewrite(Rewriter.parquet());
        requireSameRows(trips, "a rewrite that has not committed");
        assertThat(trips.upsert(2, "ams1").cancelledPlans()).containsExactly(plan.time());
        requireSameRows(trips, "a cancel");
        assertThat(attempt.finish()).isInstanceOf(Outcome.Aborted.class);
      }
      requireSameRows(trips, "an abort");

      clustering.newPlan().sortBy("fare").run();
      assertThat(table.snapshot().files()).hasSize(2);
      requireSameRows(trips, "clustering");
      assertThat(
              spark.runQuery(
                  trips.path, Map.of("as.of.instant", first.value()), "select id, fare from t"))
          .isEqualTo(atFirst);
      assertThat(changesSince(trips, table.timeline().find(first).orElseThrow()))
          .containsExactly("ams1|2");

      table.configure(
          Map.of(
              "housekeeping.min-age",
              "0",
              "retention",
              "2commits",
              "archive.keep",
              "2",
              "abort.grace",
              "0s"));
      IntStream.range(3, 7).forEach(fare -> trips.upsert(fare, "ber1"));
      Report report = Maintenance.on(table).run();
      assertThat(report.cleanedFiles()).isNotEmpty();
      assertThat(report.archived()).extracting(TableInstant::time).contains(first, plan.time());
      requireSameRows(trips, "cleaning and archival");
      assertThat(
              runSql(
                  "call show_timeline(path => '"
                      + trips.path
                      + "', showArchived => true, limit => 100)"))
          .anyMatch(row -> row.startsWith(first.value()) && row.contains("ARCHIVED"));
    }
  }

  @Test
  void readsDeletesOverwritesDropsAndAnAddedColumn() {
    try (Trips trips = Trips.create(directory)) {
      trips.upsert(1, "ams1", "ams2", "ber1", "ber2", "cph1");
      TableWriter writer = TableWriter.on(trips.table);
      writer.delete(trips.createRows(1, "ams2"));
      writer.overwrite(trips.createRows(2, "ber3"));
      writer.dropPartitions(List.of("cph"));
      Schema wider =
          SchemaBuilder.record("trip")
              .fields()
              .requiredString("id")
              .requiredString("city")
              .requiredLong("fare")
              .optionalString("note")
              .endRecord();
      writer.upsert(
          Input.of(
              List.of(
                  new GenericRecordBuilder(wider)
                      .set("id", "ams9")
                      .set("city", "ams")
                      .set("fare", 9L)
                      .set("note", "new")
                      .build())));

      assertThat(spark.read(trips.path, "id, fare, note"))
          .containsExactly("ams1|1|null", "ams9|9|new", "ber3|2|null");
    }
  }

  @Test
  void readsTablesWithoutPartitionsKeyOrMetaColumns() {
    List<TableDefinition> definitions =
        List.of(
            TableDefinition.keyedBy("id"),
            TableDefinition.appendOnly(),
            TableDefinition.keyedBy("id")
                .partitionedBy("city")
                .withHudiProperty("hoodie.populate.meta.fields", "false"));
    for (TableDefinition definition : definitions) {
      try (Trips trips =
          Trips.create(directory.resolve("t" + definitions.indexOf(definition)), definition)) {
        TableWriter.on(trips.table).maxFileRows(1).insert(trips.createRows(1, "ams1", "ams2"));
        Clustering.on(trips.table).newPlan().run();
        assertThat(trips.table.snapshot().files()).hasSize(1);
        requireSameRows(trips, definition.toString());
      }
    }
  }

  @Test
  void writerWithoutTheJarFailsBeforeChangingDataAndWorksAgainAfterRelease() {
    try (Trips trips = Trips.create(directory)) {
      trips.upsert(1, "ams1", "ams2", "ams3");
      Clustering.on(trips.table).newPlan().run();
      trips.table.configure(
          Map.of("housekeeping.min-age", "0", "retention", "1commit", "archive.keep", "1"));
      IntStream.range(0, 3).forEach(fare -> trips.upsert(fare, "ber1"));
      assertThat(Maintenance.on(trips.table).run().archived()).isNotEmpty();
      List<String> before = trips.getExpectedRows();
      List<TableInstant> instants = trips.table.timeline().instants();
      String update = trips.selectRows(5, "ams2", "ams4");

      assertThatThrownBy(
              () -> SparkProcess.awaitJob(spark.startWrite(trips.path, PLAIN_WRITE, update)))
          .hasMessageContaining("ClassNotFoundException: dev.giveway.hudi.");
      assertThat(trips.table.timeline().instants()).isEqualTo(instants);
      assertThat(trips.readByGiveway()).isEqualTo(before);

      trips.table.release();
      // Hudi's bloom index finds the key only through the footer that the rewriter wrote.
      SparkProcess.awaitJob(
          spark.startWrite(
              trips.path,
              Map.of("hoodie.metadata.enable", "false", "hoodie.index.type", "BLOOM"),
              update));
      requireSameRows(trips, "a stock upsert");
    }
  }

  @Test
  void readsAndUpdatesFilesThatWereStaged() {
    try (Trips trips = Trips.create(directory)) {
      InstantTime first = trips.upsert(1, "ams1").time().orElseThrow();
      TableWriter writer = TableWriter.on(trips.table);
      try (Stager stager =
          writer.stage(Operation.INSERT, Trips.SCHEMA, StoragePath.of(".hoodie/giveway/test"))) {
        for (String id : List.of("ams2", "ams3")) {
          trips.model.put(id, 2L);
          stager.add(
              new GenericRecordBuilder(Trips.SCHEMA)
                  .set("id", id)
                  .set("city", "ams")
                  .set("fare", 2L)
                  .build());
        }
        writer.commit(stager.flush(), new Receipt("test", 1));
      }

      requireSameRows(trips, "a staged insert");
      assertThat(changesSince(trips, trips.table.timeline().find(first).orElseThrow()))
          .containsExactly("ams2|2", "ams3|2");
      trips.table.release();
      SparkProcess.awaitJob(
          spark.startWrite(
              trips.path,
              Map.of("hoodie.metadata.enable", "false", "hoodie.index.type", "BLOOM"),
              trips.selectRows(3, "ams3")));
      requireSameRows(trips, "a stock upsert");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a_cow_v9_nomdt", "e_cow_v8_crashed"})
  void readsAnAdoptedTableAfterItsPlanIsAbortedAndItIsClustered(String name) {
    String path = SampleTables.unpackTable(name, directory).toString();
    List<String> before =
        spark.read(path, "*").stream().map(HudiReaderTest::withoutFileName).sorted().toList();
    try (Table table = Table.open(path)) {
      table.adopt(ZoneOffset.UTC);
      table.timeline().pending().stream()
          .filter(instant -> instant.action().writesData())
          .forEach(instant -> table.abort(instant.time(), "a test", Progress.NONE));
      int files = table.snapshot().files().size();
      Clustering.on(table).newPlan().run();
      assertThat(table.snapshot().files()).hasSizeLessThan(files);
    }
    assertThat(
            spark.read(path, "*").stream().map(HudiReaderTest::withoutFileName).sorted().toList())
        .isNotEmpty()
        .isEqualTo(before);
  }

  private static String withoutFileName(String row) {
    return row.replaceFirst("[^|]*\\.parquet", "");
  }

  private static List<String> changesSince(Trips trips, TableInstant commit) {
    return spark.runQuery(
        trips.path,
        Map.of(
            "hoodie.datasource.query.type",
            "incremental",
            "hoodie.datasource.read.begin.instanttime",
            trips
                .table
                .timeline()
                .commitsSince(trips.table.timeline().until(commit.time()))
                .get(0)
                .completionTime()
                .orElseThrow()
                .previous()
                .value()),
        "select id, fare from t");
  }

  private static List<String> runSql(String statement) {
    return SparkProcess.awaitJob(spark.startSql(statement));
  }

  private static void requireSameRows(Trips trips, String after) {
    assertThat(spark.read(trips.path, "id, fare"))
        .as("Hudi, after " + after)
        .isEqualTo(trips.getExpectedRows());
    assertThat(trips.readByGiveway())
        .as("Giveway, after " + after)
        .isEqualTo(trips.getExpectedRows());
  }
}
