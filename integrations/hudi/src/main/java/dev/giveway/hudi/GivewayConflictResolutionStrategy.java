package dev.giveway.hudi;

import dev.giveway.files.FileGroupId;
import dev.giveway.format.ClusteringExecutor;
import dev.giveway.format.Setting;
import dev.giveway.internal.external.ExternalPlanCoordinator;
import dev.giveway.internal.external.ExternalWriteCoordinator;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hudi.client.transaction.BucketIndexConcurrentFileWritesConflictResolutionStrategy;
import org.apache.hudi.client.transaction.ConcurrentOperation;
import org.apache.hudi.client.transaction.ConflictResolutionStrategy;
import org.apache.hudi.client.transaction.SimpleConcurrentFileWritesConflictResolutionStrategy;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.exception.HoodieWriteConflictException;
import org.apache.hudi.table.HoodieTable;

/**
 * Giveway's resolver as {@code hoodie.write.lock.conflict.resolution.strategy}. Hudi makes one for
 * each commit, and calls it with the lock held. Hudi's own check against completed commits runs
 * first, since only it knows about buckets and log files.
 */
public final class GivewayConflictResolutionStrategy implements ConflictResolutionStrategy {
  private Optional<InstantTime> lastSeen = Optional.empty();

  /** The candidates that remain, up to and including the sentinel; zero if there is none. */
  private int untilOwnCheck;

  /** Ends with a sentinel, since Hudi exposes this commit's metadata only for a candidate. */
  @Override
  public Stream<HoodieInstant> getCandidateInstants(
      HoodieTableMetaClient table, HoodieInstant current, Option<HoodieInstant> lastSuccessful) {
    Action action = new Action(current.getAction());
    if (action.equals(Action.CLUSTERING)) {
      InstantTime time = InstantTime.of(current.requestedTime());
      Optional<GivewayLockProvider> lock = GivewayLockProvider.findHeldByCurrentThread();
      ExternalPlanCoordinator.of(TableRegistry.getTable(table), time)
          .reserveExternalCommit(lock.map(held -> held::runUnlocked));
      lock.ifPresent(held -> held.recordReservation(time));
      return Stream.empty();
    }
    lastSeen =
        lastSuccessful.toJavaOptional().map(instant -> InstantTime.of(instant.requestedTime()));
    List<HoodieInstant> completed =
        new SimpleConcurrentFileWritesConflictResolutionStrategy()
            .getCandidateInstants(table, current, lastSuccessful)
            .filter(HoodieInstant::isCompleted)
            .toList();
    if (!action.equals(action.completesAs())) {
      return completed.stream();
    }
    Option<HoodieInstant> standIn =
        table.getCommitsTimeline().filterCompletedInstants().lastInstant();
    if (standIn.isEmpty()) {
      // Before a table's first commit there is no file to conflict over.
      reserveExternalCommit(
          TableRegistry.getTable(table),
          InstantTime.of(current.requestedTime()),
          new HoodieCommitMetadata());
      return Stream.empty();
    }
    untilOwnCheck = completed.size() + 1;
    return Stream.concat(completed.stream(), Stream.of(standIn.get()));
  }

  /** The answer needs the table, which Hudi passes only to {@link #resolveConflict}. */
  @Override
  public boolean hasConflict(ConcurrentOperation own, ConcurrentOperation other) {
    return true;
  }

  @Override
  @SuppressWarnings("rawtypes")
  public Option<HoodieCommitMetadata> resolveConflict(
      HoodieTable table, ConcurrentOperation own, ConcurrentOperation other) {
    JobSettings job = new JobSettings(table.getConfig());
    if (untilOwnCheck > 0 && --untilOwnCheck == 0) {
      Table opened = TableRegistry.getTable(table.getMetaClient());
      StreamBatches.requireNotCommitted(opened, job);
      Timeline reservationTimeline =
          reserveExternalCommit(
              opened,
              InstantTime.of(own.getInstantTimestamp()),
              own.getCommitMetadataOption().get());
      CleanerRetention.extendPastServices(opened.store(), reservationTimeline, job);
      if (opened.store().getSettings().get(Setting.CLUSTERING_EXECUTOR)
          == ClusteringExecutor.HUDI) {
        excludeFromInlineClustering(opened, job);
        if (StreamClustering.isRequested(job)) {
          StreamClustering.start(opened, table.getContext(), job);
        }
      }
      return own.getCommitMetadataOption();
    }
    ConflictResolutionStrategy hudiWriter =
        job.hasBucketIndex()
            ? new BucketIndexConcurrentFileWritesConflictResolutionStrategy()
            : new SimpleConcurrentFileWritesConflictResolutionStrategy();
    return hudiWriter.hasConflict(own, other)
        ? hudiWriter.resolveConflict(table, own, other)
        : own.getCommitMetadataOption();
  }

  /** Returns the timeline that the write was checked against. */
  private Timeline reserveExternalCommit(
      Table table, InstantTime time, HoodieCommitMetadata commit) {
    Timeline timeline;
    try {
      timeline =
          table
              .store()
              .getTransactionManager()
              .runUnderCallerLock(() ->
                  ExternalWriteCoordinator.on(table)
                      .reserveExternalCommit(time, convertMetadata(commit), lastSeen));
    } catch (ConflictException e) {
      throw new HoodieWriteConflictException(e.getMessage(), e);
    } finally {
      RunningStatement.unregister();
    }
    GivewayLockProvider.findHeldByCurrentThread().ifPresent(lock -> lock.recordReservation(time));
    // Doctor reports a commit without this entry as made outside the protocol.
    commit.addMetadata(CommitMetadata.OWNER, table.store().getEnvironment().owner());
    TableRegistry.scheduleCleanup(table);
    return timeline;
  }

  private static void excludeFromInlineClustering(Table table, JobSettings job) {
    job.restore(JobSettings.FAIL_WITH_SERVICES);
    job.restore(JobSettings.INLINE_CLUSTERING);
    if (job.config().inlineClusteringEnabled() && hasUnrunnablePlan(table)) {
      // Inline clustering runs every pending plan, and would fail this write after its commit.
      job.replace(JobSettings.INLINE_CLUSTERING, "false");
    } else if (job.config().inlineClusteringEnabled() && !job.config().inlineCompactionEnabled()) {
      // So would a plan that is cancelled or claimed after this point.
      job.replace(JobSettings.FAIL_WITH_SERVICES, "false");
    }
  }

  private static boolean hasUnrunnablePlan(Table table) {
    return table.timeline().instants().stream()
        .filter(instant -> instant.action().equals(Action.CLUSTERING))
        .anyMatch(plan ->
            plan.awaitsRetirement()
                || (plan.isPending()
                    && (plan.cancelRequested() || plan.state() == State.INFLIGHT)));
  }

  private static CommitMetadata convertMetadata(HoodieCommitMetadata commit) {
    return new CommitMetadata(
        Objects.toString(commit.getOperationType(), "UNKNOWN"),
        commit.getWriteStats().stream()
            .map(stat ->
                WriteStat.ofDeclaredGroup(
                    FileGroupId.of(
                        Objects.toString(stat.getPartitionPath(), ""),
                        Objects.toString(stat.getFileId(), ""))))
            .toList(),
        commit instanceof HoodieReplaceCommitMetadata replace
            ? replace.getPartitionToReplaceFileIds()
            : Map.of(),
        Map.of());
  }

  /** So that Hudi's clustering also calls this strategy. */
  @Override
  public boolean isPreCommitRequired() {
    return true;
  }
}
