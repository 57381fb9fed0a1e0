package dev.giveway.benchmarks.adapters;

import dev.giveway.benchmarks.trial.Measurements;
import dev.giveway.benchmarks.trial.Rewrites;
import dev.giveway.benchmarks.trial.Rewrites.Task;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Hudi's {@code run_clustering} on Spark, with its row writer. */
public final class HudiSpark implements Rewrites {
  private final Spark spark;
  private final String options;

  public HudiSpark(boolean tuned) {
    spark =
        new Spark(
            tuned,
            Map.of(
                "spark.serializer", "org.apache.spark.serializer.KryoSerializer",
                "spark.kryo.registrator", "org.apache.spark.HoodieSparkKryoRegistrar",
                "spark.sql.extensions", "org.apache.spark.sql.hudi.HoodieSparkSessionExtension"));
    // The input has no metadata table, and building one is not the work being timed.
    options =
        "hoodie.parquet.compression.codec=zstd,hoodie.metadata.enable=false,hoodie.embed.timeline.server=false"
            + (tuned
                ? ",hoodie.parquet.bloom.filter.enabled=false,hoodie.clean.automatic=false"
                : "");
  }

  @Override
  public List<Path> run(Task task, Path table, Path changes, Measurements figures)
      throws Exception {
    String order = task == Task.SORT ? ", order => 'country,ts'" : "";
    figures.measureTime(() ->
        spark.runSql(
            "CALL run_clustering(path => '"
                + table
                + "', options => '"
                + options
                + "'"
                + order
                + ")"));
    spark.runSql(
        "CREATE OR REPLACE TEMPORARY VIEW result USING hudi OPTIONS (path '" + table + "')");
    return spark
        .runSql(
            "SELECT DISTINCT concat(_hoodie_partition_path, '/', _hoodie_file_name) FROM result")
        .stream()
        .map(table::resolve)
        .toList();
  }
}
