package dev.giveway.hudi;

import dev.giveway.internal.DaemonThreads;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a Structured Streaming query's asynchronous clustering in place of Hudi's service, which
 * shares the query's client and stops the query when a plan is cancelled.
 */
final class StreamClustering {
  private static final Logger LOG = LoggerFactory.getLogger(StreamClustering.class);

  private static final Set<Table> RUNNING = ConcurrentHashMap.newKeySet();

  private StreamClustering() {}

  /** Whether the job is such a query, and asks for asynchronous clustering. */
  static boolean isRequested(JobSettings job) {
    return job.get(JobSettings.STREAM_BATCH_ID).isPresent()
        && job.isEnabledByUser(JobSettings.ASYNC_CLUSTERING)
        && !job.isEnabledByUser(JobSettings.INLINE_CLUSTERING);
  }

  /**
   * Schedules and runs plans on another thread, unless that is still in progress for this table.
   */
  static void start(Table table, HoodieEngineContext engine, JobSettings job) {
    Properties properties = new Properties();
    properties.putAll(job.config().getProps());
    properties
        .keySet()
        .removeAll(
            List.of(JobSettings.STREAM_BATCH_ID, JobSettings.INSTANT, JobSettings.OPERATION));
    properties.put(JobSettings.ASYNC_CLUSTERING, "true");
    HoodieWriteConfig config = HoodieWriteConfig.newBuilder().withProperties(properties).build();
    if (RUNNING.add(table)) {
      DaemonThreads.startThread(
          "giveway-stream-clustering", () -> runClustering(table, engine, config));
    }
  }

  private static void runClustering(
      Table table, HoodieEngineContext engine, HoodieWriteConfig config) {
    try (SparkRDDWriteClient<?> client = new SparkRDDWriteClient<>(engine, config)) {
      client.scheduleClustering(Option.empty());
      for (TableInstant plan : table.timeline().pending()) {
        if (plan.action().equals(Action.CLUSTERING)
            && plan.state() == State.REQUESTED
            && !plan.cancelRequested()) {
          client.cluster(plan.time().value(), true);
        }
      }
    } catch (Exception e) {
      // Spark throws checked exceptions undeclared.
      LOG.warn(
          "Clustering of {} did not complete; a later micro-batch schedules it again",
          table.storage().location(),
          e);
    } finally {
      RUNNING.remove(table);
    }
  }
}
