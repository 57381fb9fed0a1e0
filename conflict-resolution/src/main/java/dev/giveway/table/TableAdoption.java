package dev.giveway.table;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.HudiKeys;
import dev.giveway.internal.journal.Journal;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.internal.rollback.OwnerLiveness;
import dev.giveway.internal.table.TableContext;
import dev.giveway.internal.table.TableOperation;
import dev.giveway.internal.timeline.HeartbeatManager;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.timeline.TimeZoneAudit;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.internal.util.Durations;
import dev.giveway.lock.LockChoice;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Creates, adopts and releases a table. */
final class TableAdoption {

  private final TableContext context;
  private final TableStore store;
  private final boolean forRepair;

  TableAdoption(TableContext context) {
    this(context, false);
  }

  TableAdoption(TableContext context, boolean forRepair) {
    this.context = context;
    this.store = context.store();
    this.forRepair = forRepair;
  }

  static void createTable(Storage storage, Environment environment, TableDefinition definition) {
    String location = storage.location();
    String name =
        location.substring(location.lastIndexOf('/') + 1).replaceAll("[^A-Za-z0-9_]", "_");
    Settings settings =
        Settings.NONE
            .withOrigin(Settings.Origin.CREATED, List.of(), Map.of())
            .with(Setting.RETENTION, "10commits");
    TableConfig config =
        HudiWriterProperties.addTo(
            definition.toConfig(name.matches("[A-Za-z_].*") ? name : "t_" + name), settings);
    config.requireReadable();
    config.requireChangeable();
    if (config.hasMetadataTable()) {
      throw GivewayException.refused(
          "Cannot create "
              + location
              + " with "
              + HudiKeys.METADATA_PARTITIONS
              + " set. Hudi's first write creates the metadata table.");
    }
    requireNoTable(storage);
    // Old data files would count as committed, being older than the timeline.
    if (!List.of(TablePaths.META.name()).containsAll(storage.names(StoragePath.ROOT))
        || !storage.names(config.getLayout().getTimelineDirectory()).stream()
            .allMatch(config.getLayout().getHistoryDirectory().name()::equals)) {
      throw GivewayException.refused(
          "The directory "
              + location
              + " is not empty. Create a table in a new or empty directory.");
    }
    // Hudi fails on a table whose timeline directory does not exist.
    storage.createFolder(config.getLayout().getHistoryDirectory());
    new Journal(storage, environment)
        .runTransaction(
            "the creation of the table",
            entry -> {
              requireNoTable(storage);
              entry.publishFile(TablePaths.SETTINGS, settings.encode());
              entry.publishFile(TablePaths.PROPERTIES, config.encode());
              return true;
            });
  }

  private static void requireNoTable(Storage storage) {
    if (Stream.of(TablePaths.PROPERTIES, TablePaths.PROPERTIES_BACKUP)
        .anyMatch(path -> storage.stat(path).isPresent())) {
      throw GivewayException.refused(
          "There is already a table at "
              + storage.location()
              + ". Choose another directory or, if Hudi created that table, use it after `giveway adopt`.");
    }
  }

  /** Returns false if the table is already Giveway's, with its entries in Hudi's properties. */
  boolean adoptTable(ZoneId zone) {
    store.refresh();
    Runnable precondition =
        () -> {
          store.getConfig().requireChangeable();
          store.getMetadataTable().requireWriter();
          if (store.getSettings().origin() == Settings.Origin.NONE) {
            requireNoLiveProcess("adopted");
            requireNoRecentWrite(zone);
          }
        };
    // Read the table first, so that a corrupt one is rejected before any file is written.
    precondition.run();
    Snapshot snapshot = Snapshot.latest(store);
    context.operationLoader().loadPlans(snapshot.timeline());
    boolean adopted =
        store
            .getTransactionManager()
            .runTransaction(
                "the adoption of the table",
                precondition,
                transaction -> {
                  TableConfig config = store.getConfig();
                  if (store.getSettings().origin() != Settings.Origin.NONE) {
                    return renewAdoption(transaction, config);
                  }
                  List<InstantTime> plans =
                      transaction.getTimeline().pending().stream()
                          .filter(store::isPlan)
                          .map(TableInstant::time)
                          .toList();
                  Settings settings =
                      store
                          .getSettings()
                          .withOrigin(
                              Settings.Origin.ADOPTED,
                              plans,
                              HudiWriterProperties.findOverriddenProperties(config))
                          .withAdoptedForRepair(forRepair);
                  settings =
                      transaction
                          .getTimeline()
                          .lastTime()
                          .map(settings::withOriginTime)
                          .orElse(settings);
                  if (!snapshot.getCapabilities().isSupported(TableOperation.CLUSTER)) {
                    settings = settings.with(Setting.CLUSTERING_EXECUTOR, "hudi");
                  }
                  Optional<LockChoice> existingLock = HudiWriterProperties.findLockChoice(config);
                  if (existingLock.isPresent()) {
                    settings = settings.with(Setting.LOCK_PROVIDER, existingLock.get().value());
                  }
                  if (!config.keepsUtcTimes()) {
                    transaction
                        .getTimeline()
                        .lastTime()
                        .ifPresent(last -> last.next(store.getEnvironment().now(), zone));
                    settings = settings.with(Setting.TIMELINE_ZONE, zone.getId());
                  }
                  transaction.publishFile(
                      TablePaths.PROPERTIES, HudiWriterProperties.addTo(config, settings).encode());
                  transaction.publishFile(TablePaths.SETTINGS, settings.encode());
                  return true;
                });
    store.refresh();
    return adopted;
  }

