package dev.giveway.internal.external;

import dev.giveway.GivewayException;
import dev.giveway.format.CancelRequest;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.conflict.ConcurrentOperation;
import dev.giveway.internal.conflict.ConcurrentOperationLoader;
import dev.giveway.internal.conflict.WriteSet;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.rollback.RollbackExecutor;
import dev.giveway.internal.rollback.TemporaryFileCleaner;
import dev.giveway.internal.table.TableCapabilities;
import dev.giveway.internal.table.TableContext;
import dev.giveway.internal.table.TableOperation;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Recovery;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The protocol steps for Hudi writers, which write their own timeline files. */
public final class ExternalWriteCoordinator {
  private static final Duration MAX_CLOCK_SKEW = Duration.ofMinutes(1);

  private final TableStore store;
  private final ConcurrentOperationLoader operationLoader;

  private ExternalWriteCoordinator(TableContext context) {
    this.store = context.store();
    this.operationLoader = context.operationLoader();
  }

  public static ExternalWriteCoordinator on(Table table) {
    return new ExternalWriteCoordinator(table.context());
  }

  /**
   * Cancels the plans that overlap {@code writeSet}.
   *
   * @param writer its instant, if Hudi exposes it
   * @throws ConflictException if a plan that cannot be cancelled overlaps it
   */
  public List<InstantTime> declareWriteSet(
      Optional<InstantTime> writer, String operation, WriteSet writeSet) {
    return store
        .getTransactionManager()
        .runTransaction(
            "the declaration of a stock write",
            store::requireAdopted,
            transaction -> {
              InstantTime time =
                  writer
                      .or(() -> findOnlyNewWriter(transaction.getTimeline()))
                      .orElseGet(transaction::createInstantTime);
              return operationLoader.cancelConflictingPlans(
                  transaction,
                  time,
                  operation,
                  writeSet,
                  List.of(),
                  other -> ConflictException.fromOperation(time, writeSet, other));
            });
  }

  /**
   * Cancels the cancellable plans in the partitions that a job is about to drop. Hudi itself
   * rejects the drop if any other plan remains there.
   */
  public void cancelPlansForDrop(Predicate<String> isDropped) {
    store
        .getTransactionManager()
        .runTransaction(
            "the cancellation of plans in dropped partitions",
            store::requireAdopted,
            transaction -> {
              Timeline timeline = transaction.getTimeline();
              for (ConcurrentOperation operation : operationLoader.loadPlans(timeline)) {
                if (operation instanceof ConcurrentOperation.Plan plan
                    && plan.cancellable()
                    && plan.writeSet().getTouchedPartitions().stream().anyMatch(isDropped)) {
                  transaction.requestCancellation(
                      timeline.find(plan.time()).orElseThrow(),
                      new CancelRequest(
                          transaction.createInstantTime(),
                          store.getEnvironment().owner(),
                          "a delete_partition drops its file groups"));
                }
              }
              return true;
            });
  }

  /** Records the heartbeat timeout of the writes that the lock's holder has just requested. */
  public void registerWriters(Timeline timeline, InstantTime lockedAt, Duration heartbeatTimeout) {
    timeline.pending().stream()
        .filter(instant -> !instant.time().isBefore(lockedAt) && instant.state() == State.REQUESTED)
        // A registered write without a heartbeat counts as dead.
        .filter(instant ->
            operationLoader.isWriter(instant) && store.getHeartbeats().isAlive(instant.time()))
        .forEach(
            instant -> store.getWriterRegistry().registerWriter(instant.time(), heartbeatTimeout));
  }

  /** Makes plans wait for a SQL statement that reads and then writes, and returns its id. */
  public InstantTime registerStatement() {
    return store
        .getTransactionManager()
        .runTransaction(
            "the start of a SQL statement",
            store::requireAdopted,
            store.getWriterRegistry()::registerStatement);
  }

  /**
   * Adopts an empty table that a job with Giveway's properties has just created, as Hudi does to
   * overwrite one. Does nothing on any other table.
   */
  public void adoptIfReplaced(Map<String, String> jobProperties) {
    store.refresh();
    if (!isReplacement()) {
      return;
    }
    store
        .getTransactionManager()
        .runTransaction(
            "the adoption of the replaced table",
            () -> store.getConfig().requireChangeable(),
            transaction -> {
              if (isReplacement()) {
                TableConfig config =
                    HudiWriterProperties.recoverLockProperties(store.getConfig(), jobProperties);
                Settings settings =
                    HudiWriterProperties.recoverSettings(jobProperties)
                        .with(
                            Setting.TIMELINE_ZONE,
                            config.keepsUtcTimes() ? "" : store.getEnvironment().zone().getId());
                if (!TableCapabilities.fromProperties(store.getStorage().location(), config)
                    .isSupported(TableOperation.CLUSTER)) {
                  settings = settings.with(Setting.CLUSTERING_EXECUTOR, "hudi");
                }
                transaction.publishFile(
                    TablePaths.PROPERTIES, HudiWriterProperties.addTo(config, settings).encode());
                transaction.publishFile(TablePaths.SETTINGS, settings.encode());
              }
              return true;
            });
    store.refresh();
  }

  /**
   * A released table has a settings file, and an older one has commits. Pending instants prove
   * nothing: a service may have published them while Hudi was deleting the directory.
   */
  private boolean isReplacement() {
    return store.getSettings().equals(Settings.NONE) && store.loadTimeline().commits().isEmpty();
  }

