package dev.giveway.internal.timeline;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.journal.Journal;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.layout.TimelineLayout;
import dev.giveway.lock.LockProvider;
import dev.giveway.storage.Storage;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Lock-free reads of one table's {@code .hoodie} directory. Changes to the timeline go through its
 * {@link TransactionManager}. Thread-safe.
 */
public final class TableStore {
  private final Storage storage;
  private final Environment environment;
  private final Journal journal;
  private final TimelineLister lister;
  private final InstantMetadataReader instantReader;
  private final HeartbeatManager heartbeats;
  private final WriterRegistry writerRegistry;
  private final MarkerManager markers;
  private final PropertyReader properties;
  private final MetadataTable metadataTable;
  private final EmergencySpace emergencySpace;
  private final ClockSkewChecker clockCheck;
  private final TransactionManager transactionManager;

  /**
   * Opens a table, or rejects a directory that is not one that Giveway can read.
   *
   * @param locks returns the lock for the table's current settings
   */
  public TableStore(
      Storage storage, Environment environment, Function<Settings, LockProvider> locks) {
    this.storage = storage;
    this.environment = environment;
    this.properties = new PropertyReader(storage);
    this.journal = new Journal(storage, environment);
    this.lister = new TimelineLister(storage);
    this.instantReader = new InstantMetadataReader(storage);
    this.writerRegistry = new WriterRegistry(storage);
    this.heartbeats =
        new HeartbeatManager(
            storage,
            environment,
            writerRegistry,
            () -> properties.getSettings().get(Setting.HEARTBEAT_TIMEOUT));
    this.markers = new MarkerManager(storage);
    this.metadataTable = new MetadataTable(this);
    this.emergencySpace = new EmergencySpace(storage);
    this.clockCheck = new ClockSkewChecker(storage, environment);
    this.transactionManager = new TransactionManager(this, locks);
  }

  public TransactionManager getTransactionManager() {
    return transactionManager;
  }

  public Storage getStorage() {
    return storage;
  }

  public Environment getEnvironment() {
    return environment;
  }

  public Journal getJournal() {
    return journal;
  }

  public InstantMetadataReader getInstantReader() {
    return instantReader;
  }

  public HeartbeatManager getHeartbeats() {
    return heartbeats;
  }

  public WriterRegistry getWriterRegistry() {
    return writerRegistry;
  }

  public MarkerManager getMarkers() {
    return markers;
  }

  public MetadataTable getMetadataTable() {
    return metadataTable;
  }

  public EmergencySpace getEmergencySpace() {
    return emergencySpace;
  }

  /** Rejects a process whose clock differs from the storage's. Every transaction does so. */
  public void requireSynchronizedClock() {
    clockCheck.readVerifiedTime();
  }

  Instant readVerifiedTime() {
    return clockCheck.readVerifiedTime();
  }

  /** Reads the table's properties and settings again. Every transaction does so. */
  public void refresh() {
    properties.refresh();
  }

  public TableConfig getConfig() {
    return properties.getConfig();
  }

  public Settings getSettings() {
    return properties.getSettings();
  }

  public TimelineLayout getLayout() {
    return getConfig().getLayout();
  }

  /** The zone of the table's instant times. */
  public ZoneId getZone() {
    return getConfig().keepsUtcTimes()
        ? ZoneOffset.UTC
        : getSettings().get(Setting.TIMELINE_ZONE).orElseGet(environment::zone);
  }

  /** Lists the active timeline without the lock. */
  public Timeline loadTimeline() {
    Timeline timeline = lister.listConsistentTimeline(getLayout().getTimelineDirectory());
    instantReader.evictStaleEntries(timeline);
    return timeline;
  }

  /** Lists the active timeline once, which is consistent only under the lock. */
  Timeline listTimelineUnderLock() {
    Timeline timeline = lister.listTimeline(getLayout().getTimelineDirectory());
    instantReader.evictStaleEntries(timeline);
    return timeline;
  }

  /**
   * Whether a clean may have deleted files since a listing. Archival past its last commit can hide
   * one.
   */
  public boolean hasCleanedSince(Timeline earlier) {
    List<InstantFile> files = lister.listTimelineFiles(getLayout().getTimelineDirectory());
    List<TableInstant> commits = earlier.commits();
    return (!commits.isEmpty()
            && files.stream()
                .map(InstantFile::time)
                .noneMatch(commits.get(commits.size() - 1).time()::equals))
        || files.stream()
            .anyMatch(file ->
                file.action().equals(Action.CLEAN)
                    && earlier.find(file.time()).filter(clean -> !clean.isPending()).isEmpty());
  }

  /** The aborted instants that archival has taken off the active timeline. */
  public Timeline loadAbortedTimeline() {
    return Timeline.of(lister.listInstantFiles(TablePaths.ABORTED_HISTORY), Map.of());
  }

  /**
   * The times of the archived aborts whose owners could still wake and write. Read it after the
   * timeline.
   */
  public Set<InstantTime> readRecentAborts() {
    return RecentAborts.readAbortTimes(storage).keySet();
  }

  /** Whether an inflight instant has been cancelled or rolled back. It lists no timeline. */
  public boolean hasStopped(TableInstant inflight) {
    return lister.listCancelRequests().containsKey(inflight.time())
        || storage.stat(inflight.latestFile().path()).isEmpty();
  }

  /**
   * Whether the instant is a clustering plan, which older Hudi files under the action of
   * overwrites.
   */
  public boolean isPlan(TableInstant instant) {
    return instant.files().stream().anyMatch(file -> file.action().equals(Action.CLUSTERING))
        || (instant.state() != State.ABORTED && instantReader.readPlan(instant).isPresent());
  }

  /** Rejects a table that this process may not change. */
  public void requireChangeable() {
    getConfig().requireChangeable();
    metadataTable.requireWriter();
    requireAdopted();
  }

  /** Rejects a table that is not under Giveway's protocol. */
  public void requireAdopted() {
    getConfig().requireChangeable();
    if (getSettings().origin() == Settings.Origin.NONE) {
      throw GivewayException.refused(
          "The table at "
              + storage.location()
              + " is not adopted, so Giveway only reads it. Run `giveway adopt` on it to allow changes.");
    }
  }

  /** A restore rolls instants back without the lock, so nothing else may change the table. */
  public void requireNoRestore(Timeline timeline) {
    Optional<TableInstant> restore = timeline.findPendingRestore();
    if (restore.isPresent()) {
      throw new GivewayException(
          GivewayException.Code.CONFLICT,
          "Cannot change "
              + storage.location()
              + " while the "
              + restore.get()
              + " is pending. Wait for it, or run it again with Hudi if its job has stopped.");
    }
  }
}
