package dev.giveway.flink;

import dev.giveway.Environment;
import dev.giveway.storage.StoragePath;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Deletes the files that failed attempts staged. A job can be down indefinitely, so a file that a
 * checkpoint may need is never deleted for its age alone.
 *
 * <p>Directories are listed before a checkpoint and deleted after it has completed. Its completion
 * proves that no later attempt had begun, so a zombie never deletes its successor's files.
 */
final class StagedFileCleaner {
  private static final Duration SCAN_INTERVAL = Duration.ofMinutes(1);

  /** The job whose savepoint this one started from may still be running. */
  private static final Duration PREDECESSOR_IDLE_TIMEOUT = Duration.ofDays(1);

  /** A batch job has no heartbeat, so its files' modification times indicate liveness. */
  private static final Duration BATCH_IDLE_TIMEOUT = Duration.ofDays(7);

  private record ScanResult(long checkpoint, List<StoragePath> unusedPaths) {}

  private final StagingArea stagingArea;
  private final Environment environment;
  private final Set<StoragePath> writerDirectories = new HashSet<>();
  private final Set<StoragePath> jobDirectories = new TreeSet<>();
  private Optional<StoragePath> jobDirectory = Optional.empty();
  private Optional<ScanResult> lastScan = Optional.empty();
  private Duration nextScanTime;

  StagedFileCleaner(StagingArea stagingArea, Environment environment) {
    this.stagingArea = stagingArea;
    this.environment = environment;
    this.nextScanTime = environment.elapsed();
  }

  void addJobDirectories(List<StoragePath> directories) {
    jobDirectories.addAll(directories);
  }

  void markInUse(StoragePath directory) {
    writerDirectories.add(directory);
    jobDirectory = Optional.of(directory.parent());
  }

  /** This job's directory, once a subtask has reported it. */
  Optional<StoragePath> findJobDirectory() {
    return jobDirectory;
  }

  List<StoragePath> getJobDirectories() {
    return List.copyOf(jobDirectories);
  }

  /** The next checkpoint commits the files left in the writers' directories. */
  void releaseWriterDirectories() {
    writerDirectories.clear();
    nextScanTime = environment.elapsed();
  }

  /** Call it only when every running subtask has reported its directory, as at a checkpoint. */
  void scanUnusedFiles(long checkpoint) {
    if (jobDirectory.isEmpty() || environment.elapsed().compareTo(nextScanTime) < 0) {
      return;
    }
    nextScanTime = environment.elapsed().plus(SCAN_INTERVAL);
    if (jobDirectories.add(jobDirectory.get())) {
      stagingArea.markCheckpointed(jobDirectory.get());
    }
    List<StoragePath> unused =
        new ArrayList<>(stagingArea.listUnusedPaths(jobDirectory.get(), writerDirectories));
    for (StoragePath other :
        jobDirectories.stream().filter(known -> !known.equals(jobDirectory.get())).toList()) {
      Optional<Instant> staged = stagingArea.findLastStagedTime(other);
      if (staged.isEmpty()) {
        jobDirectories.remove(other);
      } else if (isOlder(staged.get(), PREDECESSOR_IDLE_TIMEOUT)) {
        unused.addAll(stagingArea.listUnusedPaths(other, Set.of()));
      }
    }
    lastScan = Optional.of(new ScanResult(checkpoint, unused));
  }

  /** Call it when a checkpoint has completed and its commits are made. */
  void deleteUnusedFiles(long checkpoint) {
    if (lastScan.isPresent() && lastScan.get().checkpoint <= checkpoint) {
      lastScan.get().unusedPaths.forEach(stagingArea::deletePath);
      lastScan.get().unusedPaths.forEach(jobDirectories::remove);
      lastScan = Optional.empty();
    }
  }

  /** Call it when a job without checkpoints has committed its output. */
  void deleteJobFiles() {
    jobDirectory.ifPresent(stagingArea::deletePath);
    stagingArea.listUncheckpointedJobDirectories().stream()
        .filter(other ->
            stagingArea
                .findLastStagedTime(other)
                .filter(staged -> isOlder(staged, BATCH_IDLE_TIMEOUT))
                .isPresent())
        .forEach(stagingArea::deletePath);
  }

  private boolean isOlder(Instant time, Duration age) {
    return time.plus(age).isBefore(environment.now());
  }
}
