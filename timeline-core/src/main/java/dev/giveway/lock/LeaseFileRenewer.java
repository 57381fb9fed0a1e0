package dev.giveway.lock;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.internal.util.Backoff;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.LoggerFactory;

/** The files of one acquisition of a lease lock: renews them until closed, then deletes them. */
final class LeaseFileRenewer implements LockProvider.Lease {
  /** Two renewals in a row can fail without losing the lease. */
  private static final int RENEWALS_PER_LEASE = 4;

  private static final int RELEASE_ATTEMPTS = 5;
  private static final Backoff BACKOFF =
      Backoff.ofDoublings(Duration.ofMillis(10), RELEASE_ATTEMPTS);

  private final Storage storage;
  private final StoragePath directory;
  private final Environment environment;

  /** Sorted, so that a simulated run makes the same calls each time. */
  private final Set<StoragePath> heldFiles = new ConcurrentSkipListSet<>();

  private final Set<StoragePath> releasedFiles = new ConcurrentSkipListSet<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final AtomicInteger ticksSinceClose = new AtomicInteger();
  private volatile Environment.Timer timer = () -> {};

  private LeaseFileRenewer(Storage storage, StoragePath directory, Environment environment) {
    this.storage = storage;
    this.directory = directory;
    this.environment = environment;
  }

  static LeaseFileRenewer start(
      Storage storage, StoragePath directory, Duration lease, Environment environment) {
    LeaseFileRenewer files = new LeaseFileRenewer(storage, directory, environment);
    files.timer = environment.every(lease.dividedBy(RENEWALS_PER_LEASE), files::renewFiles);
    return files;
  }

  /** Writes a file and renews it from then on. If this throws, the file is released. */
  void addFile(LockFile file) {
    StoragePath path = directory.resolve(file.getName());
    heldFiles.add(path);
    try {
      storage.put(path, new byte[0]);
    } catch (StorageException e) {
      releaseFile(file);
      throw e;
    }
  }

  /** Deletes a file now, or later if the store fails. */
  void releaseFile(LockFile file) {
    StoragePath path = directory.resolve(file.getName());
    heldFiles.remove(path);
    releasedFiles.add(path);
    deleteReleasedFiles();
  }

  boolean contains(StoragePath path) {
    return heldFiles.contains(path);
  }

  /** Returns whether none is left. */
  boolean deleteReleasedFiles() {
    boolean done = true;
    for (StoragePath path : List.copyOf(releasedFiles)) {
      try {
        releasedFiles.remove(path);
        storage.delete(path);
      } catch (RuntimeException e) {
        releasedFiles.add(path);
        done = false;
      }
    }
    return done;
  }

  private void renewFiles() {
    heldFiles.forEach(this::renewFile);
    boolean clean = deleteReleasedFiles();
    // After one lease the files have expired, and the next acquirer deletes them.
    if (closed.get() && (clean || ticksSinceClose.incrementAndGet() > RENEWALS_PER_LEASE)) {
      timer.close();
    }
  }

  private void renewFile(StoragePath path) {
    try {
      // A missing file was deleted as expired, and writing it again would block the queue.
      if (storage.stat(path).isPresent()) {
        storage.put(path, new byte[0]);
      }
    } catch (StorageException e) {
      LoggerFactory.getLogger(StorageLeaseLock.class)
          .warn("Could not renew the table's lock, and will try again: {}", e.getMessage());
    } finally {
      if (!heldFiles.contains(path)) {
        releasedFiles.add(path); // The write may have been applied after the release.
      }
    }
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    List<StoragePath> files = List.copyOf(heldFiles);
    heldFiles.clear();
    releasedFiles.addAll(files);
    try {
      for (int attempt = 1; !deleteReleasedFiles(); attempt++) {
        if (attempt == RELEASE_ATTEMPTS) {
          return; // The timer retries.
        }
        environment.sleep(BACKOFF.getDelay(attempt));
      }
      timer.close();
    } catch (GivewayException interrupted) {
      // The timer retries.
    }
  }
}
