package dev.giveway.benchmarks.adapters;

import dev.giveway.benchmarks.trial.Measurements;
import dev.giveway.benchmarks.trial.Rewrites;
import dev.giveway.benchmarks.trial.Rewrites.Task;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Iceberg's {@code rewrite_data_files} on Spark, over the Hudi table's own files. */
public final class IcebergSpark implements Rewrites {
  private final Spark spark;

  public IcebergSpark(boolean tuned) {
    spark =
        new Spark(
            tuned,
            Map.of(
                "spark.sql.extensions",
                    "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                "spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog",
                "spark.sql.catalog.lake.type", "hadoop",
                "spark.sql.catalog.lake.warehouse",
                    Path.of("warehouse").toAbsolutePath().toString()));
  }

  @Override
  public List<Path> run(Task task, Path table, Path changes, Measurements figures)
      throws Exception {
    String name = "db." + table.getFileName().toString().replace('-', '_');
    String source = "`parquet`.`" + table + "`";
    spark.runSql(
        "CREATE TABLE lake.%s USING iceberg PARTITIONED BY (part) AS SELECT * FROM %s LIMIT 0"
            .formatted(name, source));
    spark.runSql("CALL lake.system.add_files('%s', '%s')".formatted(name, source));
    String order = task == Task.SORT ? ", strategy => 'sort', sort_order => 'country, ts'" : "";
    figures.measureTime(() ->
        spark.runSql("CALL lake.system.rewrite_data_files(table => '" + name + "'" + order + ")"));
    return spark.runSql("SELECT file_path FROM lake." + name + ".files").stream()
        .map(file -> Path.of(file.replaceFirst("^file:", "")))
        .toList();
  }
}
