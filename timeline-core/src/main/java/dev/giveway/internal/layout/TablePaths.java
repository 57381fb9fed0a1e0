package dev.giveway.internal.layout;

import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;

/** The paths under {@code .hoodie}, but for those of {@link TimelineLayout}. */
public final class TablePaths {
  public static final StoragePath META = StoragePath.of(".hoodie");
  public static final StoragePath PROPERTIES = META.resolve("hoodie.properties");
  public static final StoragePath PROPERTIES_BACKUP = META.resolve("hoodie.properties.backup");
  public static final StoragePath CANCEL_REQUESTS = META.resolve("cancel_requests");
  public static final StoragePath HEARTBEATS = META.resolve(".heartbeat");
  public static final StoragePath MARKERS = META.resolve(".temp");
  public static final StoragePath METADATA_TABLE = META.resolve("metadata");

  /** The name of the file that marks a directory as a partition. Hudi can add an extension. */
  public static final String PARTITION_FILE = ".hoodie_partition_metadata";

  public static final StoragePath GIVEWAY = META.resolve("giveway");
  public static final StoragePath SETTINGS = GIVEWAY.resolve("table.properties");
  public static final StoragePath LOCK = GIVEWAY.resolve("lock");
  public static final StoragePath JOURNAL = GIVEWAY.resolve("journal");
  public static final StoragePath STAGING = GIVEWAY.resolve("staging");

  /** Copies of plans, from their cancellation until their abort. */
  public static final StoragePath CANCELLED = GIVEWAY.resolve("cancelled");

  /** Aborted files that archival has taken off the active timeline. */
  public static final StoragePath ABORTED_HISTORY = GIVEWAY.resolve("aborted");

  /** The last sequence number that each producer has committed. */
  public static final StoragePath RECEIPTS = GIVEWAY.resolve("receipts");

  /** Output that is not yet in its partition, in a directory for each pending instant. */
  public static final StoragePath SCRATCH = GIVEWAY.resolve("scratch");

  /** Holds disk space for rollbacks and cleans. Its content has no meaning. */
  public static final StoragePath EMERGENCY_SPACE = GIVEWAY.resolve("emergency-space");

  private TablePaths() {}

  public static StoragePath getCancelRequestPath(InstantTime target, InstantTime requester) {
    return CANCEL_REQUESTS.resolve(target + "_" + requester + ".cancel");
  }

  public static StoragePath getHeartbeatPath(InstantTime time) {
    return HEARTBEATS.resolve(time.value());
  }

  public static StoragePath getMarkerDirectory(InstantTime time) {
    return MARKERS.resolve(time.value());
  }
}
