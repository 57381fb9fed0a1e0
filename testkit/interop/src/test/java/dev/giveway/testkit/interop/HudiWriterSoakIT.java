package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import dev.giveway.clustering.Clustering;
import dev.giveway.table.Snapshot;
import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.SparkProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/**
 * Hudi upserts of one hot partition, among ten that are being clustered without a pause. {@code
 * -Dgiveway.upserts=200} sets the length, and {@code -Dgiveway.peers} runs Hudi alone as well.
 */
class HudiWriterSoakIT {
  private static final int UPSERTS = Integer.getInteger("giveway.upserts", 20);
  private static final List<String> COLD =
      List.of("ber", "cph", "dub", "edi", "fra", "gva", "hel", "ist", "krk");
  private static final String PREFER_WRITER =
      "org.apache.hudi.client.transaction.PreferWriterConflictResolutionStrategy";

  @TempDir Path directory;

  @Test
  void noWriteFailsAndWhatWritersLeaveAloneIsClustered() {
    try (SparkProcess spark =
        SparkProcess.start(Engine.SPARK_3_HUDI_1_2, List.of(SparkTable.BUNDLE))) {
      try (SparkTable hudiTable =
          createTable(spark, "giveway", Map.of()).adoptTable("abort.grace=5s")) {
        Clustering clustering = Clustering.on(hudiTable.table);
        Result result = run(hudiTable, () -> clustering.newPlan().run());
        System.out.println("Giveway: " + result);
        assertThat(result).isEqualTo(new Result(0, COLD.size(), true));
      }
      if (Boolean.getBoolean("giveway.peers")) {
        Map<String, String> locked =
            Map.of(
                "hoodie.write.concurrency.mode",
                "optimistic_concurrency_control",
                "hoodie.write.lock.provider",
                "org.apache.hudi.client.transaction.lock.InProcessLockProvider");
        Map<String, String> preferring = new HashMap<>(locked);
        preferring.put("hoodie.write.lock.conflict.resolution.strategy", PREFER_WRITER);
        Map.of("default", locked, "prefer-writer", preferring)
            .forEach((name, options) -> {
              try (SparkTable hudiTable = createTable(spark, name, options)) {
                System.out.println(
                    "Hudi, "
                        + name
                        + ": "
                        + run(
                            hudiTable,
                            () ->
                                SparkProcess.awaitJob(
                                    hudiTable.startClustering(
                                        spark, "op => 'scheduleandexecute'"))));
              }
            });
      }
    }
  }

  private record Result(int failedWrites, long coldPartitionsClustered, boolean rightRows) {}

  private SparkTable createTable(SparkProcess spark, String name, Map<String, String> more) {
    Map<String, String> options = new HashMap<>(SparkTable.NO_METADATA);
    options.putAll(more);
    String[] ids =
        Stream.concat(Stream.of("ams"), COLD.stream())
            .flatMap(city -> Stream.of(city + 1, city + 2))
            .toArray(String[]::new);
    return new SparkTable(spark, directory.resolve(name), options, ids);
  }

  /** Each upsert updates an old row and adds a small file, so there is always something to plan. */
  private static Result run(SparkTable hudiTable, Runnable clusterOnce) {
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Void> clustering =
        CompletableFuture.runAsync(
            () -> {
              while (writing.get()) {
                try {
                  clusterOnce.run();
                } catch (IllegalStateException stockJobFailed) {
                  LoggerFactory.getLogger(HudiWriterSoakIT.class)
                      .debug("Trying again", stockJobFailed);
                }
                Environment.system().sleep(Duration.ofMillis(300));
              }
            },
            task -> new Thread(task).start());
    int failed = 0;
    for (int i = 0; i < UPSERTS; i++) {
      Map<String, Long> before = Map.copyOf(hudiTable.trips.model);
      try {
        hudiTable.upsert(2 + i, "ams" + (1 + i % 2), "ams" + (3 + i));
      } catch (IllegalStateException e) {
        System.err.println(e.getMessage().lines().findFirst().orElseThrow());
        failed++;
        hudiTable.trips.model.clear();
        hudiTable.trips.model.putAll(before);
      }
    }
    writing.set(false);
    clustering.join();
    Snapshot snapshot = hudiTable.table.snapshot();
    return new Result(
        failed,
        COLD.stream().filter(city -> snapshot.files(city).size() == 1).count(),
        hudiTable
            .spark
            .read(hudiTable.trips.path, "id, fare")
            .equals(hudiTable.trips.getExpectedRows()));
  }
}
