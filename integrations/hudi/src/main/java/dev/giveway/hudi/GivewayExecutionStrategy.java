package dev.giveway.hudi;

import dev.giveway.internal.Internal;
import dev.giveway.internal.external.ExternalPlanCoordinator;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.lang.reflect.InvocationTargetException;
import org.apache.avro.Schema;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.util.ReflectionUtils;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieClusteringException;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.action.HoodieWriteMetadata;
import org.apache.hudi.table.action.cluster.strategy.ClusteringExecutionStrategy;

/** Runs the job's own execution strategy under a heartbeat, and stops it on a cancel request. */
@Internal
public final class GivewayExecutionStrategy<T>
    extends ClusteringExecutionStrategy<T, Object, Object, HoodieData<WriteStatus>> {
  @SuppressWarnings("rawtypes") // Hudi finds the constructor by these types.
  public GivewayExecutionStrategy(
      HoodieTable table, HoodieEngineContext engine, HoodieWriteConfig config) {
    super(table, engine, config);
  }

  @Override
  public HoodieWriteMetadata<HoodieData<WriteStatus>> performClustering(
      HoodieClusteringPlan plan, HoodieSchema schema, String instant) {
    return executePlan(plan, HoodieSchema.class, schema, instant);
  }

  /** The same method as Hudi 1.1 declares it. */
  public HoodieWriteMetadata<HoodieData<WriteStatus>> performClustering(
      HoodieClusteringPlan plan, Schema schema, String instant) {
    return executePlan(plan, Schema.class, schema, instant);
  }

  private HoodieWriteMetadata<HoodieData<WriteStatus>> executePlan(
      HoodieClusteringPlan plan, Class<?> schemaType, Object schema, String instant) {
    JobSettings job = new JobSettings(getWriteConfig());
    Table table = TableRegistry.getTable(getHoodieTable().getMetaClient());
    job.replace(JobSettings.FAIL_WITH_SERVICES, "false");
    boolean reserved = job.get(JobSettings.INSTANT).filter(instant::equals).isPresent();
    try (StoppableJobs jobs =
        job.config().getEngineType() == EngineType.SPARK
            ? SparkEngine.tagJobs("giveway-" + instant)
            : StoppableJobs.NONE) {
      ExternalPlanCoordinator running = ExternalPlanCoordinator.of(table, InstantTime.of(instant));
      running.startExecution(reserved, jobs::stop);
      HoodieWriteMetadata<HoodieData<WriteStatus>> result;
      try {
        result = runUserStrategy(job, plan, schemaType, schema, instant);
        // The result is lazy. Writing it here is what lets a cancel request stop it.
        HoodieData<WriteStatus> files = result.getWriteStatuses();
        files.persist(
            job.config().getString(HoodieWriteConfig.WRITE_STATUS_STORAGE_LEVEL_VALUE),
            getEngineContext(),
            HoodieData.HoodieDataCacheKey.of(job.config().getBasePath(), instant));
        files.count();
      } catch (Exception e) {
        // Spark throws checked exceptions undeclared.
        Throwable failure = e instanceof InvocationTargetException ? e.getCause() : e;
        if (running.abortAfterFailure(String.valueOf(failure))) {
          throw running.createEndedException();
        }
        job.restore(JobSettings.FAIL_WITH_SERVICES);
        throw new HoodieClusteringException(
            "The plan " + instant + " failed and is aborted", failure);
      }
      running.markWritten();
      return result;
    }
  }

  @SuppressWarnings("unchecked")
  private HoodieWriteMetadata<HoodieData<WriteStatus>> runUserStrategy(
      JobSettings job,
      HoodieClusteringPlan plan,
      Class<?> schemaType,
      Object schema,
      String instant)
      throws ReflectiveOperationException {
    Object strategy =
        ReflectionUtils.loadClass(
            job.getUserValue(JobSettings.EXECUTION_STRATEGY).orElseThrow(),
            new Class<?>[] {HoodieTable.class, HoodieEngineContext.class, HoodieWriteConfig.class},
            getHoodieTable(),
            getEngineContext(),
            job.config());
    return (HoodieWriteMetadata<HoodieData<WriteStatus>>)
        ClusteringExecutionStrategy.class
            .getMethod("performClustering", HoodieClusteringPlan.class, schemaType, String.class)
            .invoke(strategy, plan, schema, instant);
  }
}
