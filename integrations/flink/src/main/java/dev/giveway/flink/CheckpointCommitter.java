package dev.giveway.flink;

import dev.giveway.GivewayException;
import dev.giveway.flink.CommitterState.PendingCommit;
import dev.giveway.internal.util.PostCommit;
import dev.giveway.records.StagedFile;
import dev.giveway.records.TableWriter;
import dev.giveway.records.WriteResult;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Receipt;
import dev.giveway.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits the subtasks' committables, for one attempt of a job.
 *
 * <p>Each attempt is a producer with a random name. A commit gets its receipt when a checkpoint
 * snapshots it, and keeps it whichever attempt executes it. So a replay or a zombie finds the
 * receipt used, while new rows never do, whatever the job's id and checkpoint numbers are.
 */
final class CheckpointCommitter {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointCommitter.class);

  private final Table table;
  private final WriteMode mode;
  private final CommitPolicy policy;
  private final StagingArea stagingArea;
  private final StagedFileCleaner cleaner;
  private final String producer;
  private final List<StagedFile> receivedFiles = new ArrayList<>();
  private final List<PendingCommit> pendingCommits = new ArrayList<>();
  private String lineage;
  private Receipt lastReceipt;

  CheckpointCommitter(Table table, WriteMode mode, CommitPolicy policy) {
    this.table = table;
    this.mode = mode;
    this.policy = policy;
    this.stagingArea = new StagingArea(table.storage());
    this.cleaner = new StagedFileCleaner(stagingArea, table.store().getEnvironment());
    this.producer = "flink-" + table.store().getEnvironment().randomUuid();
    this.lineage = producer;
    this.lastReceipt = new Receipt(producer, 0);
  }

  /** Restores a checkpoint's state, and executes its pending commits. */
  void restoreState(CommitterState state) {
    if (stagingArea.readLatestReceipt(state.lineage()).filter(state::isSupersededBy).isEmpty()) {
      lineage = state.lineage();
      cleaner.addJobDirectories(state.jobDirectories());
    } else if (mode == WriteMode.APPEND && !policy.allowsReplay()) {
      throw GivewayException.refused(
          "The job has appended to "
              + table.storage().location()
              + " since the state that it is restored from, so it would repeat those rows. Restore its latest checkpoint, or accept the duplicates with 'allow-replay' = 'true' (in Java, allowReplay).");
    }
    lastReceipt = state.lastReceipt();
    pendingCommits.addAll(state.pendingCommits());
    commitUpTo(Long.MAX_VALUE);
  }

  void addCommittable(Committable committable) {
    cleaner.markInUse(committable.directory());
    receivedFiles.addAll(committable.files());
  }

  /** Assigns the files received so far to a checkpoint, and returns its state. */
  CommitterState snapshotState(long checkpoint) {
    Stream<StagedFile> uncommittedFiles =
        Stream.concat(getPendingFiles().stream(), receivedFiles.stream());
    // Validate now: after the checkpoint completes, every restart would fail on the same files.
    requireCommittable(receivedFiles, uncommittedFiles.toList());
    for (List<StagedFile> files : policy.splitIntoCommits(receivedFiles)) {
      lastReceipt = new Receipt(producer, lastReceipt.sequence() + 1);
      pendingCommits.add(new PendingCommit(checkpoint, lastReceipt, files));
    }
    receivedFiles.clear();
    cleaner.scanUnusedFiles(checkpoint);
    return new CommitterState(
        lineage, lastReceipt, List.copyOf(pendingCommits), cleaner.getJobDirectories());
  }

  /**
   * Flink does not recover from a savepoint, so its files would otherwise be deleted as a failed
   * attempt's.
   */
  void retainForSavepoint() {
    if (!pendingCommits.isEmpty()) {
      stagingArea.writeSavepointManifest(lastReceipt, getPendingFiles());
    }
  }

  void completeCheckpoint(long checkpoint) {
    commitUpTo(checkpoint);
    cleanUp(() -> cleaner.deleteUnusedFiles(checkpoint));
  }

  private void commitUpTo(long checkpoint) {
    List<PendingCommit> due =
        pendingCommits.stream().filter(commit -> commit.checkpoint() <= checkpoint).toList();
    if (mode == WriteMode.UPSERT && !due.isEmpty()) {
      stagingArea.runWithCommitMarker(due.get(0).files(), () -> due.forEach(this::commitFiles));
    } else {
      due.forEach(this::commitFiles);
    }
    pendingCommits.subList(0, due.size()).clear();
  }

  void expectLastCheckpoint() {
    cleaner.releaseWriterDirectories();
  }

  /**
   * Commits a job's whole output. With no checkpoint to restore, another attempt may stage all rows
   * again in other files. So the first output to be complete is recorded, and every attempt commits
   * that one, under receipts that name the job.
   */
  void finishWithoutCheckpoint() {
    StoragePath jobDirectory = cleaner.findJobDirectory().orElseThrow();
    Receipt finalReceipt = new Receipt("flink-" + jobDirectory.name(), Long.MAX_VALUE);
    List<StagedFile> output =
        Stream.concat(getPendingFiles().stream(), receivedFiles.stream()).toList();
    pendingCommits.clear();
    receivedFiles.clear();
    if (!output.isEmpty() && !table.hasCommitted(finalReceipt)) {
      List<StagedFile> recorded = stagingArea.recordOutput(jobDirectory, output);
      List<List<StagedFile>> parts = policy.splitIntoCommits(recorded);
      for (int i = 0; i < parts.size(); i++) {
        commitFiles(
            parts.get(i),
            i == parts.size() - 1 ? finalReceipt : new Receipt(finalReceipt.producer(), i));
      }
    }
    cleanUp(cleaner::deleteJobFiles);
  }

  private void requireCommittable(List<StagedFile> added, List<StagedFile> all) {
    for (StagedFile file : added) {
      if (table.storage().stat(file.path()).isEmpty()) {
        throw GivewayException.refused(
            "The staged file %s is not visible to the committer. Every task manager must share %s."
                .formatted(file.path(), table.storage().location()));
      }
    }
    table.requirePartitions(
        all.stream().flatMap(file -> file.partitions().stream()).collect(Collectors.toSet()));
  }

  private List<StagedFile> getPendingFiles() {
    return pendingCommits.stream().flatMap(commit -> commit.files().stream()).toList();
  }

  private void commitFiles(PendingCommit commit) {
    if (!table.hasCommitted(commit.receipt())) {
      stagingArea.writeLatestReceipt(lineage, commit.receipt());
      commitFiles(commit.files(), commit.receipt());
    }
    cleanUp(
        () -> table.storage().deleteAll(commit.files().stream().map(StagedFile::path).toList()));
  }

  /**
   * Tries {@code deletion} twice, and never fails the job: a failed job is run again, although its
   * rows are committed. What remains is left to {@link StagedFileCleaner}.
   */
  private void cleanUp(Runnable deletion) {
    PostCommit.runLoggingFailure(
        "The deletion of staged files in " + table.storage().location(),
        () -> {
          try {
            deletion.run();
          } catch (StorageException e) {
            LOG.debug("A deletion failed; trying again", e);
            deletion.run();
          }
        });
  }

  private void commitFiles(List<StagedFile> files, Receipt receipt) {
    WriteResult result = TableWriter.on(table).commit(files, receipt);
    result
        .time()
        .ifPresent(time ->
            LOG.info(
                "Committed {} to {}: {} rows inserted, {} updated, {} deleted; plans cancelled: {}",
                time,
                table.storage().location(),
                result.inserted(),
                result.updated(),
                result.deleted(),
                result.cancelledPlans()));
  }
}
