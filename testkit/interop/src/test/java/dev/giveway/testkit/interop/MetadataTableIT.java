package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringAttempt;
import dev.giveway.clustering.Rewriter;
import dev.giveway.format.TableConfig;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.records.Input;
import dev.giveway.records.TableWriter;
import dev.giveway.storage.Storages;
import dev.giveway.table.Outcome;
import dev.giveway.table.Table;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.SampleTables;
import dev.giveway.testkit.stock.Gate;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Giveway changes tables that have a metadata table, and plain Hudi reads and writes them. */
class MetadataTableIT {
  private static final String[] IDS = {"ams1", "ams2", "ams3", "ber1", "ber2"};

  /**
   * With this index on, plain Hudi 1.2.0 on Spark fails a write that also builds part of another.
   */
  private static final String STATISTICS = "hoodie.metadata.index.column.stats.enable";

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

  static Stream<Map<String, String>> getIndexes() {
    return Stream.of(
        Map.of(
            "hoodie.write.table.version",
            "8",
            "hoodie.write.auto.upgrade",
            "false",
            "hoodie.metadata.index.bloom.filter.enable",
            "true",
            "hoodie.index.type",
            "BLOOM",
            "hoodie.bloom.index.use.metadata",
            "true"),
        Map.of(
            "hoodie.metadata.global.record.level.index.enable",
            "true",
            "hoodie.metadata.global.record.level.index.min.filegroup.count",
            "1",
            "hoodie.index.type",
            "GLOBAL_RECORD_LEVEL_INDEX"),
        Map.of(
            "hoodie.metadata.record.level.index.enable",
            "true",
            "hoodie.index.type",
            "RECORD_LEVEL_INDEX",
            STATISTICS,
            "false"));
  }

