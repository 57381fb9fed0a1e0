package dev.giveway.hudi;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.external.ExternalPlanCoordinator;
import dev.giveway.internal.external.ExternalWriteCoordinator;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import org.apache.hudi.client.validator.PreWriteValidator;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieValidationException;

/**
 * Tells the other plug-ins which instant is in progress, and stops a clustering job before it can
 * roll back a plan that is not its own. Hudi has this hook from 1.2.
 */
@Internal
public final class GivewayPreWriteValidator implements PreWriteValidator {
  @Override
  public <T> void validate(
      String instant,
      WriteOperationType operation,
      HoodieTableMetaClient table,
      HoodieWriteConfig config,
      HoodieEngineContext engine,
      Option<HoodieData<HoodieRecord<T>>> records) {
    if (operation == WriteOperationType.CLUSTER) {
      try {
        ExternalPlanCoordinator.of(TableRegistry.getTable(table), InstantTime.of(instant))
            .claimPlan(State.REQUESTED, false);
      } catch (GivewayException e) {
        throw new HoodieValidationException(e.getMessage(), e);
      }
    }
    if (operation == WriteOperationType.COMPACT || operation == WriteOperationType.LOG_COMPACT) {
      // A stream's compactor shares these settings with the write that runs concurrently.
      return;
    }
    JobSettings job = new JobSettings(config);
    if (operation == WriteOperationType.DELETE_PARTITION) {
      // Unlike other writes, this one had no heartbeat yet when it released the lock.
      TableRegistry.getTable(table)
          .store()
          .getWriterRegistry()
          .registerWriter(
              InstantTime.of(instant), JobSettings.getHeartbeatTimeout(config.getProps()));
      // Again, for a plan that has been scheduled since the client callback ran.
      ExternalWriteCoordinator.on(TableRegistry.getTable(table))
          .cancelPlansForDrop(job.getDroppedPartitions());
      table.reloadActiveTimeline();
    }
    job.set(JobSettings.INSTANT, instant);
    job.set(JobSettings.OPERATION, operation.name());
  }
}
