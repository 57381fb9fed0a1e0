package dev.giveway.hudi;

import dev.giveway.GivewayException;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.Internal;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.timeline.MetadataWriter;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Updates the metadata table. No class of Hudi's is loaded until there is something to write. */
@Internal
public final class HudiMetadataWriter implements MetadataWriter {
  @Override
  public boolean isUsable() {
    return Engine.find().isPresent();
  }

  @Override
  public void requireMaintainable(TableStore store, Change change) {
    MetadataIndexes.of(store).requireMaintainable(change);
    Engine.current().requireSafeSettings();
    requireWritable(store);
  }

  private static void requireWritable(TableStore store) {
    if (store.getMetadataTable().loadTimeline().commits().isEmpty()) {
      throw GivewayException.refused(
          "The properties of "
              + store.getStorage().location()
              + " name a metadata table, but "
              + TablePaths.METADATA_TABLE
              + " has no commit. One write with Hudi builds it again.");
    }
    Engine.current().requireSupportedZone(store);
  }

  @Override
  public void commit(
      TableStore store,
      TableInstant instant,
      byte[] content,
      Function<FileGroupId, Optional<StoragePath>> previous) {
    update(store, update -> update.commit(instant, content, previous));
  }

  @Override
  public void applyClean(TableStore store, TableInstant instant, byte[] content) {
    update(store, update -> update.applyClean(instant, content));
  }

  @Override
  public void rollBack(TableStore store, InstantTime target, InstantTime rollback) {
    requireWritable(store);
    update(store, update -> update.rollBack(target, rollback));
  }

  @Override
  public void compactTable(TableStore store) {
    requireWritable(store);
    Timeline timeline = store.getMetadataTable().loadTimeline();
    InstantTime last = store.getMetadataTable().findLastCompaction().orElse(InstantTime.of("0"));
    long entries =
        timeline.commits().stream().filter(commit -> commit.time().isAfter(last)).count();
    if (timeline.pending().stream()
        .anyMatch(instant -> instant.action().equals(Action.COMPACTION))) {
      update(store, update -> update.compact(Optional.empty()));
    } else if (entries >= MetadataUpdate.ENTRIES_PER_COMPACTION) {
      Optional<InstantTime> time =
          findTimeBeforeLastWrite(store)
              .filter(last::isBefore)
              .filter(candidate -> timeline.find(candidate).isEmpty());
      update(store, update -> update.compact(time));
    }
  }

  /**
   * Hudi cannot roll back a commit whose entry has been compacted. Its writers compact as the next
   * write begins, which excludes their last one, so maintenance excludes it too.
   */
  private static Optional<InstantTime> findTimeBeforeLastWrite(TableStore store) {
    Timeline timeline = store.loadTimeline();
    List<TableInstant> commits = timeline.commits();
    for (int index = commits.size() - 1; index >= 0; index--) {
      if (!store.getInstantReader().readCommit(commits.get(index)).isTableService()) {
        return Stream.concat(Stream.of(commits.get(index)), timeline.pending().stream())
            .map(TableInstant::time)
            .min(Comparator.naturalOrder())
            .map(InstantTime::previous);
      }
    }
    return Optional.empty();
  }

  private static void update(TableStore store, MetadataUpdate.Work work) {
    HudiClock.runInTableZone(store, () -> MetadataUpdate.run(store, work));
  }
}
