package dev.giveway.maintenance.internal.clean;

import dev.giveway.GivewayException;
import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.DataFileName;
import dev.giveway.internal.metadata.CleanPlan;
import dev.giveway.internal.timeline.MetadataWriter;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.CancellationToken;
import dev.giveway.storage.DiskSpace;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Snapshot;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Deletes file versions that old commits superseded, under a Hudi clean instant. Such a file is
 * never needed again, so a cleaner that stalls or repeats itself does no harm.
 */
public final class Cleaner {
  private static final int MAX_FILES_PER_CLEAN = 100_000;
  private static final int MAX_METADATA_BYTES_PER_FILE = 2048;

  /** A clean of fewer small files would take more space than it frees. */
  private static final int MIN_FILES_PER_CLEAN = 64;

  private final TableStore store;

  public Cleaner(TableStore store) {
    this.store = store;
  }

  /** The files to delete, and the earliest commit whose snapshot they leave readable. */
  public record Plan(TableInstant retainedFrom, Timeline timeline, List<DataFile> files) {}

  /**
   * Returns the files that it deleted: none if another clean, a savepoint or a restore came first.
   */
  public List<DataFile> executePlan(Plan plan, Progress progress, CancellationToken cancellation) {
    store.getMetadataTable().requireMaintainable(MetadataWriter.Change.FILES);
    List<DataFile> files = plan.files();
    List<TableInstant> commits = plan.timeline().commits();
    List<String> savepoints =
        plan.timeline().savepoints().stream().map(InstantTime::value).sorted().toList();
    for (int from = 0, to; from < files.size(); from = to) {
      to = Math.min(files.size(), from + computeBatchSize());
      // Hudi would archive replacecommits behind the retained commit, so only the last batch names
      // it.
      TableInstant retained = to == files.size() ? plan.retainedFrom() : commits.get(0);
      CleanPlan content =
          new CleanPlan(
              retained.time().value(),
              retained.action().name(),
              commits.get(commits.size() - 1).time().value(),
              savepoints,
              files.subList(from, to).stream().map(DataFile::path).toList());
      Optional<InstantTime> clean =
          store
              .getTransactionManager()
              .runTransaction(
                  "a clean",
                  transaction -> {
                    Timeline now = transaction.getTimeline();
                    boolean restored =
                        now.instants().stream()
                            .anyMatch(instant ->
                                instant.action().equals(Action.RESTORE)
                                    && (instant.isPending()
                                        || plan.timeline().find(instant.time()).isEmpty()));
                    if (restored
                        || !listPendingCleans(now).isEmpty()
                        || !plan.timeline().savepoints().containsAll(now.savepoints())) {
                      return Optional.empty();
                    }
                    return Optional.of(
                        transaction
                            .startInstant(transaction.requestPlan(content), new byte[0])
                            .time());
                  });
      if (clean.isEmpty()) {
        return files.subList(0, from);
      }
      cancellation.throwIfCancelled();
      progress.report("Cleaning", from, files.size());
      finishClean(clean.get(), content);
    }
    cancellation.throwIfCancelled();
    progress.report("Cleaning", files.size(), files.size());
    return files;
  }

  /** A clean's plan must fit on the disk before any file is deleted. */
  private int computeBatchSize() {
    long availableBytes =
        store.getStorage().getDiskSpace().map(DiskSpace::availableBytes).orElse(Long.MAX_VALUE);
    return (int)
        Math.max(
            MIN_FILES_PER_CLEAN,
            Math.min(MAX_FILES_PER_CLEAN, availableBytes / MAX_METADATA_BYTES_PER_FILE));
  }

  public static List<TableInstant> listPendingCleans(Timeline timeline) {
    return timeline.pending().stream()
        .filter(instant -> instant.action().equals(Action.CLEAN))
        .toList();
  }

  /** Finishes a clean that another process began, Hudi's included, unless it names a live file. */
  public void resumeClean(TableInstant clean, Supplier<Snapshot> snapshots) {
    store
        .getInstantReader()
        .readCleanPlan(clean)
        .ifPresent(content -> {
          Snapshot snapshot = snapshots.get();
          Set<StoragePath> live =
              content.files().stream()
                  .map(file -> file.parent().value())
                  .distinct()
                  .flatMap(partition -> snapshot.files(partition).stream())
                  .map(BaseFile::path)
                  .collect(Collectors.toSet());
          for (StoragePath file : content.files()) {
            if (live.contains(file) || DataFileName.parse(file).isEmpty()) {
              throw GivewayException.refused(
                  "The unfinished "
                      + clean
                      + " would delete "
                      + file
                      + ", which is not an old version of a data file. Giveway will not finish it.");
            }
          }
          finishClean(clean.time(), content);
        });
  }

  private void finishClean(InstantTime time, CleanPlan content) {
    Duration began = store.getEnvironment().elapsed();
    store.getStorage().deleteAll(content.files());
    store.getStorage().sync(content.files());
    byte[] result = content.encodeResult(time, store.getEnvironment().elapsed().minus(began));
    store
        .getTransactionManager()
        .runTransaction(
            "the end of the clean " + time,
            transaction -> {
              transaction
                  .getTimeline()
                  .find(time)
                  .filter(TableInstant::isPending)
                  .ifPresent(clean -> {
                    store.getMetadataTable().applyClean(clean, result);
                    transaction.completePendingInstant(clean, result);
                  });
              return true;
            });
  }
}
