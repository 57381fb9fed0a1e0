package dev.giveway.hudi;

import dev.giveway.files.FileGroupId;
import dev.giveway.internal.HudiKeys;
import dev.giveway.internal.Internal;
import dev.giveway.internal.conflict.Priority;
import dev.giveway.internal.conflict.WriteSet;
import dev.giveway.internal.external.ExternalPlanCoordinator;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hudi.avro.model.HoodieClusteringGroup;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.ReflectionUtils;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.action.cluster.ClusteringPlanActionExecutor;
import org.apache.hudi.table.action.cluster.strategy.ClusteringPlanStrategy;
import org.apache.hudi.util.Lazy;

/**
 * Runs the job's own plan strategy, excludes the file groups that writers have declared, and makes
 * the plan cancellable.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // As in Hudi's interface.
@Internal
public final class GivewayPlanStrategy extends ClusteringPlanStrategy {
  public GivewayPlanStrategy(
      HoodieTable table, HoodieEngineContext engine, HoodieWriteConfig config) {
    super(table, engine, config);
  }

  @Override
  public Option<HoodieClusteringPlan> generateClusteringPlan(
      ClusteringPlanActionExecutor executor, Lazy partitions) {
    Table table = TableRegistry.getTable(getHoodieTable().getMetaClient());
    table.store().refresh();
    if (!table
            .store()
            .getTransactionManager()
            .runUnderCallerLock(() -> ExternalPlanCoordinator.resolveExecutor(table))
        && new JobSettings(getWriteConfig()).schedulesClustering()) {
      // The writer has committed already, and would repeat its write after an exception.
      return Option.empty();
    }
    ExternalPlanCoordinator.requireExecutor(table.store());
    Option<HoodieClusteringPlan> made = generateUserPlan(executor, partitions);
    if (made.isEmpty()) {
      return made;
    }
    HoodieClusteringPlan plan = made.get();
    WriteSet reserved = ClusteringPlans.on(table).getReservedFileGroups(table.snapshot());
    List<HoodieClusteringGroup> groups = new ArrayList<>();
    for (HoodieClusteringGroup group : plan.getInputGroups()) {
      group.setSlices(
          group.getSlices().stream()
              .filter(slice ->
                  !reserved.contains(FileGroupId.of(slice.getPartitionPath(), slice.getFileId())))
              .toList());
      if (!group.getSlices().isEmpty()) {
        groups.add(group);
      }
    }
    plan.setInputGroups(groups);
    recordLayout(plan);
    Map<String, String> extra =
        new HashMap<>(Objects.requireNonNullElse(plan.getExtraMetadata(), Map.of()));
    extra.putAll(
        ClusteringPlanMetadata.of(
                List.of(),
                Map.of(),
                Priority.CLUSTERING.value(),
                true,
                table.store().getEnvironment().owner())
            .extra());
    plan.setExtraMetadata(extra);
    return groups.isEmpty() ? Option.empty() : made;
  }

  /** Hudi records only the sort columns, and Giveway's default job needs the layout too. */
  private void recordLayout(HoodieClusteringPlan plan) {
    Map<String, String> parameters =
        new HashMap<>(Objects.requireNonNullElse(plan.getStrategy().getStrategyParams(), Map.of()));
    parameters.putIfAbsent(
        HudiKeys.LAYOUT_STRATEGY, getWriteConfig().getLayoutOptimizationStrategy().name());
    plan.getStrategy().setStrategyParams(parameters);
  }

  /** With the job's own settings, which the plan records. */
  private Option<HoodieClusteringPlan> generateUserPlan(
      ClusteringPlanActionExecutor executor, Lazy partitions) {
    JobSettings job = new JobSettings(getWriteConfig());
    job.restore(JobSettings.PLAN_STRATEGY);
    job.restore(JobSettings.EXECUTION_STRATEGY);
    try {
      ClusteringPlanStrategy users =
          (ClusteringPlanStrategy)
              ReflectionUtils.loadClass(
                  checkAndGetClusteringPlanStrategy(job.config()),
                  new Class<?>[] {
                    HoodieTable.class, HoodieEngineContext.class, HoodieWriteConfig.class
                  },
                  getHoodieTable(),
                  getEngineContext(),
                  job.config());
      return users.generateClusteringPlan(executor, partitions);
    } finally {
      job.replace(JobSettings.PLAN_STRATEGY, GivewayPlanStrategy.class.getName());
      job.replace(JobSettings.EXECUTION_STRATEGY, GivewayExecutionStrategy.class.getName());
    }
  }

  @Override
  protected Map<String, String> getStrategyParams() {
    return Map.of();
  }
}
