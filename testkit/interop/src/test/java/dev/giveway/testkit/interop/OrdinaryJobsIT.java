package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.clustering.Clustering;
import dev.giveway.files.BaseFile;
import dev.giveway.format.Setting;
import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.maintenance.Doctor;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Outcome;
import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.Gate;
import dev.giveway.testkit.stock.SparkLauncher;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streams, rollbacks, restores and bare write clients, each on a table of two one-row files. */
class OrdinaryJobsIT {
  private static final Map<String, String> ASYNC_CLUSTERING =
      Map.of("hoodie.clustering.async.enabled", "true", "hoodie.clustering.async.max.commits", "1");
  private static final Map<String, String> INLINE_CLUSTERING =
      Map.of("hoodie.clustering.inline", "true", "hoodie.clustering.inline.max.commits", "1");
  private static SparkProcess spark;

  @TempDir Path directory;
  private SparkTable hudiTable;

  @BeforeAll
  static void startSpark() {
    spark =
        SparkProcess.start(
            SparkLauncher.of(Engine.SPARK_3_HUDI_1_2, List.of(SparkTable.BUNDLE))
                .withTimelineServer());
  }

  @AfterAll
  static void stopSpark() {
    spark.close();
  }

  @AfterEach
  void closeTable() {
    hudiTable.close();
  }

  private SparkTable createTable(Map<String, String> options) {
    hudiTable = new SparkTable(spark, directory.resolve("trips"), options, "ams1", "ams2");
    return hudiTable;
  }

  private InstantTime getLastCommit() {
    List<TableInstant> commits = hudiTable.table.timeline().commits();
    return commits.get(commits.size() - 1).time();
  }

  private CompletableFuture<List<String>> startProcedure(
      String procedure, String parameter, InstantTime time) {
    spark.runSql("", "drop table if exists trips");
    spark.runSql("", "create table trips using hudi location '" + hudiTable.trips.path + "'");
    return spark.startSql(
        "call %s(table => 'trips', %s => '%s')".formatted(procedure, parameter, time));
  }

  private long countClusterings() {
    return hudiTable.table.timeline().commits().stream()
        .filter(hudiTable.table.store()::isPlan)
        .count();
  }

  @Test
  void streamWithAsyncClusteringInsertsOneRowOnce() {
    createTable(ASYNC_CLUSTERING)
        .adoptTable()
        .options
        .put("hoodie.datasource.write.operation", "insert");
    spark.writeMicroBatch(
        hudiTable.trips.path, hudiTable.options, hudiTable.trips.selectRows(2, "ams3"));
    spark.stopStream(hudiTable.trips.path);
    hudiTable.requireRightRows();
  }

  @Test
  void streamThatCancelsItsOwnPlanRunsOnAndClustersLater() {
    createTable(ASYNC_CLUSTERING).adoptTable("clustering.executor=hudi", "abort.grace=0s");
    InstantTime plan;
    try (Gate gate = spark.holdAfterWriting("\\.clustering\\.inflight$")) {
      spark.writeMicroBatch(
          hudiTable.trips.path, hudiTable.options, hudiTable.trips.selectRows(2, "ams1"));
      gate.awaitArrival(new CompletableFuture<>());
      plan = hudiTable.table.timeline().pending().get(0).time();
      spark.writeMicroBatch(
          hudiTable.trips.path, hudiTable.options, hudiTable.trips.selectRows(3, "ams1"));
    }
    hudiTable.awaitAbort(plan);
    spark.writeMicroBatch(
        hudiTable.trips.path, hudiTable.options, hudiTable.trips.selectRows(4, "ams2"));
    Gate.waitUntil(() -> countClusterings() > 0, "the stream's clustering");
    spark.stopStream(hudiTable.trips.path);
    hudiTable.requireRightRows();
  }

