package dev.giveway.testkit.differential;

import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.TableInstant;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** One of the two tables, as Spark's jobs and one long-lived SQL session reach it. */
final class HudiTable {
  final SparkProcess spark;
  final String name;
  final String path;
  final boolean twin;
  private final Scenario scenario;

  HudiTable(SparkProcess spark, Scenario scenario, Path directory, boolean twin) {
    this.spark = spark;
    this.scenario = scenario;
    this.twin = twin;
    this.name = (twin ? "twin_" : "plain_") + scenario.seed();
    this.path = directory.resolve(name).toString();
  }

  void create() {
    scenario.getJobOptions().forEach((key, value) -> runSql("set " + key + "=" + value));
    runSql(
        """
        create table $t (id string, fare long, ts long, city string) using hudi partitioned by (city)
        location '%s' tblproperties (type = '%s', primaryKey = 'id', orderingFields = 'ts',
          'hoodie.datasource.write.hive_style_partitioning' = 'false', 'hoodie.table.timeline.timezone' = '%s')
        """
            .formatted(path, scenario.mergeOnRead() ? "mor" : "cow", getTimelineZone()));
  }

  /** Runs a statement in which {@code $t} stands for the table. */
  List<String> runSql(String statement) {
    return spark.runSql(name, statement.replace("$t", name));
  }

  /** The options of a DataFrame write, which are enough to create the table again. */
  Map<String, String> getWriteOptions(String operation) {
    Map<String, String> options = new TreeMap<>(scenario.getJobOptions());
    options.put("hoodie.table.name", name);
    options.put("hoodie.table.timeline.timezone", getTimelineZone());
    options.put("hoodie.table.ordering.fields", "ts");
    options.put(
        "hoodie.datasource.write.table.type",
        scenario.mergeOnRead() ? "MERGE_ON_READ" : "COPY_ON_WRITE");
    options.put("hoodie.datasource.write.recordkey.field", "id");
    options.put("hoodie.datasource.write.partitionpath.field", "city");
    options.put("hoodie.datasource.write.operation", operation);
    return options;
  }

  void write(String operation, String rows) {
    SparkProcess.awaitJob(spark.startWrite(path, getWriteOptions(operation), rows));
  }

  /** Reads from a fresh instance, since operations replace the table's directory. */
  <T> T inspect(Function<Table, T> inspection) {
    try (Table table = Table.builder(path).housekeeping(Housekeeping.NONE).open()) {
      return inspection.apply(table);
    }
  }

  /** The latest commit that a writer made, as opposed to a table service. */
  Optional<TableInstant> findLastWrite() {
    return inspect(table ->
        table.timeline().commits().stream()
            .filter(commit ->
                table
                    .store()
                    .getInstantReader()
                    .readCommitUnlessArchived(commit)
                    .filter(content -> !content.operation().matches("CLUSTER|COMPACT"))
                    .isPresent())
            .reduce((older, newer) -> newer));
  }

  private String getTimelineZone() {
    return scenario.utcTimeline() ? "UTC" : "LOCAL";
  }
}
