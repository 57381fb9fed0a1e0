package dev.giveway.clustering;

import dev.giveway.files.FileGroupId;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.conflict.WriteSet;
import dev.giveway.internal.metadata.AbortRecord;
import dev.giveway.internal.timeline.InstantMetadataReader;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.Backoff;
import dev.giveway.internal.util.Durations;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds contended file groups from the timeline. From the second cancellation in an hour, recently
 * updated groups are excluded for a backoff period that doubles with each further cancellation.
 */
final class ContentionTracker {
  private static final Duration HISTORY_WINDOW = Duration.ofHours(1);
  private static final Backoff BACKOFF = Backoff.ofDoublings(Duration.ofSeconds(30), 6);

  private final Map<FileGroupId, CancellationCost> costsByFileGroup = new HashMap<>();
  private final Set<FileGroupId> recentlyUpdatedGroups = new HashSet<>();
  private final Duration backoff;

  private record CancellationCost(int planCount, long wastedBytes) {}

  /**
   * {@code contended} starts the backoff at once, for a caller whose own plan was just cancelled.
   */
  ContentionTracker(Table table, Timeline timeline, boolean contended) {
    TableStore store = table.store();
    InstantTime windowStart = getInstantTimeBefore(store, HISTORY_WINDOW);
    int cancellationCount = 0;
    for (TableInstant instant : timeline.instants()) {
      if (instant.isCancelled()
          && instant.action().equals(Action.CLUSTERING)
          && instant.time().isAfter(windowStart)
          && recordCancellation(table, timeline, instant)) {
        cancellationCount++;
      }
    }
    backoff =
        cancellationCount < 2 && !contended
            ? Duration.ZERO
            : BACKOFF.getDelay(cancellationCount - 1);
    if (!backoff.isZero()) {
      InstantTime since = getInstantTimeBefore(store, backoff);
      timeline.commits().stream()
          .filter(commit -> commit.completionTime().filter(since::isBefore).isPresent())
          .flatMap(commit -> store.getInstantReader().readCommitUnlessArchived(commit).stream())
          .flatMap(commit -> commit.stats().stream())
          .filter(stat -> stat.previous().isPresent())
          .forEach(stat -> recentlyUpdatedGroups.add(stat.group()));
    }
  }

  /**
   * Attributes a cancelled plan's cost to the conflicting file groups, and returns whether there
   * were any.
   */
  private boolean recordCancellation(Table table, Timeline timeline, TableInstant plan) {
    InstantMetadataReader reader = table.store().getInstantReader();
    try {
      WriteSet writeSet =
          reader
              .readCancelRequest(plan)
              .map(
                  request -> ClusteringPlans.on(table).getWriteSet(timeline, request.requestedBy()))
              .orElse(WriteSet.NONE);
      List<FileGroupId> conflictingGroups =
          reader.readPlan(plan).stream()
              .flatMap(metadata -> metadata.getFileGroups().stream())
              .filter(writeSet::contains)
              .toList();
      CancellationCost cost =
          new CancellationCost(
              1, reader.readAbortRecord(plan).map(AbortRecord::deletedBytes).orElse(0L));
      conflictingGroups.forEach(group ->
          costsByFileGroup.merge(
              group,
              cost,
              (a, b) ->
                  new CancellationCost(
                      a.planCount() + b.planCount(), a.wastedBytes() + b.wastedBytes())));
      return !conflictingGroups.isEmpty();
    } catch (DamagedMetadataException corruptPlan) {
      return false;
    }
  }

  /** The reason to exclude {@code group}, or empty if it is not in backoff. */
  Optional<String> findBackoffReason(FileGroupId group) {
    if (!recentlyUpdatedGroups.contains(group)) {
      return Optional.empty();
    }
    CancellationCost cost = costsByFileGroup.get(group);
    return Optional.of(
        "updated in the last "
            + Durations.formatDuration(backoff)
            + (cost == null
                ? ""
                : "; "
                    + group.fileId()
                    + " has cancelled "
                    + cost.planCount()
                    + (cost.planCount() == 1 ? " plan" : " plans")
                    + " and wasted "
                    + cost.wastedBytes()
                    + " bytes"));
  }

  private static InstantTime getInstantTimeBefore(TableStore store, Duration age) {
    return InstantTime.at(store.getEnvironment().now().minus(age), store.getZone());
  }
}
