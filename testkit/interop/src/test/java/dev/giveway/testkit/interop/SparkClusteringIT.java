package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.clustering.Clustering;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.records.TableReader;
import dev.giveway.records.TableWriter;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.testkit.interop.FaultyStores.Signal;
import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.Gate;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clustering on real Spark, with executors in JVMs of their own. */
class SparkClusteringIT {
  private static SparkSubmitProcess driver;
  private static SparkProcess stockSpark;

  private Path directory;
  private Trips trips;

  @BeforeAll
  static void startSpark() throws IOException {
    driver = SparkSubmitProcess.driver();
    stockSpark = SparkProcess.start(Engine.SPARK_3_HUDI_1_2, List.of(SparkSubmitProcess.BUNDLE));
  }

  @AfterAll
  static void stopSpark() {
    driver.close();
    stockSpark.close();
  }

  @BeforeEach
  void createTable(@TempDir Path temporary) {
    directory = temporary.resolve("trips");
    trips = Trips.create(directory);
    trips.upsert(1, "ams1", "ams2", "ams3");
  }

  @AfterEach
  void closeTable() {
    Stream.of(Signal.values()).forEach(signal -> signal.of(directory).delete());
    trips.close();
  }

  private CompletableFuture<String> start(String verb, Signal fault) throws IOException {
    Files.createFile(fault.of(directory).toPath());
    return driver.sendRequest(verb, FaultyStores.PREFIX + directory);
  }

  private void awaitStall(Signal place) {
    Gate.waitUntil(place.of(directory)::exists, "a task to stall " + place);
  }

  /** Lets the stalled attempt create and close its file, and holds it before it can clear up. */
  private void letZombieWrite() {
    assertThat(Signal.BEFORE_CREATE.of(directory).delete()).isTrue();
    awaitStall(Signal.AFTER_CLOSE);
  }

  private List<String> dataFilesOf(InstantTime plan) {
    return trips.table.storage().names(StoragePath.of("ams")).stream()
        .filter(name -> name.contains(plan.value()))
        .toList();
  }

  private List<String> listScratchFiles() {
    return trips.table.storage().names(TablePaths.SCRATCH);
  }

  private InstantTime schedulePlan(Table table) {
    return Clustering.on(table).newPlan().sortBy("fare").schedule().orElseThrow().time();
  }

  private void requireRightRows() {
    assertThat(trips.readByGiveway()).isEqualTo(trips.getExpectedRows());
    assertThat(stockSpark.read(trips.path, "id, fare")).isEqualTo(trips.getExpectedRows());
  }

  @Test
  void aTaskThatFailsAfterWritingIsRetriedAndLeavesOneCopy() throws IOException {
    InstantTime plan = schedulePlan(trips.table);

    assertThat(start("cluster", Signal.FAIL).join()).isEqualTo("Completed");

    assertThat(Signal.FAILED.of(directory)).exists();
    assertThat(dataFilesOf(plan)).hasSize(1);
    assertThat(listScratchFiles()).isEmpty();
    requireRightRows();
  }

  @Test
  void aSlowAttemptThatWritesAfterTheCommitLeavesNoSecondCopy() throws IOException {
    InstantTime plan = schedulePlan(trips.table);
    assertThat(start("speculate", Signal.STALL).join()).isEqualTo("Completed");

    letZombieWrite();

    requireRightRows();
    assertThat(dataFilesOf(plan)).hasSize(1);
    assertThat(listScratchFiles()).containsExactly(plan.value());
    Maintenance.on(trips.table).run();
    assertThat(listScratchFiles()).isEmpty();
  }

  @Test
  void aWriterStopsTheJobAndATaskThatOutlivesTheAbortLeavesNothing() throws IOException {
    InstantTime plan = schedulePlan(trips.table);
    CompletableFuture<String> run = start("cluster", Signal.STALL);
    awaitStall(Signal.BEFORE_CREATE);

    trips.upsert(2, "ams1");

    // The driver answers only when Spark has no active job, and the task is still stalled.
    assertThat(run.join()).isEqualTo("Aborted Completed");
    assertThat(trips.getState(plan)).isEqualTo(State.ABORTED);
    letZombieWrite();
    assertThat(dataFilesOf(plan)).isEmpty();
    requireRightRows();
    assertThat(Signal.AFTER_CLOSE.of(directory).delete()).isTrue();
    Gate.waitUntil(
        () -> trips.table.storage().names(TablePaths.SCRATCH.resolve(plan.value())).isEmpty(),
        "the killed task to delete its file");
  }

  @Test
  void otherPlansCompleteWhileOneIsSlowAndMaintenanceSparesItsFile() throws IOException {
    trips.upsert(1, "ber1", "ber2", "lis1", "lis2");
    CompletableFuture<String> run = start("cluster", Signal.STALL);
    awaitStall(Signal.BEFORE_CREATE);
    letZombieWrite();

    Gate.waitUntil(
        () -> trips.table.timeline().commits().size() == 4 || run.isDone(),
        "two plans to complete");
    Maintenance.on(trips.table).run();
    assertThat(Signal.AFTER_CLOSE.of(directory).delete()).isTrue();

    assertThat(run.join()).isEqualTo("Completed Completed Completed");
    assertThat(trips.table.snapshot().files()).hasSize(3);
    requireRightRows();
  }

