package dev.giveway.hudi;

import dev.giveway.internal.DaemonThreads;
import dev.giveway.internal.external.ExternalWriteCoordinator;
import dev.giveway.storage.HadoopLocations;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.storage.StorageConfiguration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tables that this process writes with Hudi, cached because Hudi instantiates its plug-ins for
 * each call.
 */
final class TableRegistry {
  private static final Logger LOG = LoggerFactory.getLogger(TableRegistry.class);
  private static final Map<URI, Table> OPEN_TABLES = new ConcurrentHashMap<>();
  private static final Set<Table> CLEANUP_SCHEDULED = ConcurrentHashMap.newKeySet();
  private static final Duration TRIM_PERIOD = Duration.ofHours(1);
  private static final Map<Table, Duration> NEXT_TRIM = new ConcurrentHashMap<>();
  private static final ExecutorService BACKGROUND =
      Executors.newSingleThreadExecutor(DaemonThreads.newFactory("giveway-aborts"));

  /** From 1.2, Hudi tolerates a plan that is removed after it listed the timeline. */
  private static final boolean TOLERATES_REMOVED_PLANS =
      Engine.hasClass("org.apache.hudi.client.validator.PreWriteValidator");

  private TableRegistry() {}

  /**
   * Cleans up as a client starts, which on an older Hudi is the only safe time to retire a plan.
   */
  static void runStartupCleanup(Table table) {
    if (!TOLERATES_REMOVED_PLANS) {
      runLoggingFailure(table, ExternalWriteCoordinator::retireAborted);
    }
    scheduleCleanup(table);
  }

  private static void runLoggingFailure(Table table, Consumer<Table> step) {
    try {
      step.accept(table);
    } catch (RuntimeException e) {
      LOG.warn(
          "Background maintenance of {} failed; a later write tries again",
          table.storage().location(),
          e);
    }
  }

  static Table getTable(HoodieTableMetaClient table) {
    return getTable(table.getBasePath().toString(), table.getStorageConf());
  }

  /** Finds a table as the job does: a path with no scheme is on its default file system. */
  static Table getTable(String basePath, StorageConfiguration<?> settings) {
    Configuration hadoop = settings.unwrapAs(Configuration.class);
    Table table =
        OPEN_TABLES.computeIfAbsent(
            HadoopLocations.qualify(basePath, hadoop).toUri(),
            uri ->
                Table.builder(HadoopLocations.open(basePath, hadoop))
                    .housekeeping(Housekeeping.NONE)
                    .open());
    // A later job of this driver may bring a new session token.
    HadoopLocations.reconfigure(table.storage(), hadoop);
    return table;
  }

  /** Aborts and retires the instants that are due, on a background thread. */
  static void scheduleCleanup(Table table) {
    if (CLEANUP_SCHEDULED.add(table)) {
      BACKGROUND.execute(() -> {
        CLEANUP_SCHEDULED.remove(table);
        runLoggingFailure(table, ExternalWriteCoordinator::abortPlans);
        runLoggingFailure(table, ExternalWriteCoordinator::cleanRegistry);
        retireAndArchive(table);
        runLoggingFailure(table, TableRegistry::trimIfDue);
      });
    }
  }

  /**
   * Aborts nothing, since the caller may be a Hudi 1.1 job whose inflight plan has no heartbeat
   * yet.
   */
  static void scheduleRetirement(Table table) {
    BACKGROUND.execute(() -> retireAndArchive(table));
  }

  private static void retireAndArchive(Table table) {
    if (TOLERATES_REMOVED_PLANS) {
      runLoggingFailure(table, ExternalWriteCoordinator::retireAborted);
    }
    runLoggingFailure(table, opened -> opened.context().abortHistory().archiveAborts());
  }

  private static void trimIfDue(Table table) {
    Duration now = table.store().getEnvironment().elapsed();
    if (now.compareTo(NEXT_TRIM.getOrDefault(table, now)) >= 0) {
      NEXT_TRIM.put(table, now.plus(TRIM_PERIOD));
      ExternalWriteCoordinator.trimMetadata(table);
    }
  }
}
