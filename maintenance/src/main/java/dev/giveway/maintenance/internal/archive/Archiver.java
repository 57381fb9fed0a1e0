package dev.giveway.maintenance.internal.archive;

import dev.giveway.Progress;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimelineWriter;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.CancellationToken;
import dev.giveway.maintenance.internal.clean.RetentionBoundary;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Moves instants from the active timeline to Hudi's history, and aborted ones to Giveway's. */
public final class Archiver {
  private static final int MAX_BATCH_INSTANTS = 1000;
  private static final long MAX_BATCH_BYTES = 32 << 20;

  private final TableStore store;
  private final ArchivedTimelineWriter history;

  public Archiver(TableStore store) {
    this.store = store;
    this.history = new ArchivedTimelineWriter(store);
  }

  /**
   * Archives in batches, oldest first, and returns what it archived.
   *
   * @param planner called again in each transaction, since what is safe can change until then
   */
  public List<TableInstant> archiveInstants(
      List<TableInstant> instants,
      Function<Timeline, ArchivePlan> planner,
      Progress progress,
      CancellationToken cancellation) {
    int done = 0;
    try {
      while (done < instants.size()) {
        cancellation.throwIfCancelled();
        progress.report("Archiving", done, instants.size());
        int count = archiveBatch(instants.subList(done, instants.size()), planner);
        if (count == 0) {
          break;
        }
        done += count;
        for (Optional<ArchivedTimelineWriter.Change> merge = history.prepareMerge();
            merge.isPresent()
                && store
                    .getTransactionManager()
                    .runTransaction("a merge of history files", merge.get()::publish); ) {
          merge = history.prepareMerge();
        }
      }
    } catch (MissingFileException e) {
      if (store.loadTimeline().find(instants.get(0).time()).isPresent()) {
        throw e;
      }
      // Another archiver has already archived these instants.
    }
    return instants.subList(0, done);
  }

  private int archiveBatch(List<TableInstant> candidates, Function<Timeline, ArchivePlan> planner) {
    List<TableInstant> batch = new ArrayList<>();
    List<ArchivedInstant> rows = new ArrayList<>();
    long bytes = 0;
    for (TableInstant instant : candidates) {
      if (batch.size() == MAX_BATCH_INSTANTS || bytes > MAX_BATCH_BYTES) {
        break;
      }
      batch.add(instant);
      if (instant.state() == State.COMPLETED) {
        ArchivedInstant row = toArchivedInstant(instant);
        rows.add(row);
        bytes += row.metadata().remaining() + (long) row.plan().remaining();
      }
    }
    Optional<ArchivedTimelineWriter.Change> change =
        rows.isEmpty() ? Optional.empty() : Optional.of(history.prepareAppend(rows));
    deletePendingFiles(batch);
    Set<InstantFile> ends =
        batch.stream().map(TableInstant::latestFile).collect(Collectors.toSet());
    return store
        .getTransactionManager()
        .runTransaction(
            "the archival of " + batch.size() + " instants",
            transaction -> {
              List<TableInstant> due =
                  planner.apply(transaction.getTimeline()).instants().stream()
                      .filter(instant -> ends.contains(instant.latestFile()))
                      .toList();
              if (due.size() < batch.size()) {
                return 0;
              }
              change.ifPresent(file -> file.publish(transaction));
              transaction.archiveInstants(due);
              return batch.size();
            });
  }

  /**
   * A completed plain commit's requested and inflight files are unused, so they are deleted outside
   * the lock.
   */
  private void deletePendingFiles(List<TableInstant> batch) {
    List<StoragePath> files =
        batch.stream()
            .filter(instant -> instant.isCommit() && isPlainCommit(instant))
            .flatMap(commit -> commit.files().stream())
            .filter(file -> file.state().isPending())
            .map(InstantFile::path)
            .toList();
    store.getStorage().deleteAll(files);
  }

  private static boolean isPlainCommit(TableInstant instant) {
    return instant.files().stream().allMatch(file -> file.action().equals(Action.COMMIT));
  }

  private ArchivedInstant toArchivedInstant(TableInstant instant) {
    boolean hasPlan =
        instant.files().stream()
            .anyMatch(file ->
                Set.of(Action.CLEAN, Action.REPLACE_COMMIT, Action.COMPACTION)
                    .contains(file.action()));
    byte[] plan =
        hasPlan
            ? instant.file(State.REQUESTED).map(this::readFile).orElse(new byte[0])
            : new byte[0];
    return new ArchivedInstant(
        instant.time(),
        instant.action(),
        Optional.of(RetentionBoundary.getCompletionTime(instant)),
        ByteBuffer.wrap(readFile(instant.latestFile())),
        ByteBuffer.wrap(plan));
  }

  private byte[] readFile(InstantFile file) {
    return store
        .getStorage()
        .read(file.path())
        .orElseThrow(() -> new MissingFileException(file.path()));
  }
}
