package dev.giveway.table;

import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.Internal;
import dev.giveway.internal.commit.FreeSpaceChecker;
import dev.giveway.internal.commit.InflightInstant;
import dev.giveway.internal.commit.PlanLifecycle;
import dev.giveway.internal.conflict.PlanResolution;
import dev.giveway.internal.conflict.WriteSet;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.rollback.RollbackExecutor;
import dev.giveway.internal.table.TableContext;
import dev.giveway.internal.table.TableSchemas;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.internal.util.CancellationToken;
import dev.giveway.journal.CommitUnknownException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StorageFullException;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The lifecycle of a plan that Giveway executes in this process. Several threads may create and add
 * files.
 */
@Internal
public final class PlanExecution extends PlanLifecycle implements AutoCloseable {
  private final ClusteringPlans plans;
  private final ClusteringPlanMetadata plan;
  private final Snapshot snapshot;
  private final InflightInstant inflight;
  private volatile boolean cancelled;
  private volatile @Nullable FreeSpaceChecker freeSpace;
  private volatile @Nullable StorageFullException spaceFailure;

  PlanExecution(
      TableContext context,
      ClusteringPlans plans,
      ClusteringPlanMetadata plan,
      TableInstant instant,
      Snapshot snapshot) {
    super(context, instant);
    this.plans = plans;
    this.plan = plan;
    this.snapshot = snapshot;
    this.inflight =
        new InflightInstant(context, instant, snapshot.timeline(), snapshot::findBaseFile);
    startPolling(this::pollTable);
  }

  /** The table as it was at the claim. */
  public Snapshot snapshot() {
    return snapshot;
  }

  /** Whether a poll has seen a cancel request. It does no I/O. */
  public boolean isCancelled() {
    return cancelled;
  }

  /**
   * Checks that the plan's output leaves the space that ingestion needs, and starts to poll the
   * disk for {@link #requireFreeSpace}.
   */
  public void watchFreeSpace() {
    FreeSpaceChecker space = plans.createSpaceChecker(snapshot, plan);
    space.requireSpaceForPlan();
    freeSpace = space;
  }

  /** Throws if a poll has seen less free space than {@code disk.reserve}. It does no I/O. */
  public void requireFreeSpace() {
    StorageFullException failure = spaceFailure;
    if (failure != null) {
      throw new StorageFullException(String.valueOf(failure.getMessage()), failure);
    }
  }

  /** A token that throws once a poll has seen a cancel request, or too little disk space. */
  public CancellationToken getCancellationToken() {
    return () -> {
      if (cancelled) {
        throw new CancellationException("The plan " + time() + " is cancelled");
      }
      requireFreeSpace();
    };
  }

  private void pollTable() {
    if (hasStopped()) {
      cancelled = true;
    }
    try {
      Optional.ofNullable(freeSpace).ifPresent(FreeSpaceChecker::requireReserve);
    } catch (StorageFullException e) {
      spaceFailure = e;
    }
  }

  /** The live file for {@code input}, or empty if a commit has changed it since it was selected. */
  public Optional<BaseFile> currentFile(ClusteringPlanMetadata.Input input) {
    return snapshot()
        .findBaseFile(input.group())
        .filter(file -> input.baseFile().equals(Optional.of(file.path())));
  }

  /** Returns the path for a new file group, and creates its marker. */
  public StoragePath newFile(String partition) {
    return inflight.newFile(partition);
  }

  public void add(WrittenFile file) {
    inflight.addFile(file);
  }

  /**
   * Commits the added files in place of the inputs, or aborts the plan on a conflict.
   *
   * @throws CommitUnknownException if storage failed and the plan may have completed
   */
  public Outcome finish() {
    requireOpen();
    try {
      Optional<ClusteringPlanMetadata.Input> changed =
          plan.getInputs().stream().filter(input -> currentFile(input).isEmpty()).findFirst();
      if (changed.isPresent()) {
        return abort("its input " + changed.get().group() + " changed after it was chosen");
      }
      inflight.prepareCommit();
      return commitOrCancel() ? new Outcome.Completed(time()) : abort(ROLLBACK_REASON);
    } catch (StaleSnapshotException e) {
      return abort("its snapshot is stale: " + e.reason());
    } catch (MissingFileException e) {
      if (!hasEnded() && hasStopped()) {
        return abort(ROLLBACK_REASON);
      }
      throw e;
    }
  }

  private boolean commitOrCancel() {
    PlanResolution resolution;
    try {
      resolution =
          awaitResolution(
              mayWait ->
                  inflight.transactCommit(transaction -> resolveAndCommit(transaction, mayWait)),
              Runnable::run);
    } catch (CommitUnknownException e) {
      tryEnd();
      throw e;
    }
    if (resolution instanceof PlanResolution.Complete) {
      tryEnd();
      inflight.finishCommit();
      return true;
    }
    return false;
  }

  private PlanResolution resolveAndCommit(Transaction transaction, boolean mayWait) {
    Timeline timeline = transaction.getTimeline();
    Optional<TableInstant> current = inflight.findCurrentInstant(transaction);
    PlanResolution resolution =
        context
            .operationLoader()
            .resolvePlanConflicts(
                transaction,
                current,
                plan,
                () -> ConcurrentCommits.listBetween(store, snapshot().timeline(), timeline),
                mayWait);
    if (resolution instanceof PlanResolution.Complete) {
      Map<String, List<String>> replaced =
          plan.getFileGroups().stream()
              .collect(
                  Collectors.groupingBy(
                      FileGroupId::partition,
                      TreeMap::new,
                      Collectors.mapping(FileGroupId::fileId, Collectors.toList())));
      inflight.completeInstant(
          transaction,
          current.orElseThrow(),
          "CLUSTER",
          replaced,
          TableSchemas.findSchemaText(store, timeline));
      requireNoNewWriter(timeline);
    }
    return resolution;
  }

  /** A Hudi job that takes no lock may have begun a write while the commit was being prepared. */
  private void requireNoNewWriter(Timeline checked) {
    for (TableInstant instant : store.loadTimeline().instants()) {
      if (instant.action().writesData() && checked.find(instant.time()).isEmpty()) {
        throw new StaleSnapshotException("the " + instant + " began without the table's lock");
      }
    }
  }

  /**
   * Rolls the plan back and aborts it.
   *
   * @param reason recorded unless the plan already has a cancel request
   */
  public Outcome abort(String reason) {
    requireOpen();
    tryEnd();
    inflight.rollBack(
        RollbackExecutor.Role.OWNER,
        WriteSet.ofGroups(plan.getFileGroups()).getTouchedPartitions(),
        RollbackExecutor.Cause.of(reason));
    return plans.findOutcome(time()).orElseThrow();
  }

  /** Aborts the plan after its rewrite has thrown {@code failure}. */
  public Outcome abortAfterFailure(RuntimeException failure) {
    return abort(describeFailure(Objects.toString(failure.getMessage(), failure.toString())));
  }

  /** Aborts the plan, unless it has ended or may have completed. */
  @Override
  public void close() {
    if (!hasEnded() && !inflight.mayHaveCommitted()) {
      abort("its executor stopped before finishing");
    }
  }

  private void requireOpen() {
    if (hasEnded()) {
      throw new IllegalStateException("The plan " + time() + " has ended");
    }
  }
}