  @Test
  void everyFileOfATaskHasItsOwnNameInItsRows() throws IOException {
    TableWriter.on(trips.table)
        .upsert(
            trips.createRows(
                5, IntStream.range(10, 9000).mapToObj(i -> "ams" + i).toArray(String[]::new)));

    assertThat(driver.sendRequest("split", trips.path).join()).startsWith("Completed");

    try (Stream<GenericRecord> rows = TableReader.on(trips.table).withMetaColumns().rows()) {
      assertThat(rows.map(row -> row.get("_hoodie_file_name").toString()).distinct())
          .hasSizeGreaterThan(1)
          .containsExactlyInAnyOrderElementsOf(
              trips.table.snapshot().files().stream().map(file -> file.path().name()).toList());
    }
    requireRightRows();
  }

  @Test
  void aCorruptInputEndsOnlyItsOwnPlan() throws IOException {
    Path input = directory.resolve(trips.table.snapshot().files().get(0).path().value());
    byte[] bytes = Files.readAllBytes(input);
    // The first page, which only the executor reads.
    Arrays.fill(bytes, 4, 40, (byte) -1);
    Files.write(input, bytes);
    trips.upsert(1, "ber1", "ber2");

    assertThat(driver.sendRequest("cluster", trips.path).join())
        .isEqualTo("Aborted Completed DamagedFileException");
  }

  @Test
  void commitsRollbacksAndCleansKeepTheMetadataTableRight(@TempDir Path other) throws IOException {
    try (SparkTable hudiTable =
        new SparkTable(stockSpark, other, Map.of(), "ams1", "ams2", "ber1", "ber2")
            .adoptTable("retention=1commit", "housekeeping.min-age=0", "abort.grace=0s")) {
      List<TableInstant> before = hudiTable.table.timeline().instants();
      assertThat(driver.sendRequest("speculate", hudiTable.trips.path).join())
          .contains("Set spark.speculation=false");
      assertThat(hudiTable.table.timeline().instants()).isEqualTo(before);
      InstantTime crashed = schedulePlan(hudiTable.table);
      try (ChildJvm executor =
          ChildJvm.start(
              MetadataTableIT.DiesBeforeItsCommit.class, hudiTable.trips.path, crashed.value())) {
        assertThat(executor.readLine()).isEqualTo("updated");
      }
      hudiTable.table.store().getHeartbeats().deleteHeartbeat(crashed);

      try (SparkSubmitProcess submit =
          SparkSubmitProcess.command(
              Engine.SPARK_3_HUDI_1_2,
              "cluster",
              hudiTable.trips.path,
              "--sort",
              "fare",
              "--json")) {
        assertThat(submit.readOutput()).startsWith("{").contains("COMPLETED");
        assertThat(submit.awaitExit()).isZero();
      }
      assertThat(hudiTable.trips.getState(crashed)).isEqualTo(State.ABORTED);
      assertThat(hudiTable.table.store().getMetadataTable().loadTimeline().find(crashed)).isEmpty();
      hudiTable.upsert(2, "ams1");
      assertThat(driver.sendRequest("maintain", hudiTable.trips.path).join())
          .isEqualTo("maintained");

      assertThat(hudiTable.table.snapshot().files()).hasSize(2);
      List<String> onDisk =
          hudiTable.table.storage().names(StoragePath.of("ber")).stream()
              .filter(name -> name.endsWith(".parquet"))
              .toList();
      assertThat(onDisk).hasSize(1);
      assertThat(
              SparkProcess.awaitJob(
                  stockSpark.startSql(
                      "select explode(map_keys(map_filter(filesystemMetadata, (name, file) -> not file.isDeleted))) from hudi_metadata('"
                          + hudiTable.trips.path
                          + "') where key = 'ber' and type = 2")))
          .isEqualTo(onDisk);
      hudiTable.requireRightRows();
    }
  }

  @Test
  void theSameBundleRunsOnSpark4() throws IOException {
    try (SparkSubmitProcess submit =
        SparkSubmitProcess.command(Engine.SPARK_4_HUDI_1_2, "cluster", trips.path)) {
      assertThat(submit.readOutput()).containsIgnoringCase("completed");
      assertThat(submit.awaitExit()).isZero();
    }
    assertThat(trips.table.snapshot().files()).hasSize(1);
    requireRightRows();
  }

  @Test
  void aBadOptionIsNamedAndExitsWithTwo() throws IOException {
    try (SparkSubmitProcess submit =
        SparkSubmitProcess.command(
            Engine.SPARK_3_HUDI_1_2, "cluster", trips.path, "--srot", "fare", "--json")) {
      assertThat(submit.readOutput()).contains("Unknown options: '--srot'");
      assertThat(submit.awaitExit()).isEqualTo(2);
    }
  }
}
