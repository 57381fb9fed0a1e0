package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.format.Settings;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.Gate;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table of trips that Hudi creates and writes, with the options of its one job. */
final class SparkTable implements AutoCloseable {
  static final Path BUNDLE =
      Engine.getProjectDirectory().resolve("integrations/hudi/target/giveway-hudi-bundle.jar");
  static final Map<String, String> NO_METADATA = Map.of("hoodie.metadata.enable", "false");

  final SparkProcess spark;
  final Trips trips;
  final Table table;
  final Map<String, String> options = new HashMap<>(Map.of("hoodie.parquet.small.file.limit", "0"));

  /** Creates the table with these rows, and does not adopt it. */
  SparkTable(SparkProcess spark, Path directory, Map<String, String> more, String... ids) {
    this.spark = spark;
    options.putAll(
        Map.of(
            "hoodie.table.name",
            "trips",
            "hoodie.datasource.write.recordkey.field",
            "id",
            "hoodie.datasource.write.partitionpath.field",
            "city"));
    options.putAll(more);
    loadRows(directory.toString(), Trips.buildQuery(1, ids), ids.length);
    this.table = Table.builder(directory.toString()).housekeeping(Housekeeping.NONE).open();
    this.trips = new Trips(table, directory);
    trips.selectRows(1, ids);
  }

  /** Gives each new row a file of its own. */
  void addFiles(String... ids) {
    loadRows(trips.path, trips.selectRows(1, ids), ids.length);
  }

  private void loadRows(String path, String rows, int files) {
    Map<String, String> all = new HashMap<>(options);
    all.put("hoodie.datasource.write.operation", "bulk_insert");
    String spread = "select /*+ repartition_by_range(%d, id) */ * from (%s)";
    SparkProcess.awaitJob(spark.startWrite(path, all, spread.formatted(files, rows)));
  }

  SparkTable adoptTable(String... settings) {
    table.adopt();
    table.configure(
        Stream.of(settings)
            .map(setting -> setting.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    return this;
  }

  CompletableFuture<List<String>> startWrite(Map<String, String> more, long fare, String... ids) {
    Map<String, String> all = new HashMap<>(options);
    all.putAll(more);
    return spark.startWrite(trips.path, all, trips.selectRows(fare, ids));
  }

  /** An upsert, which gets no second try. */
  void upsert(long fare, String... ids) {
    SparkProcess.awaitJob(startWrite(Map.of(), fare, ids));
  }

  /** An insert that adds its row to one of the partition's small files. */
  CompletableFuture<List<String>> startPadding(long fare, String id) {
    return startWrite(
        Map.of(
            "hoodie.datasource.write.operation",
            "insert",
            "hoodie.parquet.small.file.limit",
            "104857600"),
        fare,
        id);
  }

  /** Calls Hudi's clustering procedure, with more arguments such as {@code op => 'schedule'}. */
  CompletableFuture<List<String>> startClustering(
      SparkProcess job, String arguments, String... more) {
    String settings =
        Stream.concat(
                options.entrySet().stream()
                    .filter(option ->
                        option
                            .getKey()
                            .matches(
                                "hoodie\\.(metadata|index|bucket|clustering|write|storage|datasource.write.recordkey)\\..*"))
                    .map(Object::toString),
                Stream.concat(Stream.of("hoodie.embed.timeline.server=false"), Stream.of(more)))
            .collect(Collectors.joining(","));
    return job.startSql(
        "call run_clustering(path => '"
            + trips.path
            + "', "
            + arguments
            + ", options => '"
            + settings
            + "')");
  }

  InstantTime scheduleWithHudi() {
    List<TableInstant> before = table.timeline().pending();
    SparkProcess.awaitJob(startClustering(spark, "op => 'schedule'"));
    return table.timeline().pending().stream()
        .filter(instant -> instant.action().equals(Action.CLUSTERING) && !before.contains(instant))
        .reduce((older, newer) -> newer)
        .orElseThrow()
        .time();
  }

  CompletableFuture<List<String>> startWithHudi(InstantTime plan) {
    return startClustering(spark, "op => 'execute', instants => '" + plan + "'");
  }

  /** Holds the next job that has written a data file of this table, before its commit. */
  Gate holdAfterDataFile() {
    return spark.holdAfterWriting(
        Pattern.quote(trips.path) + "/[a-z]{3}/[^/]*_\\d{17}\\.(parquet$|log)");
  }

  void awaitAbort(InstantTime plan) {
    Gate.waitUntil(
        () -> !table.timeline().find(plan).orElseThrow().isPending(), "the end of " + plan);
    assertThat(trips.getState(plan)).isEqualTo(State.ABORTED);
  }

  /** Reads with the metadata table and data skipping, and without. */
  void requireRightRows() {
    for (String on : List.of("true", "false")) {
      assertThat(
              spark.runQuery(
                  trips.path,
                  Map.of("hoodie.metadata.enable", on, "hoodie.enable.data.skipping", on),
                  "select id, fare from t where fare > 0"))
          .as("with hoodie.metadata.enable=" + on)
          .isEqualTo(trips.getExpectedRows());
    }
  }

  /** Writes until Hudi's own cleaner and archiver have passed every instant so far. */
  void archiveWithHudi() {
    InstantTime last = table.timeline().lastTime().orElseThrow();
    if (table.settings().origin() != Settings.Origin.NONE) {
      table.configure(Map.of("abort.grace", "0s"));
    }
    Map<String, String> eager =
        new HashMap<>(
            Map.of(
                "hoodie.clean.commits.retained",
                "1",
                "hoodie.keep.min.commits",
                "2",
                "hoodie.keep.max.commits",
                "3",
                "hoodie.metadata.compact.max.delta.commits",
                "1"));
    if (table.config().isMergeOnRead()) {
      eager.putAll(
          Map.of("hoodie.compact.inline", "true", "hoodie.compact.inline.max.delta.commits", "1"));
    }
    for (int fare = 100; table.timeline().start().orElseThrow().isBefore(last); fare++) {
      assertThat(fare).as("Archival is stuck at " + table.timeline().instants()).isLessThan(110);
      SparkProcess.awaitJob(startWrite(eager, fare, "zrh1"));
    }
  }

  @Override
  public void close() {
    table.close();
  }
}
