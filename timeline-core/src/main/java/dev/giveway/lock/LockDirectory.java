package dev.giveway.lock;

import dev.giveway.Environment;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lists a lease lock's files, and removes those whose owners have stopped renewing them. */
final class LockDirectory {
  private final Storage storage;
  private final StoragePath directory;
  private final Duration lease;
  private final Environment environment;

  /** Outlives one wait, so that several short waits add up to a lease. */
  private final Map<StoragePath, Observation> observations = new ConcurrentHashMap<>();

  private record Observation(Instant modified, Duration firstSeen) {}

  LockDirectory(Storage storage, StoragePath directory, Duration lease, Environment environment) {
    this.storage = storage;
    this.directory = directory;
    this.lease = lease;
    this.environment = environment;
  }

  /** The live files in queue order. The caller's own count as live for as long as they exist. */
  List<LockFile> listLiveFiles(LeaseFileRenewer own) {
    Duration start = environment.elapsed();
    List<FileStatus> listing = storage.list(directory);
    Duration end = environment.elapsed();
    // The store's clock, read from the caller's files. A slow listing can show them newer than the
    // rest.
    Instant expired =
        listing.stream()
            .filter(file -> own.contains(file.path()))
            .map(file -> file.modified().minus(lease).minus(end.minus(start)))
            .max(Comparator.naturalOrder())
            .orElse(Instant.MIN);
    List<LockFile> live = new ArrayList<>();
    Set<StoragePath> present = new HashSet<>();
    for (FileStatus file : listing) {
      Optional<LockFile> parsed = LockFile.parse(file.path().name());
      if (parsed.isEmpty() || file.folder()) {
        continue;
      }
      present.add(file.path());
      if (own.contains(file.path())
          || (file.modified().isAfter(expired)
              && start.minus(getUnchangedSince(file, end)).compareTo(lease) < 0)) {
        live.add(parsed.get());
      } else {
        deleteExpiredFile(file.path());
      }
    }
    observations.keySet().retainAll(present);
    live.sort(LockFile.QUEUE_ORDER);
    return live;
  }

  private Duration getUnchangedSince(FileStatus file, Duration now) {
    return observations
        .merge(
            file.path(),
            new Observation(file.modified(), now),
            (old, seen) -> old.modified().equals(seen.modified()) ? old : seen)
        .firstSeen();
  }

  private void deleteExpiredFile(StoragePath file) {
    try {
      storage.delete(file);
    } catch (StorageException e) {
      // It has expired whether or not it can be deleted, and the next listing retries.
    }
  }
}
