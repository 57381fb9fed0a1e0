package dev.giveway.internal.rollback;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.timeline.HeartbeatManager;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.TableInstant;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** What is known about the process behind a pending instant. */
public enum OwnerLiveness {
  ALIVE,
  /**
   * It has never sent a heartbeat, like every Hudi job that ignores the table's properties. Such a
   * job takes no lock and checks for no conflict, and may be alive until {@code writer.timeout}.
   */
  UNMONITORED,
  DEAD;

  /** For a write or a clustering plan. */
  public static OwnerLiveness of(TableStore store, TableInstant instant) {
    Optional<Boolean> heartbeat = store.getHeartbeats().checkAlive(instant.time());
    if (heartbeat.isPresent()) {
      return heartbeat.get() ? ALIVE : DEAD;
    } else if (instant.cancelRequested() || sendsHeartbeats(store, instant)) {
      return DEAD;
    }
    Instant deadline =
        store.getEnvironment().now().minus(store.getSettings().get(Setting.WRITER_TIMEOUT));
    return isModifiedAfter(store, instant, deadline)
            || store.getMarkers().isModifiedAfter(instant.time(), deadline)
        ? UNMONITORED
        : DEAD;
  }

  /** Whether a Hudi job may still be executing this rollback, with or without a heartbeat. */
  public static boolean isRollbackRunning(TableStore store, TableInstant rollback) {
    return store
        .getHeartbeats()
        .checkAlive(rollback.time())
        .orElseGet(() ->
            isModifiedAfter(
                store,
                rollback,
                store.getEnvironment().now().minus(HeartbeatManager.HUDI_TIMEOUT)));
  }

  private static boolean sendsHeartbeats(TableStore store, TableInstant instant) {
    try {
      Optional<Map<String, String>> extraMetadata =
          store.isPlan(instant)
              ? store.getInstantReader().readPlan(instant).map(ClusteringPlanMetadata::extra)
              : store.getInstantReader().readDeclaration(instant).map(CommitMetadata::extra);
      return extraMetadata.filter(extra -> extra.containsKey(CommitMetadata.OWNER)).isPresent()
          // The jobs were stopped for the adoption, and aborting a plan loses no row.
          || (store.isPlan(instant)
              && (store.getSettings().origin() == Settings.Origin.NONE
                  || store.getSettings().wasAdoptedWith(instant.time())))
          || store.getWriterRegistry().findHeartbeatTimeout(instant.time()).isPresent();
    } catch (DamagedMetadataException e) {
      // Hudi may be writing the file at this moment.
      return store.isPlan(instant);
    }
  }

  private static boolean isModifiedAfter(TableStore store, TableInstant instant, Instant moment) {
    // A file that was deleted since the listing is activity too.
    return store
        .getStorage()
        .stat(instant.latestFile().path())
        .map(file -> file.modified().isAfter(moment))
        .orElse(true);
  }
}
