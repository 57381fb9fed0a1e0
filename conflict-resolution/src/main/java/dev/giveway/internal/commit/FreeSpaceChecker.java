package dev.giveway.internal.commit;

import dev.giveway.files.BaseFile;
import dev.giveway.format.Setting;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.Sizes;
import dev.giveway.storage.DiskSpace;
import dev.giveway.storage.StorageFullException;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prevents clustering from using the disk space that {@code disk.reserve} keeps for ingestion. */
public final class FreeSpaceChecker {
  /** A write's files stay until cleaning, which by default is ten writes later. */
  private static final int RESERVED_WRITES = 10;

  private static final long MAX_MINIMUM_BYTES = 1L << 30;

  private final TableStore store;
  private final Timeline timeline;
  private final long planBytes;

  /** The output of a plan is estimated to be as large as its {@code inputs}. */
  public FreeSpaceChecker(TableStore store, Timeline timeline, Stream<BaseFile> inputs) {
    this.store = store;
    this.timeline = timeline;
    this.planBytes = inputs.mapToLong(BaseFile::bytes).sum();
  }

  /** Rejects a plan that has written nothing yet, and whose output would not leave the reserve. */
  public void requireSpaceForPlan() {
    requireAvailable(planBytes);
  }

  /** Rejects a running plan once the available space is below the reserve. */
  public void requireReserve() {
    requireAvailable(0);
  }

  private void requireAvailable(long outputBytes) {
    store
        .getStorage()
        .getDiskSpace()
        .ifPresent(space -> {
          long reserve =
              store.getSettings().get(Setting.DISK_RESERVE).orElseGet(() -> estimateReserve(space));
          if (space.availableBytes() - outputBytes < reserve) {
            throw new StorageFullException(
                "Not enough space to cluster %s: its disk has %s available, a plan writes about %s, and disk.reserve keeps %s for ingestion. Free space with `giveway maintain`, or lower the plan's size or disk.reserve."
                    .formatted(
                        store.getStorage().location(),
                        Sizes.formatSize(space.availableBytes()),
                        Sizes.formatSize(planBytes),
                        Sizes.formatSize(reserve)),
                null);
          }
        });
  }

  /** An update of one row rewrites its whole file, so the plan's output must fit a second time. */
  private long estimateReserve(DiskSpace space) {
    long minimum = Math.max(planBytes, Math.min(space.totalBytes() / 10, MAX_MINIMUM_BYTES));
    return Math.max(minimum, Math.min(space.totalBytes() / 4, sumRecentWriteBytes()));
  }

  private long sumRecentWriteBytes() {
    List<TableInstant> commits = timeline.commits();
    return IntStream.iterate(commits.size() - 1, index -> index >= 0, index -> index - 1)
        .mapToObj(index -> store.getInstantReader().readCommitUnlessArchived(commits.get(index)))
        .flatMap(Optional::stream)
        .filter(commit -> !commit.isTableService())
        .limit(RESERVED_WRITES)
        .flatMap(commit -> commit.stats().stream())
        .mapToLong(WriteStat::bytes)
        .sum();
  }
}
