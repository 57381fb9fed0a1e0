package dev.giveway.hudi;

import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieInstantInfo;
import org.apache.hudi.avro.model.HoodieRestorePlan;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.table.action.restore.RestoreUtils;

/**
 * Hudi plans a restore on a timeline that it read before it took the lock. A commit that completed
 * in between would survive the restore, with rows that it undoes or duplicates.
 */
final class RestorePlans {
  private RestorePlans() {}

  /** Adds such commits to the restore that the lock's holder has just requested, if any. */
  static void addMissedCommits(
      Table table, StorageConfiguration<?> storage, Timeline timeline, InstantTime lockedAt) {
    if (timeline
        .findPendingRestore()
        .filter(restore -> restore.state() == State.REQUESTED && !restore.time().isBefore(lockedAt))
        .isEmpty()) {
      return;
    }
    HoodieTableMetaClient metaClient =
        HoodieTableMetaClient.builder()
            .setConf(storage)
            .setBasePath(table.storage().location())
            .build();
    HoodieActiveTimeline active = metaClient.getActiveTimeline();
    HoodieInstant restore =
        active.getRestoreTimeline().filterInflightsAndRequested().lastInstant().get();
    HoodieRestorePlan plan = readPlan(metaClient, restore);
    List<HoodieInstantInfo> missed =
        listCommitsAfter(timeline, InstantTime.of(plan.getSavepointToRestoreTimestamp())).stream()
            .map(commit -> new HoodieInstantInfo(commit.time().value(), commit.action().name()))
            .filter(commit -> !plan.getInstantsToRollback().contains(commit))
            .toList();
    if (!missed.isEmpty()) {
      // Hudi skips an entry whose plan has completed since, because its action has changed.
      plan.setInstantsToRollback(
          Stream.concat(missed.stream(), plan.getInstantsToRollback().stream()).toList());
      active.deletePending(restore);
      active.saveToRestoreRequested(restore, plan);
    }
  }

  private static HoodieRestorePlan readPlan(
      HoodieTableMetaClient metaClient, HoodieInstant restore) {
    try {
      return RestoreUtils.getRestorePlan(metaClient, restore);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the plan of " + restore, e);
    }
  }

  /** By completion time, newest first. */
  private static List<TableInstant> listCommitsAfter(Timeline timeline, InstantTime savepoint) {
    Comparator<TableInstant> order =
        Comparator.comparing(commit -> commit.completionTime().orElse(commit.time()));
    Optional<TableInstant> saved = timeline.find(savepoint);
    return timeline.commits().stream()
        .filter(commit -> saved.isPresent() && order.compare(commit, saved.get()) > 0)
        .sorted(order.reversed())
        .toList();
  }
}