  @Test
  void streamWritesABatchOnceAlthoughMaintenanceFinishesItsClean() {
    createTable(Map.of("hoodie.metadata.enable", "false", "hoodie.clean.commits.retained", "1"))
        .adoptTable();
    hudiTable.upsert(2, "ams1");
    hudiTable.upsert(3, "ams1");
    hudiTable.options.put("hoodie.datasource.write.operation", "insert");
    String rows = hudiTable.trips.selectRows(4, "ams3");
    CompletableFuture<Void> batch;
    try (Gate gate = spark.holdAfterWriting("\\.clean\\.inflight$")) {
      batch =
          CompletableFuture.runAsync(
              () -> spark.writeMicroBatch(hudiTable.trips.path, hudiTable.options, rows));
      gate.awaitArrival(batch);
      // Archival takes the clean off the timeline before Hudi can complete it.
      hudiTable.table.configure(
          Map.of("retention", "1commits", "archive.keep", "1", "housekeeping.min-age", "0s"));
      for (int pass = 0; pass < 3; pass++) {
        hudiTable.trips.upsert(5 + pass, "ams2");
        Maintenance.on(hudiTable.table).run();
      }
    }
    batch.join();
    spark.stopStream(hudiTable.trips.path);
    hudiTable.requireRightRows();
  }

  @Test
  void streamCannotRepeatABatchThatFailedAfterItsCommit() {
    createTable(SparkTable.NO_METADATA).adoptTable();
    hudiTable.options.put("hoodie.datasource.write.operation", "insert");
    // The callback runs after the commit, and fails for lack of a URL.
    hudiTable.options.put("hoodie.write.commit.callback.on", "true");
    String rows = hudiTable.trips.selectRows(2, "ams3");

    // After its last attempt, Hudi's sink exits the JVM.
    try (SparkProcess job =
        SparkProcess.start(Engine.SPARK_3_HUDI_1_2, List.of(SparkTable.BUNDLE))) {
      assertThatThrownBy(() -> job.writeMicroBatch(hudiTable.trips.path, hudiTable.options, rows))
          .isInstanceOf(IllegalStateException.class);
    }

    hudiTable.requireRightRows();
  }

  @Test
  void hudisCleanerCountsNoClusteringAndAbortsLeaveWithItsArchiver() {
    createTable(Map.of("hoodie.metadata.enable", "false", "hoodie.clean.commits.retained", "2"))
        .adoptTable("abort.grace=0s");
    InstantTime aborted = Clustering.on(hudiTable.table).newPlan().schedule().orElseThrow().time();
    hudiTable.upsert(2, "ams1");
    List<BaseFile> beingRead = hudiTable.table.snapshot().files();
    for (String column : List.of("fare", "id", "fare")) {
      Clustering.on(hudiTable.table).newPlan().sortBy(column).run();
    }

    hudiTable.upsert(3, "ams1");
    assertThat(countClusterings()).isEqualTo(3);
    assertThat(beingRead).allMatch(file -> hudiTable.table.storage().stat(file.path()).isPresent());

    hudiTable.archiveWithHudi();
    hudiTable.upsert(4, "ams1");
    Gate.waitUntil(
        () -> hudiTable.table.timeline().find(aborted).isEmpty(), "the archival of " + aborted);
    hudiTable.requireRightRows();
  }

  @Test
  void mergeOnReadSessionUpdatesAfterAnotherSessionClustered() {
    createTable(Map.of("hoodie.datasource.write.table.type", "MERGE_ON_READ")).adoptTable();
    spark.runSql("stale", "create table mor using hudi location '" + hudiTable.trips.path + "'");
    spark.runSql("stale", "select * from mor");
    SparkProcess.awaitJob(hudiTable.startWithHudi(hudiTable.scheduleWithHudi()));

    spark.runSql("stale", "update mor set fare = 2 where id = 'ams1'");

    assertThat(spark.read(hudiTable.trips.path, "id, fare")).containsExactly("ams1|2", "ams2|1");
  }

  @Test
  void rollbackOfAClusteredWriteIsRejected() {
    createTable(Map.of()).adoptTable().upsert(666, "ams1");
    InstantTime bad = getLastCommit();
    Clustering.on(hudiTable.table).newPlan().run();
    InstantTime clustering = getLastCommit();

    assertThatThrownBy(
            () -> SparkProcess.awaitJob(startProcedure("rollback_to_instant", "instant_time", bad)))
        .hasMessageContaining("the later commits [" + clustering + "]");
    assertThat(hudiTable.table.timeline().pending()).isEmpty();

    SparkProcess.awaitJob(startProcedure("rollback_to_instant", "instant_time", clustering));
    SparkProcess.awaitJob(startProcedure("rollback_to_instant", "instant_time", bad));
    hudiTable.trips.model.put("ams1", 1L);
    hudiTable.requireRightRows();
  }

