package dev.giveway.spark;

import dev.giveway.clustering.Clustering;
import dev.giveway.internal.commands.CommandRunner;
import dev.giveway.internal.commands.ExecutionEngine;
import dev.giveway.storage.HadoopLocations;
import dev.giveway.storage.Storage;
import dev.giveway.table.Table;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;

/**
 * The {@code giveway} command for {@code spark-submit}. Spark starts once the arguments are parsed.
 */
public final class SparkMain implements ExecutionEngine, AutoCloseable {
  private @Nullable SparkContext sparkContext;

  private SparkMain() {}

  public static void main(String[] arguments) {
    int exitCode;
    try (SparkMain engine = new SparkMain()) {
      exitCode = new CommandRunner(CommandRunner.TABLE_COMMANDS, engine).run(List.of(arguments));
    }
    // YARN reports a driver that calls System.exit as failed.
    if (exitCode != 0) {
      System.exit(exitCode);
    }
  }

  @Override
  public Storage openStorage(String location) {
    return HadoopLocations.open(location, getSparkContext().hadoopConfiguration());
  }

  @Override
  public Clustering createClustering(Table table) {
    return SparkClustering.on(getSparkContext(), table);
  }

  private SparkContext getSparkContext() {
    if (sparkContext == null) {
      // Hudi, which writes the metadata table, needs Kryo.
      sparkContext =
          new SparkContext(
              new SparkConf()
                  .setIfMissing("spark.serializer", "org.apache.spark.serializer.KryoSerializer"));
    }
    return sparkContext;
  }

  @Override
  public void close() {
    if (sparkContext != null) {
      sparkContext.stop();
    }
  }
}
