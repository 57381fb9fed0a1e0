package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.maintenance.Doctor;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.SparkLauncher;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.InstantTime;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Processes whose zone is not the table's, on tables with a metadata table. */
class TimeZonesIT {
  private static final ZoneId TOKYO = ZoneId.of("Asia/Tokyo");
  private static SparkProcess spark;

  @TempDir Path directory;

  @BeforeAll
  static void startSpark() {
    spark =
        SparkProcess.start(
            SparkLauncher.of(Engine.SPARK_3_HUDI_1_2, List.of(SparkTable.BUNDLE)).withZone(TOKYO));
  }

  @AfterAll
  static void stopSpark() {
    spark.close();
  }

  /** Writes to all its tables at once, until each metadata table has been compacted and beyond. */
  public static final class Writer {
    public static void main(String[] paths) {
      PrintStream replies = System.out;
      System.setOut(System.err);
      Stream.of(paths)
          .map(path ->
              CompletableFuture.runAsync(() -> write(path), task -> new Thread(task).start()))
          .toList()
          .forEach(CompletableFuture::join);
      replies.println("done");
    }

    private static void write(String path) {
      try (Trips trips =
          new Trips(Table.builder(path).housekeeping(Housekeeping.NONE).open(), Path.of(path))) {
        InstantTime start = trips.table.timeline().lastTime().orElseThrow();
        while (trips
            .table
            .store()
            .getMetadataTable()
            .findLastCompaction()
            .filter(start::isBefore)
            .isEmpty()) {
          trips.upsert(2, "ams1");
          Maintenance.on(trips.table).run();
        }
        trips.upsert(3, "ams1", "ber1");
      }
    }
  }

  /** Made by Giveway, since plain Hudi would wait nine hours after a write in Tokyo's time. */
  private SparkTable createUtcTable(Map<String, String> options) {
    Trips.create(directory.resolve("trips")).close();
    return new SparkTable(spark, directory.resolve("trips"), options, "ams1", "ams2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"America/Los_Angeles", "Pacific/Kiritimati"})
  void oneProcessWritesAndMaintainsTablesOfTwoOtherZones(String zone) {
    try (SparkTable utc = createUtcTable(Map.of());
        SparkTable local = new SparkTable(spark, directory.resolve("local"), Map.of(), "ams1")) {
      local.table.adopt(TOKYO);
      try (ChildJvm writer =
          ChildJvm.start(Map.of("TZ", zone), Writer.class, utc.trips.path, local.trips.path)) {
        assertThat(writer.readLine()).isEqualTo("done");
      }
      for (SparkTable hudiTable : List.of(utc, local)) {
        hudiTable.trips.selectRows(3, "ams1", "ber1");
        hudiTable.upsert(4, "ber2");
        hudiTable.requireRightRows();
        assertThat(Doctor.on(hudiTable.table).examine()).isEmpty();
      }
    }
  }

  @Test
  void hudisClusteringDatesItsInstantsInTheTablesZone() {
    try (SparkTable utc =
        createUtcTable(SparkTable.NO_METADATA).adoptTable("clustering.executor=hudi")) {
      new SparkTable(spark, directory.resolve("local"), SparkTable.NO_METADATA, "ams1").close();
      SparkProcess.awaitJob(utc.startWithHudi(utc.scheduleWithHudi()));

      assertThat(utc.table.timeline().lastTime().orElseThrow().moment(ZoneOffset.UTC).orElseThrow())
          .isBefore(Instant.now());
      assertThat(Doctor.on(utc.table).examine()).isEmpty();
    }
  }

  @Test
  void writerInAnotherZoneThanALocalTablesIsRejected() {
    try (SparkTable local = new SparkTable(spark, directory, SparkTable.NO_METADATA, "ams1")) {
      local.table.adopt(ZoneId.of("Pacific/Kiritimati"));
      assertThatThrownBy(() -> local.upsert(2, "ams1"))
          .hasMessageContaining("-Duser.timezone=Pacific/Kiritimati");
      assertThat(local.table.timeline().instants()).hasSize(1);
    }
  }
}