  @Test
  void latestWriteCanBeRolledBackAfterMaintenanceCompactedTheMetadataTable() {
    createTable(Map.of()).adoptTable();
    IntStream.range(2, 12).forEach(fare -> hudiTable.trips.upsert(fare, "ams1"));
    hudiTable.trips.upsert(666, "ams2");
    Maintenance.on(hudiTable.table).run();
    assertThat(hudiTable.table.store().getMetadataTable().findLastCompaction()).isPresent();
    hudiTable.requireRightRows();

    SparkProcess.awaitJob(startProcedure("rollback_to_instant", "instant_time", getLastCommit()));

    hudiTable.trips.model.put("ams2", 1L);
    hudiTable.requireRightRows();
  }

  @Test
  void noServiceActsDuringARestore() {
    createTable(Map.of()).adoptTable();
    InstantTime saved = getLastCommit();
    SparkProcess.awaitJob(startProcedure("create_savepoint", "commit_time", saved));
    SparkProcess.awaitJob(
        spark.startWrite(hudiTable.trips.path, hudiTable.options, Trips.buildQuery(666, "ams1")));

    CompletableFuture<List<String>> restore;
    try (Gate gate =
        spark.holdAfterWriting("trips/\\.hoodie/timeline/\\d+\\.rollback\\.inflight$")) {
      restore = startProcedure("rollback_to_savepoint", "instant_time", saved);
      gate.awaitArrival(restore);
      assertThatThrownBy(() -> Maintenance.on(hudiTable.table).run())
          .hasMessageContaining("while the restore");
      assertThatThrownBy(() -> Clustering.on(hudiTable.table).newPlan().run())
          .hasMessageContaining("while the restore");
    }
    assertThat(SparkProcess.awaitJob(restore)).containsExactly("true");

    Maintenance.on(hudiTable.table).run();
    Clustering.on(hudiTable.table).newPlan().run();
    hudiTable.requireRightRows();
  }

  @Test
  void restoreUndoesAClusteringThatCompletedAfterHudiReadTheTimeline() {
    createTable(SparkTable.NO_METADATA).adoptTable();
    InstantTime saved = getLastCommit();
    SparkProcess.awaitJob(startProcedure("create_savepoint", "commit_time", saved));
    SparkProcess.awaitJob(
        spark.startWrite(hudiTable.trips.path, hudiTable.options, Trips.buildQuery(666, "ams1")));
    Clustering.on(hudiTable.table).newPlan().run();
    List<InstantFile> files =
        hudiTable.table.timeline().find(getLastCommit()).orElseThrow().files();
    StoragePath hidden = StoragePath.of(".hoodie/hidden");
    files.forEach(
        file -> hudiTable.table.storage().move(file.path(), hidden.resolve(file.path().name())));

    CompletableFuture<List<String>> restore;
    try (Gate gate = spark.holdAfterWriting("\\.restore\\.requested$")) {
      restore = startProcedure("rollback_to_savepoint", "instant_time", saved);
      gate.awaitArrival(restore);
      files.forEach(
          file -> hudiTable.table.storage().move(hidden.resolve(file.path().name()), file.path()));
    }

    assertThat(SparkProcess.awaitJob(restore)).containsExactly("true");
    hudiTable.requireRightRows();
  }

  @Test
  void writeWithoutHeartbeatBlocksAdoptionAndOutlivesMaintenanceAndAPlan() {
    createTable(Map.of());
    CompletableFuture<List<String>> write;
    try (Gate gate = hudiTable.holdAfterDataFile()) {
      write =
          spark.startClientUpsert(
              hudiTable.trips.path, hudiTable.options, hudiTable.trips.selectRows(2, "ams1"));
      gate.awaitArrival(write);
      assertThatThrownBy(hudiTable.table::adopt).hasMessageContaining("may still be running");
    }
    SparkProcess.awaitJob(write);

    hudiTable.adoptTable("plan.writer-wait=1s");
    try (Gate gate =
        spark.holdAfterWriting("trips/\\.hoodie/timeline/\\d+\\.commit\\.requested$")) {
      write =
          spark.startClientUpsert(
              hudiTable.trips.path, hudiTable.options, hudiTable.trips.selectRows(3, "ams2"));
      gate.awaitArrival(write);
      Maintenance.on(hudiTable.table).run();
      Clustering clustering = Clustering.on(hudiTable.table);
      assertThat(clustering.run(clustering.newPlan().schedule().orElseThrow()))
          .isInstanceOf(Outcome.Aborted.class);
    }
    SparkProcess.awaitJob(write);
    hudiTable.requireRightRows();
  }

