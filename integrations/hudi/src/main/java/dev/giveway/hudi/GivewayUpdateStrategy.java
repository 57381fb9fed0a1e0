package dev.giveway.hudi;

import dev.giveway.files.FileGroupId;
import dev.giveway.internal.Internal;
import dev.giveway.internal.conflict.WriteSet;
import dev.giveway.internal.external.ExternalWriteCoordinator;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Operation;
import dev.giveway.timeline.InstantTime;
import java.util.Locale;
import java.util.Set;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.exception.HoodieClusteringUpdateException;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.action.cluster.strategy.UpdateStrategy;

/**
 * Cancels the plans that conflict with a writer once its index lookup is done, before it writes a
 * file.
 */
@Internal
public final class GivewayUpdateStrategy<T> extends UpdateStrategy<T, HoodieData<HoodieRecord<T>>> {
  @SuppressWarnings("rawtypes") // Hudi finds the constructor by these types.
  public GivewayUpdateStrategy(
      HoodieEngineContext engine, HoodieTable table, Set<HoodieFileGroupId> planned) {
    super(engine, table, planned);
  }

  @Override
  public Pair<HoodieData<HoodieRecord<T>>, Set<HoodieFileGroupId>> handleUpdate(
      HoodieData<HoodieRecord<T>> records) {
    JobSettings job = new JobSettings(table.getConfig());
    String operation =
        job.get(JobSettings.OPERATION)
            .or(() -> job.get(JobSettings.WRITE_OPERATION))
            .orElse("write")
            .toUpperCase(Locale.ROOT);
    try {
      ExternalWriteCoordinator.on(TableRegistry.getTable(table.getMetaClient()))
          .declareWriteSet(
              job.get(JobSettings.INSTANT).map(InstantTime::of),
              operation,
              computeWriteSet(operation, records));
    } catch (ConflictException e) {
      throw new HoodieClusteringUpdateException(e.getMessage(), e);
    }
    // Hudi 1.1 fails on a plan that it has listed and that has moved since.
    table.getMetaClient().reloadActiveTimeline();
    return Pair.of(records, Set.of());
  }

  private static <T> WriteSet computeWriteSet(
      String operation, HoodieData<HoodieRecord<T>> records) {
    if (operation.equals(Operation.INSERT_OVERWRITE_TABLE.name())) {
      return WriteSet.TABLE;
    } else if (operation.equals(Operation.INSERT_OVERWRITE.name())) {
      return WriteSet.ofPartitions(
          records.map(HoodieRecord::getPartitionPath).distinct().collectAsList());
    }
    // Text, since Spark's serialiser cannot read Java records. A file id has no slash.
    return WriteSet.ofGroups(
        records
            .filter(HoodieRecord::isCurrentLocationKnown)
            .map(
                record -> record.getPartitionPath() + "/" + record.getCurrentLocation().getFileId())
            .distinct()
            .collectAsList()
            .stream()
            .map(group ->
                FileGroupId.of(
                    group.substring(0, group.lastIndexOf('/')),
                    group.substring(group.lastIndexOf('/') + 1)))
            .toList());
  }
}
