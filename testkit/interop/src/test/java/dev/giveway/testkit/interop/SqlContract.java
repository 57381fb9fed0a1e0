package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.clustering.Clustering;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.maintenance.Doctor;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.table.Outcome;
import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.Gate;
import dev.giveway.testkit.stock.SparkLauncher;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Spark SQL on an adopted table of two one-row files, whose host is not in the table's zone. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SqlContract {
  private SparkProcess spark;
  private int tableCount;
  private String name;
  private SparkTable hudiTable;

  abstract Engine getEngine();

  @BeforeAll
  void startSpark() {
    spark =
        SparkProcess.start(
            SparkLauncher.of(getEngine(), List.of(SparkTable.BUNDLE))
                .withZone(ZoneId.of("Asia/Tokyo"))
                .withTimelineServer());
  }

  @AfterAll
  void stopSpark() {
    spark.close();
  }

  @BeforeEach
  void createTable(@TempDir Path directory) {
    name = "trips" + ++tableCount;
    hudiTable =
        new SparkTable(
                spark,
                directory.resolve(name),
                Map.of("hoodie.table.name", name, "hoodie.table.timeline.timezone", "UTC"),
                "ams1",
                "ams2")
            .adoptTable("retention=7commits");
    runSql("create table $t using hudi location '" + hudiTable.trips.path + "'");
  }

  @AfterEach
  void closeTable() {
    hudiTable.close();
  }

  private List<String> runSql(String statement) {
    return spark.runSql(name, statement.replace("$t", name));
  }

  private void cluster() {
    assertThat(Clustering.on(hudiTable.table).newPlan().sortBy("fare").run().outcomes())
        .hasOnlyElementsOfType(Outcome.Completed.class)
        .isNotEmpty();
  }

  private void assertAdoptedWithRows(String... rows) {
    assertThat(spark.read(hudiTable.trips.path, "id, fare")).containsExactly(rows);
    assertThat(hudiTable.table.settings().origin()).isEqualTo(Settings.Origin.ADOPTED);
    assertThat(hudiTable.table.settings().text(Setting.RETENTION)).isEqualTo("7commits");
    assertThat(Doctor.on(hudiTable.table).examine()).isEmpty();
  }

  @Test
  void adoptionSurvivesEachWayOfReplacingTheTable() {
    runSql("truncate table $t");
    runSql("insert into $t (id, city, fare) values ('ams3', 'ams', 3)");
    assertAdoptedWithRows("ams3|3");

    runSql("set hoodie.spark.sql.insert.into.operation=bulk_insert");
    runSql("insert overwrite $t (id, city, fare) values ('ber1', 'ber', 4)");
    assertAdoptedWithRows("ber1|4");

    spark.overwrite(hudiTable.trips.path, hudiTable.options, Trips.buildQuery(5, "ber2"));
    assertAdoptedWithRows("ber2|5");
    assertThat(hudiTable.table.release()).isTrue();
    assertThat(hudiTable.table.config().properties().toString())
        .doesNotContainIgnoringCase("giveway");
  }

  @Test
  void sessionThatReadTheTableBeforeItWasClusteredUpdatesAndDeletes() {
    assertThat(runSql("select id from $t")).containsExactly("ams1", "ams2");
    cluster();
    runSql("update $t set fare = 2 where id = 'ams1'");

    assertThat(runSql("select id, fare from $t")).containsExactly("ams1|2", "ams2|1");
    cluster();
    runSql("delete from $t where id = 'ams2'");
    assertAdoptedWithRows("ams1|2");
    assertThat(hudiTable.table.store().getWriterRegistry().listStatements(Instant.EPOCH)).isEmpty();
  }

  @Test
  void droppingOrTruncatingAPartitionCancelsItsPlanAndNoOther() {
    hudiTable.addFiles("ber1", "ber2", "cph1", "cph2");
    Function<String, InstantTime> schedule =
        city ->
            Clustering.on(hudiTable.table)
                .newPlan()
                .partitions(List.of(city))
                .schedule()
                .orElseThrow()
                .time();
    List<InstantTime> plans = Stream.of("ams", "ber", "cph").map(schedule).toList();

    runSql("alter table $t drop partition (city = 'ams')");
    runSql("truncate table $t partition (city = 'ber')");

    hudiTable.awaitAbort(plans.get(0));
    hudiTable.awaitAbort(plans.get(1));
    assertThat(hudiTable.trips.getState(plans.get(2))).isEqualTo(State.REQUESTED);
    assertAdoptedWithRows("cph1|1", "cph2|1");
  }

  @Test
  void alterTableJoinsTheProtocolInTheTablesZone(@TempDir Path other) {
    // A write to a table of local times leaves Hudi's zone and last time nine hours ahead.
    new SparkTable(spark, other, SparkTable.NO_METADATA, "ams1").close();
    runSql("alter table $t add columns (note string)");
    runSql("alter table $t change column fare fare long comment 'in cents'");
    runSql("alter table $t rename to $t_renamed");

    assertThat(runSql("select id, note from $t_renamed")).containsExactly("ams1|null", "ams2|null");
    assertThat(
            hudiTable
                .table
                .timeline()
                .lastTime()
                .orElseThrow()
                .moment(ZoneOffset.UTC)
                .orElseThrow())
        .isBefore(Instant.now());
    assertAdoptedWithRows("ams1|1", "ams2|1");
  }

  @Test
  void failedRenameOfAColumnLeavesNoLiveWriteAndCanBeRepeated() {
    runSql("set hoodie.schema.on.read.enable=true");
    runSql("set hoodie.client.heartbeat.interval_in_ms=1000");
    hudiTable.table.configure(Map.of("heartbeat.timeout", "3s"));
    assertThatThrownBy(() -> runSql("alter table $t rename column fare to price"))
        .hasMessageContaining("MissingSchemaFieldException");
    InstantTime failed = hudiTable.table.timeline().pending().get(0).time();
    Gate.waitUntil(
        () -> !hudiTable.table.store().getHeartbeats().isAlive(failed), "the heartbeat to expire");
    Maintenance.on(hudiTable.table).run();
    assertThat(hudiTable.trips.getState(failed)).isEqualTo(State.ABORTED);
    runSql("reset hoodie.client.heartbeat.interval_in_ms");

    runSql("set hoodie.datasource.write.schema.allow.auto.evolution.column.drop=true");
    runSql("alter table $t rename column fare to price");
    assertThat(runSql("select id, price from $t")).containsExactly("ams1|1", "ams2|1");
    assertThat(Doctor.on(hudiTable.table).examine()).isEmpty();
  }
}
