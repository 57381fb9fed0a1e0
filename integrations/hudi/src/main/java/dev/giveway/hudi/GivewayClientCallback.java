package dev.giveway.hudi;

import dev.giveway.internal.HudiKeys;
import dev.giveway.internal.external.ExternalPlanCoordinator;
import dev.giveway.internal.external.ExternalWriteCoordinator;
import dev.giveway.table.Table;
import org.apache.hudi.callback.HoodieClientInitCallback;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.index.HoodieIndex;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Installs Giveway's other plug-ins as wrappers of a new client's own. If they were in {@code
 * hoodie.properties}, Hudi would reject every job that sets a clustering strategy.
 */
public final class GivewayClientCallback implements HoodieClientInitCallback {
  private static final Logger LOG = LoggerFactory.getLogger(GivewayClientCallback.class);
  private static final String VALIDATORS = "hoodie.prewrite.validators";

  @Override
  public void call(BaseHoodieClient client) {
    JobSettings job = new JobSettings(client.getConfig());
    Table table =
        TableRegistry.getTable(
            client.getConfig().getBasePath(), client.getEngineContext().getStorageConf());
    ExternalWriteCoordinator.on(table).adoptIfReplaced(job.toMap());
    table.store().requireAdopted();
    HudiLockFactory.requireSameLock(table, client.getConfig().getProps());
    HudiClock.selectZone(table.store());
    TableRegistry.runStartupCleanup(table);
    ClientScope.registerClient(client);
    job.set(HudiKeys.LOCK_PROVIDER, GuardedLockProvider.class.getName());
    // Hudi's cleaner and archiver fail when another process completes the same work first, and the
    // job would then repeat a committed write.
    job.set("hoodie.write.can.ignore.post.commit.failures", "true");
    if (job.hasBucketIndex()
        && job.config().getBucketIndexEngineType()
            == HoodieIndex.BucketIndexEngineType.CONSISTENT_HASHING) {
      // Resizing buckets is never cancelled, and needs Hudi's own strategies.
      return;
    }
    job.set("hoodie.clustering.updates.strategy", GivewayUpdateStrategy.class.getName());
    job.replace(JobSettings.PLAN_STRATEGY, GivewayPlanStrategy.class.getName());
    job.replace(JobSettings.EXECUTION_STRATEGY, GivewayExecutionStrategy.class.getName());
    // By name, since Hudi 1.1 lacks the interface.
    job.replace(
        VALIDATORS,
        job.getUserValue(VALIDATORS).map(users -> users + ",").orElse("")
            + "dev.giveway.hudi.GivewayPreWriteValidator");
    // These remove a plan with no archival barrier, after which a late file duplicates rows.
    job.set("hoodie.clustering.rollback.pending.replacecommit.on.conflict", "false");
    job.set("hoodie.clustering.enable.expirations", "false");
    configureClustering(table, job);
    if (job.get(JobSettings.WRITE_OPERATION)
        .filter("delete_partition"::equalsIgnoreCase)
        .isPresent()) {
      // Hudi rejects the drop before its update strategy or its conflict check runs.
      ExternalWriteCoordinator.on(table).cancelPlansForDrop(job.getDroppedPartitions());
    }
  }

  private static void configureClustering(Table table, JobSettings job) {
    if (job.schedulesClustering() && !ExternalPlanCoordinator.resolveExecutor(table)) {
      for (String key : JobSettings.CLUSTERING_SWITCHES) {
        if (job.get(key).filter(Boolean::parseBoolean).isPresent()) {
          LOG.warn("{} is ignored, since the table's clustering.executor is giveway.", key);
          job.replace(key, "false");
        }
      }
    } else if (StreamClustering.isRequested(job)) {
      job.replace(JobSettings.ASYNC_CLUSTERING, "false");
    }
  }
}