  @Test
  void writeClientWithTheTablesPropertiesCancelsAPlanAndRegistersItsHeartbeatTimeout() {
    createTable(Map.of("hoodie.client.heartbeat.tolerable.misses", "30")).adoptTable();
    InstantTime plan = Clustering.on(hudiTable.table).newPlan().schedule().orElseThrow().time();
    hudiTable.options.putAll(
        HudiWriterProperties.getJobProperties(
            hudiTable.table.config(), hudiTable.table.settings()));

    CompletableFuture<List<String>> write;
    try (Gate gate = hudiTable.holdAfterDataFile()) {
      write =
          spark.startClientUpsert(
              hudiTable.trips.path, hudiTable.options, hudiTable.trips.selectRows(2, "ams1"));
      gate.awaitArrival(write);
      InstantTime time =
          hudiTable.table.timeline().find(plan).orElseThrow().cancelRequests().get(0);
      assertThat(hudiTable.table.store().getWriterRegistry().findHeartbeatTimeout(time))
          .contains(Duration.ofMinutes(30));
    }
    SparkProcess.awaitJob(write);

    hudiTable.awaitAbort(plan);
    hudiTable.requireRightRows();
    assertThat(Doctor.on(hudiTable.table).examine()).isEmpty();
  }

  @Test
  void checkpointOfALongWriteIsRepeatedAsItCompletes() {
    createTable(SparkTable.NO_METADATA).adoptTable();
    Map<String, String> checkpoint =
        Map.of(
            "hoodie.datasource.write.commitmeta.key.prefix",
            "deltastreamer.",
            "deltastreamer.checkpoint.key",
            "topic,0:7");
    CompletableFuture<List<String>> write;
    try (Gate gate = hudiTable.holdAfterDataFile()) {
      write = hudiTable.startWrite(checkpoint, 2, "ams1");
      gate.awaitArrival(write);
      IntStream.range(0, 35).forEach(fare -> hudiTable.trips.upsert(fare + 1, "ber1"));
    }
    SparkProcess.awaitJob(write);

    TableInstant last = hudiTable.table.timeline().find(getLastCommit()).orElseThrow();
    assertThat(hudiTable.table.store().getInstantReader().readCommit(last).extra())
        .containsEntry("deltastreamer.checkpoint.key", "topic,0:7");
    hudiTable.requireRightRows();
  }

  @Test
  void hudiKeepsClusteringATableThatTurnsToSchemaOnRead() {
    createTable(SparkTable.NO_METADATA).adoptTable();
    hudiTable.options.put("hoodie.schema.on.read.enable", "true");
    hudiTable.options.put("hoodie.datasource.write.reconcile.schema", "true");
    hudiTable.upsert(2, "ams1");

    hudiTable.options.put("hoodie.clustering.plan.strategy.sort.columns", "fare,id");
    hudiTable.options.put("hoodie.layout.optimize.strategy", "ZORDER");
    SparkProcess.awaitJob(hudiTable.startWrite(INLINE_CLUSTERING, 3, "ams2"));

    assertThat(countClusterings()).isOne();
    assertThat(Clustering.on(hudiTable.table).findLastOrder())
        .isEqualTo(RowOrder.zOrder(List.of("fare", "id")));
    assertThat(hudiTable.table.settings().text(Setting.CLUSTERING_EXECUTOR)).isEqualTo("hudi");
    hudiTable.requireRightRows();
  }

  @Test
  void adoptionLeavesTheClusteringOfABucketIndexTableToHudi() {
    createTable(Map.of("hoodie.index.type", "BUCKET", "hoodie.metadata.enable", "false"))
        .adoptTable();
    assertThat(hudiTable.table.settings().text(Setting.CLUSTERING_EXECUTOR)).isEqualTo("hudi");
  }
}
