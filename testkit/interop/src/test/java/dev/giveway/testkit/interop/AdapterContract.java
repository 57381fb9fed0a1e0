package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringAttempt;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.clustering.Rewriter;
import dev.giveway.maintenance.Doctor;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Outcome;
import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.Gate;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hudi writers and clustering jobs that have the bundle, and no other change. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class AdapterContract {
  private static final String[] IDS = {"ams1", "ams2", "ams3"};

  SparkProcess spark;
  @TempDir Path directory;

  abstract Engine getEngine();

  @BeforeAll
  void startSpark() {
    spark = SparkProcess.start(getEngine(), List.of(SparkTable.BUNDLE));
  }

  @AfterAll
  void stopSpark() {
    spark.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void writerCommitsFirstTryInEveryOrderBesideGivewaysClustering(boolean metadata) {
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, Map.of("hoodie.metadata.enable", "" + metadata), IDS)
            .adoptTable()) {
      Clustering clustering = Clustering.on(hudiTable.table);

      InstantTime requested = schedulePlan(hudiTable).time();
      hudiTable.upsert(2, "ams1");
      hudiTable.awaitAbort(requested);
      assertThat(
              ((Outcome.Aborted)
                      ClusteringPlans.on(hudiTable.table).findOutcome(requested).orElseThrow())
                  .requestedBy())
          .isEqualTo(lastCommit(hudiTable));

      hudiTable.addFiles("ber1", "ber2");
      try (ClusteringAttempt attempt = clustering.begin(schedulePlan(hudiTable, "ber"));
          Gate gate = hudiTable.holdAfterDataFile()) {
        attempt.rewrite(Rewriter.parquet());
        CompletableFuture<List<String>> upsert = hudiTable.startWrite(Map.of(), 3, "ber1");
        gate.awaitArrival(upsert);
        assertThat(hudiTable.table.timeline().pending())
            .as("cancelled before the commit")
            .anyMatch(TableInstant::cancelRequested);
        gate.close();
        SparkProcess.awaitJob(upsert);
        assertThat(attempt.finish()).isInstanceOf(Outcome.Aborted.class);
      }

      hudiTable.addFiles("cph1", "cph2", "dub1", "dub2", "dub3");
      assertThat(clusterBehind(hudiTable, "cph", () -> hudiTable.startPadding(4, "cph4")))
          .isInstanceOf(Outcome.Aborted.class);

      // An upsert has declared by then, so the plan leaves its group out and both commit.

      assertThat(clusterBehind(hudiTable, "dub", () -> hudiTable.startWrite(Map.of(), 5, "dub1")))
          .isInstanceOf(Outcome.Completed.class);
      assertThat(hudiTable.table.snapshot().files("dub")).hasSize(2);

      hudiTable.requireRightRows();
      hudiTable.archiveWithHudi();
      hudiTable.requireRightRows();
      assertThat(hudiTable.table.config().hasMetadataTable()).isEqualTo(metadata);
      assertThat(Doctor.on(hudiTable.table).examine()).isEmpty();
    }
  }

  /** Plans and finishes while a writer has written its files and has yet to commit. */
  private Outcome clusterBehind(
      SparkTable hudiTable, String partition, Supplier<CompletableFuture<List<String>>> writer) {
    try (Gate gate = hudiTable.holdAfterDataFile()) {
      CompletableFuture<List<String>> write = writer.get();
      gate.awaitArrival(write);
      try (ClusteringAttempt attempt =
          Clustering.on(hudiTable.table).begin(schedulePlan(hudiTable, partition))) {
        attempt.rewrite(Rewriter.parquet());
        CompletableFuture<Outcome> outcome =
            CompletableFuture.supplyAsync(attempt::finish, task -> new Thread(task).start());
        assertThatThrownBy(() -> outcome.get(1, TimeUnit.SECONDS))
            .as("the plan waits")
            .isInstanceOf(TimeoutException.class);
        gate.close();
        SparkProcess.awaitJob(write);
        return outcome.join();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE,true", "MERGE_ON_READ,false"})
  void writerCommitsFirstTryInEveryOrderBesideHudisClustering(String type, boolean metadata) {
    Map<String, String> options =
        Map.of("hoodie.datasource.write.table.type", type, "hoodie.metadata.enable", "" + metadata);
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, options, IDS).adoptTable("clustering.executor=hudi")) {
      cancelBeforeAndDuringTheRun(hudiTable);

      try (Gate gate = hudiTable.holdAfterDataFile()) {
        CompletableFuture<List<String>> insert = hudiTable.startPadding(4, "ams4");
        gate.awaitArrival(insert);
        InstantTime plan = hudiTable.scheduleWithHudi();
        CompletableFuture<List<String>> job;
        try (Gate written = hudiTable.holdAfterDataFile()) {
          job = hudiTable.startWithHudi(plan);
          written.awaitArrival(job);
        }
        assertThatThrownBy(() -> job.get(5, TimeUnit.SECONDS))
            .as("the plan waits")
            .isInstanceOf(TimeoutException.class);
        gate.close();
        SparkProcess.awaitJob(insert);
        assertThatThrownBy(() -> SparkProcess.awaitJob(job)).hasMessageContaining("gave way");
        hudiTable.awaitAbort(plan);
      }

      InstantTime undisturbed = hudiTable.scheduleWithHudi();
      SparkProcess.awaitJob(hudiTable.startWithHudi(undisturbed));
      assertThat(hudiTable.trips.getState(undisturbed)).isEqualTo(State.COMPLETED);
      hudiTable.requireRightRows();
      hudiTable.archiveWithHudi();
      hudiTable.requireRightRows();
    }
  }

  private void cancelBeforeAndDuringTheRun(SparkTable hudiTable) {
    InstantTime requested = hudiTable.scheduleWithHudi();
    hudiTable.upsert(2, "ams1");
    hudiTable.awaitAbort(requested);

    InstantTime running = hudiTable.scheduleWithHudi();
    try (Gate gate = hudiTable.holdAfterDataFile()) {
      CompletableFuture<List<String>> job = hudiTable.startWithHudi(running);
      gate.awaitArrival(job);
      assertThat(hudiTable.table.store().getHeartbeats().isAlive(running)).isTrue();
      hudiTable.upsert(3, "ams2");
      // The job ends while its task is still held.
      assertThatThrownBy(() -> SparkProcess.awaitJob(job)).hasMessageContaining("gave way");
      assertThat(hudiTable.trips.getState(running)).isEqualTo(State.ABORTED);
    }
  }

  @Test
  void bucketIndexTableCancelsPlansAndKeepsTwoWritersOutOfOneNewBucket() {
    Map<String, String> options =
        Map.of(
            "hoodie.metadata.enable",
            "false",
            "hoodie.index.type",
            "BUCKET",
            "hoodie.bucket.index.num.buckets",
            "1",
            "hoodie.bucket.index.hash.field",
            "id",
            "hoodie.clustering.plan.strategy.class",
            "org.apache.hudi.client.clustering.plan.strategy.SparkSingleFileSortPlanStrategy",
            "hoodie.clustering.plan.strategy.sort.columns",
            "fare");
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, options, IDS).adoptTable("clustering.executor=hudi")) {
      // Hudi schedules such a plan and then cannot run it, so without Giveway it blocks for good.
      InstantTime plan = hudiTable.scheduleWithHudi();
      hudiTable.upsert(2, "ams1");
      hudiTable.awaitAbort(plan);

      try (Gate gate = hudiTable.holdAfterDataFile()) {
        CompletableFuture<List<String>> loser = hudiTable.startWrite(Map.of(), 4, "ber1");
        gate.awaitArrival(loser);
        hudiTable.upsert(5, "ber1");
        gate.close();
        assertThatThrownBy(() -> SparkProcess.awaitJob(loser))
            .hasMessageContaining("HoodieWriteConflictException");
      }
      hudiTable.requireRightRows();
    }
  }

  @Test
  void resizingOfBucketsIsLeftToHudi() {
    Map<String, String> options =
        Map.of(
            "hoodie.metadata.enable",
            "false",
            "hoodie.datasource.write.table.type",
            "MERGE_ON_READ",
            "hoodie.index.type",
            "BUCKET",
            "hoodie.index.bucket.engine",
            "CONSISTENT_HASHING",
            "hoodie.bucket.index.hash.field",
            "id",
            "hoodie.bucket.index.num.buckets",
            "1",
            "hoodie.bucket.index.max.num.buckets",
            "2",
            "hoodie.bucket.index.split.threshold",
            "0.001");
    try (SparkTable hudiTable = new SparkTable(spark, directory, options, IDS).adoptTable()) {
      InstantTime plan = hudiTable.scheduleWithHudi();
      assertThatThrownBy(() -> hudiTable.table.cancel(plan, "a test"))
          .hasMessageContaining("bucket resizing");
      SparkProcess.awaitJob(hudiTable.startWithHudi(plan));
      assertThat(hudiTable.trips.getState(plan)).isEqualTo(State.COMPLETED);
      hudiTable.upsert(2, "ams1", "ams4");
      hudiTable.requireRightRows();
    }
  }

  @Test
  void overwriteCancelsAPlanAndAPlanThatCannotBeCancelledRejectsAWriter() {
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, SparkTable.NO_METADATA, "ams1", "ams2", "ber1", "ber2")
            .adoptTable()) {
      InstantTime plan = schedulePlan(hudiTable).time();
      hudiTable.trips.model.keySet().removeIf(id -> id.startsWith("ams"));
      SparkProcess.awaitJob(
          hudiTable.startWrite(
              Map.of("hoodie.datasource.write.operation", "insert_overwrite"), 2, "ams9"));
      hudiTable.awaitAbort(plan);

      ClusteringPlan firm =
          Clustering.on(hudiTable.table).newPlan().notCancellable().schedule().orElseThrow();
      assertThatThrownBy(() -> SparkProcess.awaitJob(hudiTable.startWrite(Map.of(), 3, "ber1")))
          .hasMessageContaining("is not cancellable");
      hudiTable.trips.selectRows(1, "ber1");
      hudiTable
          .table
          .store()
          .getHeartbeats()
          .listInstants()
          .forEach(hudiTable.table.store().getHeartbeats()::deleteHeartbeat);
      assertThat(Clustering.on(hudiTable.table).run(firm)).isInstanceOf(Outcome.Completed.class);
      hudiTable.requireRightRows();
    }
  }

  @Test
  void writerMakesTheFirstCommitOfATableThatGivewayCreated() {
    try (Trips trips = Trips.create(directory)) {
      SparkProcess.awaitJob(
          spark.startWrite(trips.path, Map.of(), trips.selectRows(1, "ams1", "ams2")));
      trips.upsert(2, "ams1");
      assertThat(trips.table.config().hasMetadataTable()).isTrue();
      assertThat(spark.read(trips.path, "id, fare")).isEqualTo(trips.getExpectedRows());
      assertThat(Doctor.on(trips.table).examine()).isEmpty();
    }
  }

  @Test
  void hudisClusteringIsRejectedByDefault() {
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, SparkTable.NO_METADATA, IDS).adoptTable()) {
      try (ClusteringAttempt attempt =
          Clustering.on(hudiTable.table).begin(schedulePlan(hudiTable))) {
        List<TableInstant> before = hudiTable.table.timeline().instants();
        assertThatThrownBy(() ->
                SparkProcess.awaitJob(
                    hudiTable.startClustering(spark, "op => 'scheduleandexecute'")))
            .hasMessageContaining("clustering.executor=hudi");
        assertThat(hudiTable.table.timeline().instants()).isEqualTo(before);

        hudiTable.options.putAll(
            Map.of(
                "hoodie.clustering.inline", "true", "hoodie.clustering.inline.max.commits", "1"));
        hudiTable.upsert(2, "ber1");
        hudiTable.upsert(2, "ber2");
        attempt.rewrite(Rewriter.parquet());
        assertThat(attempt.finish()).isInstanceOf(Outcome.Completed.class);
      }
      assertThat(hudiTable.table.snapshot().files("ber")).hasSize(2);
      hudiTable.requireRightRows();
    }
  }

  @Test
  void writerWithInlineClusteringDoesNotThrowOverACancelledPlan() {
    Map<String, String> inline =
        Map.of("hoodie.clustering.inline", "true", "hoodie.clustering.inline.max.commits", "1");
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, SparkTable.NO_METADATA, IDS)
            .adoptTable("clustering.executor=hudi")) {
      CompletableFuture<List<String>> writer;
      try (Gate gate = spark.holdAfterWriting("\\.clustering\\.inflight$")) {
        writer = hudiTable.startWrite(inline, 2, "ams1");
        gate.awaitArrival(writer);
        hudiTable.trips.upsert(3, "ams2");
      }
      SparkProcess.awaitJob(writer);
      SparkProcess.awaitJob(hudiTable.startWrite(inline, 4, "ams3"));
      assertThat(hudiTable.table.snapshot().files()).hasSize(3);

      hudiTable.table.configure(Map.of("abort.grace", "0s"));
      Maintenance.on(hudiTable.table).run();
      SparkProcess.awaitJob(hudiTable.startWrite(inline, 5, "ams3"));
      assertThat(hudiTable.table.snapshot().files()).hasSize(1);
      hudiTable.requireRightRows();
    }
  }

  @Test
  void secondJobOnOnePlanLosesNoUpdate() {
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, SparkTable.NO_METADATA, IDS)
            .adoptTable("clustering.executor=hudi")) {
      InstantTime plan = hudiTable.scheduleWithHudi();
      CompletableFuture<List<String>> first;
      try (Gate gate = hudiTable.holdAfterDataFile()) {
        first = hudiTable.startWithHudi(plan);
        gate.awaitArrival(first);
        assertThatThrownBy(() -> SparkProcess.awaitJob(hudiTable.startWithHudi(plan)))
            .hasMessageContaining("Exception");
      }
      first.handle((rows, failure) -> rows).join();
      Gate.waitUntil(() -> hudiTable.table.timeline().pending().isEmpty(), "the end of the plan");
      // Hudi 1.1 has no hook ahead of the second job's rollback, which ends the plan.
      assertThat(hudiTable.trips.getState(plan))
          .isEqualTo(getEngine() == Engine.SPARK_3_HUDI_1_1 ? State.ABORTED : State.COMPLETED);
      hudiTable.upsert(2, "ams1");
      hudiTable.requireRightRows();
    }
  }

  @Test
  void tableKeepsTheHudiLockThatItsJobsUse() {
    String provider = "org.apache.hudi.client.transaction.lock.FileSystemBasedLockProvider";
    Map<String, String> options =
        Map.of(
            "hoodie.metadata.enable",
            "false",
            "hoodie.write.lock.provider",
            provider,
            "hoodie.write.concurrency.mode",
            "optimistic_concurrency_control");
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, options, IDS)
            .adoptTable("lock.provider=hudi://" + provider)) {
      InstantTime plan = schedulePlan(hudiTable).time();
      CompletableFuture<Object> change;
      CompletableFuture<List<String>> upsert;
      try (Gate gate = spark.holdAfterWriting("\\.commit\\.requested$")) {
        upsert = hudiTable.startWrite(Map.of(), 2, "ams1");
        gate.awaitArrival(upsert);
        change =
            CompletableFuture.supplyAsync(
                () -> hudiTable.table.configure(Map.of("plan.expiry", "1h")),
                task -> new Thread(task).start());
        assertThatThrownBy(() -> change.get(2, TimeUnit.SECONDS))
            .as("Giveway waits for Hudi's lock")
            .isInstanceOf(TimeoutException.class);
      }
      change.join();
      SparkProcess.awaitJob(upsert);
      hudiTable.awaitAbort(plan);
      hudiTable.requireRightRows();
    }
  }

  private static ClusteringPlan schedulePlan(SparkTable hudiTable) {
    return schedulePlan(hudiTable, "ams");
  }

  private static ClusteringPlan schedulePlan(SparkTable hudiTable, String partition) {
    return Clustering.on(hudiTable.table)
        .newPlan()
        .partitions(List.of(partition))
        .schedule()
        .orElseThrow();
  }

  private static InstantTime lastCommit(SparkTable hudiTable) {
    List<TableInstant> commits = hudiTable.table.timeline().commits();
    return commits.get(commits.size() - 1).time();
  }
}
