package dev.giveway.benchmarks.adapters;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** A local Spark session with a thread for each processor. */
final class Spark {
  private final SparkSession session;

  Spark(boolean tuned, Map<String, String> settings) {
    int threads = Runtime.getRuntime().availableProcessors();
    SparkSession.Builder builder = SparkSession.builder().master("local[" + threads + "]");
    settings.forEach(builder::config);
    if (tuned) {
      builder
          .config("spark.hadoop.fs.file.impl", PlainFileSystem.class.getName())
          .config("spark.sql.shuffle.partitions", threads);
    }
    session = builder.getOrCreate();
    session.sparkContext().setLogLevel("WARN");
  }

  /** Runs a statement, and returns its first column. */
  List<String> runSql(String statement) {
    return session.sql(statement).collectAsList().stream()
        .map(row -> String.valueOf(row.get(0)))
        .toList();
  }
}
