package dev.giveway.hudi;

import dev.giveway.GivewayException;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.Storage;
import java.util.Optional;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFailedWritesCleaningPolicy;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.metadata.SparkHoodieBackedTableMetadataWriter;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;

/** The Spark that is running in this process, with its own file systems. */
final class SparkEngine implements Engine {
  private static SparkContext getActiveContext() {
    if (SparkEnv.get() == null) {
      throw GivewayException.refused(
          "Hudi's Spark bundle needs a running Spark to change this table. Start the SparkSession first.");
    }
    return SparkContext.getOrCreate();
  }

  /** Threads that this one starts inherit the tag, so it covers the pools of Hudi's strategies. */
  static StoppableJobs tagJobs(String tag) {
    SparkContext spark = getActiveContext();
    spark.addJobTag(tag);
    return new StoppableJobs() {
      @Override
      public void stop() {
        spark.cancelJobsWithTag(tag);
      }

      @Override
      public void close() {
        spark.removeJobTag(tag);
      }
    };
  }

  /** The micro-batch that this thread is running. */
  static Optional<String> findStreamBatchId() {
    return Optional.ofNullable(getActiveContext().getLocalProperty("streaming.sql.batchId"));
  }

  @Override
  public void requireSafeSettings() {
    if (getActiveContext().getConf().getBoolean("spark.speculation", false)) {
      throw GivewayException.refused(
          "The table has a metadata table, which Hudi cannot write safely with speculative execution. Set spark.speculation=false.");
    }
  }

  /** The job's other threads may be writing with Hudi, so its UTC is never redefined. */
  @Override
  public void requireSupportedZone(TableStore store) {
    HudiClock.requireSupportedZone(store);
  }

  @Override
  public EngineSession open(Storage table) {
    HoodieEngineContext context =
        new HoodieSparkEngineContext(JavaSparkContext.fromSparkContext(getActiveContext()));
    return new EngineSession(
        EngineType.SPARK,
        context,
        config ->
            SparkHoodieBackedTableMetadataWriter.create(
                context.getStorageConf(),
                config,
                HoodieFailedWritesCleaningPolicy.LAZY,
                context,
                Option.empty()),
        () -> {});
  }
}
