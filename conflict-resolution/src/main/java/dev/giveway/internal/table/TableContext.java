package dev.giveway.internal.table;

import dev.giveway.internal.conflict.ConcurrentOperationLoader;
import dev.giveway.internal.rollback.AbortHistory;
import dev.giveway.internal.rollback.RollbackExecutor;
import dev.giveway.internal.timeline.TableStore;

/** The collaborators of one open table, each built once. All are thread-safe. */
public record TableContext(
    TableStore store,
    ConcurrentOperationLoader operationLoader,
    RollbackExecutor rollbackExecutor,
    AbortHistory abortHistory,
    PartitionMetadataFiles partitionMetadata,
    AutoMaintenanceScheduler maintenanceScheduler) {
  /** Builds the context of {@code store}; {@code maintenance} is one automatic maintenance pass. */
  public static TableContext of(TableStore store, Runnable maintenance) {
    return new TableContext(
        store,
        new ConcurrentOperationLoader(store),
        new RollbackExecutor(store),
        new AbortHistory(store),
        new PartitionMetadataFiles(store),
        new AutoMaintenanceScheduler(store.getEnvironment(), maintenance));
  }
}