  private Optional<InstantTime> findOnlyNewWriter(Timeline timeline) {
    List<InstantTime> writers =
        timeline.pending().stream()
            .filter(instant ->
                instant.state() == State.REQUESTED
                    && operationLoader.isWriter(instant)
                    && store.getHeartbeats().isAlive(instant.time()))
            .map(TableInstant::time)
            .toList();
    return writers.size() == 1 ? Optional.of(writers.get(0)) : Optional.empty();
  }

  /**
   * Validates a write whose process holds the lock, cancels conflicting plans, and blocks other
   * transactions until the write has completed or the reservation is released.
   *
   * @param lastSeen the last commit in its snapshot
   * @return the timeline that it was validated against
   * @throws ConflictException if it must not commit
   */
  public Timeline reserveExternalCommit(
      InstantTime time, CommitMetadata commit, Optional<InstantTime> lastSeen) {
    return store
        .getTransactionManager()
        .runTransaction(
            "the stock commit of " + time,
            store::requireAdopted,
            transaction -> {
              Timeline timeline = transaction.getTimeline();
              TableInstant current =
                  timeline
                      .find(time)
                      .filter(instant -> RollbackExecutor.canComplete(store, timeline, instant))
                      .orElseThrow(() ->
                          new ConflictException(
                              time,
                              time,
                              "it has been rolled back, as happens when its heartbeat stops"));
              requireLiveFileGroups(timeline, time, commit);
              requireClockNotBehind(timeline);
              WriteSet writeSet = ConcurrentOperationLoader.getWriteSet(commit);
              operationLoader.cancelConflictingPlans(
                  transaction,
                  time,
                  commit.operation(),
                  writeSet,
                  listUnseenCommits(timeline, time, lastSeen),
                  other -> ConflictException.fromOperation(time, writeSet, other));
              transaction.reserveExternalCommit(current);
              return timeline;
            });
  }

  /** SQL takes its file groups from an earlier read, which Hudi's conflict check does not cover. */
  private void requireLiveFileGroups(Timeline timeline, InstantTime time, CommitMetadata commit) {
    WriteSet written = WriteSet.ofGroups(commit.stats().stream().map(WriteStat::group).toList());
    for (TableInstant other : timeline.commits()) {
      if (other.action().equals(Action.REPLACE_COMMIT)) {
        WriteSet replaced =
            WriteSet.ofGroups(store.getInstantReader().readCommit(other).getReplacedGroups());
        if (replaced.overlaps(written)) {
          throw ConflictException.fromOperation(
              time, written, new ConcurrentOperation.Completed(other.time(), replaced));
        }
      }
    }
  }

  /**
   * Hudi takes a commit's time from the clock alone, and readers ignore one that sorts before
   * these.
   */
  private void requireClockNotBehind(Timeline timeline) {
    InstantTime limit =
        InstantTime.at(store.getEnvironment().now().plus(MAX_CLOCK_SKEW), store.getZone());
    Stream.concat(
            timeline.commits().stream().map(TableInstant::time),
            store.getMetadataTable().findLastCompaction().stream())
        .filter(limit::isBefore)
        .findFirst()
        .ifPresent(future -> {
          throw GivewayException.refused(
              "Cannot commit to "
                  + store.getStorage().location()
                  + ": the table or its metadata table has the instant "
                  + future
                  + ", which is ahead of this clock in "
                  + store.getZone()
                  + ", so readers would miss this write. Run `giveway doctor`.");
        });
  }

  /**
   * Hudi does not expose which pending instants the writer saw, so this compares instant times. A
   * compaction only merges log files, and conflicts with no writer.
   */
  private List<TableInstant> listUnseenCommits(
      Timeline timeline, InstantTime time, Optional<InstantTime> lastSeen) {
    InstantTime startCutoff =
        lastSeen.filter(time::isAfter).orElse(lastSeen.isEmpty() ? InstantTime.of("0") : time);
    InstantTime completionCutoff =
        lastSeen
            .flatMap(timeline::find)
            .flatMap(TableInstant::completionTime)
            .filter(time::isBefore)
            .orElse(time);
    return timeline.commits().stream()
        .filter(commit ->
            commit.time().isAfter(startCutoff)
                || commit.completionTime().filter(completionCutoff::isBefore).isPresent())
        .filter(
            commit -> !store.getInstantReader().readCommit(commit).operation().endsWith("COMPACT"))
        .toList();
  }

  /** Aborts cancelled and crashed plans, which a Hudi process does not do by itself. */
  public static void abortPlans(Table table) {
    runRecovery(
        table, step -> step.kind() != Recovery.Kind.RETIRE && table.store().isPlan(step.instant()));
  }

  /** Deletes what ended writes and expired statements have left in the writer registry. */
  public static void cleanRegistry(Table table) {
    TableStore store = table.store();
    store
        .getWriterRegistry()
        .deleteObsolete(
            store::loadTimeline, table.context().operationLoader().getStatementCutoff());
  }

  /** Removes the archival barriers of aborted instants whose {@code abort.grace} has elapsed. */
  public static void retireAborted(Table table) {
    runRecovery(table, step -> step.kind() == Recovery.Kind.RETIRE);
  }

  /** Bounds the size of Giveway's metadata, on a table where nothing else runs maintenance. */
  public static void trimMetadata(Table table) {
    TableStore store = table.store();
    TemporaryFileCleaner.deleteObsolete(store);
    store.getJournal().trimEntries();
    table.context().abortHistory().trimHistory();
    store.getEmergencySpace().allocateSpace();
  }

  private static void runRecovery(Table table, Predicate<Recovery.Step> filter) {
    Recovery recovery = Recovery.on(table);
    if (recovery.findDueSteps().stream().anyMatch(filter)) {
      recovery.runSteps(filter);
    }
  }
}