  @ParameterizedTest
  @MethodSource("getIndexes")
  void everyIndexFollowsEveryKindOfChange(Map<String, String> options) {
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, options, IDS)
            .adoptTable("retention=1commit", "housekeeping.min-age=0", "archive.keep=2")) {
      Trips trips = hudiTable.trips;
      TableConfig before = hudiTable.table.config();
      InstantTime first = trips.upsert(20, "ams1", "ams4", "cph1", "dub1").time().orElseThrow();
      requireLookups(hudiTable);
      TableWriter writer = TableWriter.on(hudiTable.table);
      writer.delete(trips.createRows(1, "ams2"));
      writer.overwrite(trips.createRows(30, "ber2", "ber3"));
      writer.dropPartitions(List.of("dub"));
      trips.model.keySet().removeAll(List.of("ams2", "ber1", "dub1"));
      Clustering.on(hudiTable.table).newPlan().run();
      requireLookups(hudiTable);

      for (int fare = 40; hudiTable.table.timeline().find(first).isPresent(); fare++) {
        assertThat(fare).as("archival moves").isLessThan(60);
        trips.upsert(fare, "cph1");
        Maintenance.on(hudiTable.table).run();
      }
      requireLookups(hudiTable);
      assertThat(hudiTable.table.config()).isEqualTo(before);

      hudiTable.table.release();
      // Hudi finds these keys, or their absence, through the index.
      hudiTable.upsert(70, "ams1", "ams2", "ams4", "ber1", "ber3", "dub1");
      requireLookups(hudiTable);
    }
  }

  private static void requireLookups(SparkTable hudiTable) {
    hudiTable.requireRightRows();
    Map<String, String> skipping = Map.of("hoodie.enable.data.skipping", "true");
    assertThat(
            spark.runQuery(
                hudiTable.trips.path, skipping, "select id, fare from t where fare >= 20"))
        .isEqualTo(
            hudiTable.trips.getExpectedRows().stream().filter(row -> !row.endsWith("|1")).toList());
    assertThat(spark.runQuery(hudiTable.trips.path, skipping, "select id from t where id = 'ams4'"))
        .containsExactly("ams4");
  }

  @Test
  void sparksDefaultTableIsClusteredAndCleanedAndHandedBack() {
    String path = SampleTables.unpackTable("b_cow_v9_mdt", directory).toString();
    Map<String, String> skipping = Map.of("hoodie.enable.data.skipping", "true");
    String query = "select id, ts, fare, city from t where fare > 0";
    List<String> before = spark.runQuery(path, skipping, query);
    try (Table table = Table.open(path)) {
      table.adopt();
      table.configure(Map.of("housekeeping.min-age", "0", "retention", "1commit"));
      assertThat(Clustering.on(table).newPlan().sortBy("fare").run().outcomes()).isNotEmpty();
      assertThat(Maintenance.on(table).run().cleanedFiles()).isNotEmpty();
      assertThat(spark.runQuery(path, skipping, query)).isNotEmpty().isEqualTo(before);
      table.release();
    }
    String[] row = before.get(0).split("\\|");
    SparkProcess.awaitJob(
        spark.startWrite(
            path,
            Map.of(),
            "select '%s' as id, %sL + 1 as ts, 9999.0d as fare, '%s' as city"
                .formatted(row[0], row[1], row[3])));
    assertThat(spark.runQuery(path, skipping, query))
        .hasSameSizeAs(before)
        .filteredOn(line -> line.contains("9999"))
        .hasSize(1);
  }

  @Test
  void crashBetweenTheMetadataUpdateAndTheCommitRecovers() {
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, Map.of(), IDS).adoptTable("abort.grace=0s")) {
      InstantTime plan =
          Clustering.on(hudiTable.table)
              .newPlan()
              .partitions(List.of("ams"))
              .schedule()
              .orElseThrow()
              .time();
      try (ChildJvm executor =
          ChildJvm.start(DiesBeforeItsCommit.class, hudiTable.trips.path, plan.value())) {
        assertThat(executor.readLine()).isEqualTo("updated");
      }
      assertThat(hudiTable.table.store().getMetadataTable().loadTimeline().isCommitted(plan))
          .isTrue();
      assertThat(hudiTable.trips.getState(plan)).isEqualTo(State.INFLIGHT);
      hudiTable.requireRightRows();

      hudiTable.table.store().getHeartbeats().deleteHeartbeat(plan);
      Maintenance.on(hudiTable.table).run();
      assertThat(hudiTable.trips.getState(plan)).isEqualTo(State.ABORTED);
      assertThat(hudiTable.table.store().getMetadataTable().loadTimeline().find(plan)).isEmpty();
      hudiTable.table.release();
      hudiTable.archiveWithHudi();
      hudiTable.requireRightRows();
    }
  }

  /** Runs a plan, and hangs just before the journal entry that would complete it. */
  static final class DiesBeforeItsCommit {
    public static void main(String[] arguments) {
      PrintStream parent = System.out;
      System.setOut(System.err);
      InstantTime plan = InstantTime.of(arguments[1]);
      HookedStorage storage = new HookedStorage(Storages.open(arguments[0]));
      Table table = Table.builder(storage).open();
      try (ClusteringAttempt attempt =
          Clustering.on(table).begin(Clustering.on(table).plan(plan))) {
        attempt.rewrite(Rewriter.parquet());
        storage.onceBefore(
            "createIfAbsent",
            "journal",
            () -> {
              parent.println("updated");
              Environment.system().sleep(Duration.ofHours(1));
            });
        attempt.finish();
      }
    }
  }

  @Test
  void keyThatAGlobalRecordIndexHasElsewhereIsRejected() {
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, getIndexes().toList().get(1), IDS).adoptTable()) {
      Input moved =
          Input.of(
              List.of(
                  new GenericRecordBuilder(Trips.SCHEMA)
                      .set("id", "ams1")
                      .set("city", "ber")
                      .set("fare", 2L)
                      .build()));
      assertThatThrownBy(() -> TableWriter.on(hudiTable.table).upsert(moved))
          .hasMessageContaining("global record index")
          .hasMessageContaining("ams1");
      assertThat(hudiTable.table.timeline().pending()).isEmpty();
      hudiTable.requireRightRows();
    }
  }

  @Test
  void indexThatCannotBeMaintainedMeansARejectionBeforeAnyChange() {
    Map<String, String> options = new HashMap<>(getIndexes().toList().get(1));
    options.put(STATISTICS, "false");
    try (SparkTable hudiTable = new SparkTable(spark, directory, options, IDS)) {
      hudiTable.options.putAll(
          Map.of(
              "hoodie.metadata.index.secondary.column",
              "fare",
              "hoodie.metadata.index.secondary.name",
              "fares"));
      // Hudi leaves the write that builds the index out of it.
      hudiTable.upsert(1, "ams1");
      hudiTable.upsert(2, "ams1");
      hudiTable.adoptTable();
      List<TableInstant> before = hudiTable.table.timeline().instants();
      assertThatThrownBy(() -> hudiTable.trips.upsert(2, "ams1"))
          .hasMessageContaining("secondary_index_");
      assertThat(hudiTable.table.timeline().instants()).isEqualTo(before);

      assertThat(Clustering.on(hudiTable.table).newPlan().run().outcomes())
          .hasSize(2)
          .hasOnlyElementsOfType(Outcome.Completed.class);
      assertThat(spark.runQuery(hudiTable.trips.path, Map.of(), "select id from t where fare = 2"))
          .containsExactly("ams1");
    }
  }

  @Test
  void clusteringJobsWithoutTheJarLoseNoUpdate() {
    try (SparkTable hudiTable = new SparkTable(spark, directory, SparkTable.NO_METADATA, IDS)) {
      InstantTime plan = hudiTable.scheduleWithHudi();
      CompletableFuture<List<String>> first;
      CompletableFuture<List<String>> second;
      // Both jobs start before the adoption, so they know nothing of it.
      try (Gate firstGate = hudiTable.holdAfterDataFile()) {
        first = hudiTable.startWithHudi(plan);
        firstGate.awaitArrival(first);
        try (Gate secondGate = spark.holdAfterWriting("\\.rollback\\.requested$")) {
          second = hudiTable.startWithHudi(plan);
          secondGate.awaitArrival(second);
          hudiTable.adoptTable();
          assertThat(hudiTable.trips.upsert(2, "ams1").cancelledPlans()).containsExactly(plan);
        }
      }
      assertThatThrownBy(() -> SparkProcess.awaitJob(first)).hasMessageContaining("Exception");
      assertThatThrownBy(() -> SparkProcess.awaitJob(second)).hasMessageContaining("Exception");
      assertThatThrownBy(() -> SparkProcess.awaitJob(hudiTable.startWithHudi(plan)))
          .hasMessageContaining("Exception");
      hudiTable.requireRightRows();

      hudiTable.table.release();
      hudiTable.archiveWithHudi();
      hudiTable.requireRightRows();
    }
  }
}