  /** Restores Giveway's properties and ends an adoption for repair; false if neither was needed. */
  private boolean renewAdoption(Transaction transaction, TableConfig config) {
    TableConfig withProperties = HudiWriterProperties.addTo(config, store.getSettings());
    if (!withProperties.equals(config)) {
      transaction.publishFile(TablePaths.PROPERTIES, withProperties.encode());
    }
    boolean endsRepair = store.getSettings().isAdoptedForRepair() && !forRepair;
    if (endsRepair) {
      transaction.publishFile(
          TablePaths.SETTINGS, store.getSettings().withAdoptedForRepair(false).encode());
    }
    return endsRepair || !withProperties.equals(config);
  }

  /** As {@link #adoptTable}, in this process's zone, unless the table's files show another one. */
  boolean adoptInOwnZone() {
    store.refresh();
    ZoneId zone = store.getZone();
    if (store.getSettings().origin() == Settings.Origin.NONE
        && !store.getConfig().keepsUtcTimes()) {
      Duration offset =
          TimeZoneAudit.inferWriterOffset(
                  store.getStorage(), store.getLayout().getTimelineDirectory(), zone)
              .orElse(Duration.ZERO);
      if (!offset.isZero()) {
        throw GivewayException.refused(
            "Cannot adopt "
                + store.getStorage().location()
                + " in the zone "
                + zone
                + ": its latest instants are dated "
                + TimeZoneAudit.describeOffset(offset)
                + " that zone. Name the zone of its writers with --zone.");
      }
    }
    return adoptTable(zone);
  }

  /** Returns false if the table is not Giveway's. */
  boolean releaseTable(Recovery recovery) {
    store.refresh();
    if (store.getSettings().origin() == Settings.Origin.NONE) {
      return false;
    }
    requireNoLiveProcess("released");
    if (store.getMetadataTable().hasWriter()) {
      // Hudi would never finish an abort, and its archival would be blocked indefinitely.
      recovery.runSteps(step -> step.kind() != Recovery.Kind.ABORT_EXPIRED_PLAN);
      context
          .rollbackExecutor()
          .retireAborted(
              store.loadTimeline().instants().stream()
                  .filter(TableInstant::awaitsRetirement)
                  .toList());
    }
    store
        .getTransactionManager()
        .runTransaction(
            "the release of the table",
            () -> requireNoLiveProcess("released"),
            transaction -> {
              transaction.getTimeline().instants().stream()
                  .filter(instant ->
                      instant.awaitsRetirement()
                          || (instant.isPending() && instant.cancelRequested()))
                  .findFirst()
                  .ifPresent(instant -> {
                    throw new GivewayException(
                        GivewayException.Code.CONFLICT,
                        "The table "
                            + store.getStorage().location()
                            + " cannot be released while the abort of the "
                            + instant
                            + " is unfinished. Run `giveway maintain`, then release it.");
                  });

              transaction.publishFile(
                  TablePaths.SETTINGS,
                  store
                      .getSettings()
                      .withOrigin(Settings.Origin.NONE, List.of(), Map.of())
                      .encode());
              transaction.publishFile(
                  TablePaths.PROPERTIES,
                  HudiWriterProperties.removeFrom(store.getConfig(), store.getSettings()).encode());
              return true;
            });
    store.getStorage().delete(TablePaths.EMERGENCY_SPACE);
    store.refresh();
    return true;
  }

  private void requireNoLiveProcess(String verb) {
    for (InstantTime time : store.getHeartbeats().listInstants()) {
      Optional<HeartbeatManager.Heartbeat> heartbeat =
          store.getHeartbeats().findLastHeartbeat(time).filter(HeartbeatManager.Heartbeat::alive);
      if (heartbeat.isPresent()
          && store.loadTimeline().find(time).filter(instant -> !instant.isPending()).isEmpty()) {
        String owner =
            heartbeat.get().owner().isEmpty() ? "another process" : heartbeat.get().owner();
        throw GivewayException.refused(
            "The table "
                + store.getStorage().location()
                + " cannot be "
                + verb
                + " while "
                + owner
                + " is working on it: the instant "
                + time
                + " had a heartbeat "
                + Durations.formatDuration(heartbeat.get().age())
                + " ago. Stop the table's jobs, and wait for the heartbeat to expire.");
      }
    }
  }

  /** A default Hudi writer sends no heartbeat, so only its instant shows that it is running. */
  private void requireNoRecentWrite(ZoneId zone) {
    Instant now = store.getEnvironment().now();
    for (TableInstant instant : store.loadTimeline().pending()) {
      Optional<Duration> age =
          instant
              .time()
              .moment(store.getConfig().keepsUtcTimes() ? ZoneOffset.UTC : zone)
              .map(startTime -> Duration.between(startTime, now))
              .filter(elapsed -> elapsed.abs().compareTo(HeartbeatManager.HUDI_TIMEOUT) < 0);
      if (age.isPresent()
          && context.operationLoader().isWriter(instant)
          && OwnerLiveness.of(store, instant) == OwnerLiveness.UNMONITORED) {
        throw GivewayException.refused(
            "Cannot adopt "
                + store.getStorage().location()
                + ": the "
                + instant
                + " began "
                + Durations.formatDuration(age.get())
                + " ago and may still be running. Stop the table's jobs, and wait until it has completed or is "
                + Durations.formatDuration(HeartbeatManager.HUDI_TIMEOUT)
                + " old.");
      }
    }
  }
}
