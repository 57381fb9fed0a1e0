package dev.giveway.lock;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.internal.util.Backoff;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * A lock between processes that needs only the table's storage.
 *
 * <p>A process writes a claim under a name of its own and then lists the directory. It holds the
 * lock if it sees no other claim: of any two, the later to write must see the earlier. Otherwise it
 * takes a ticket, and claims again when it heads the queue. Files are renewed in the background,
 * and one that goes unrenewed for a lease is removed by whoever it blocks.
 */
public final class StorageLeaseLock implements LockProvider {
  private static final Duration MIN_POLL = Duration.ofNanos(100_000);
  private static final Duration MAX_POLL = Duration.ofMillis(200);
  private static final int MAX_FAILURES_IN_A_ROW = 8;
  private static final Backoff BACKOFF =
      Backoff.ofDoublings(Duration.ofMillis(20), MAX_FAILURES_IN_A_ROW);

  private final Storage storage;
  private final StoragePath path;
  private final Duration lease;
  private final Environment environment;
  private final LockDirectory directory;

  /** Every process that shares the directory must use the same lease. */
  public StorageLeaseLock(
      Storage storage, StoragePath directory, Duration lease, Environment environment) {
    if (lease.isNegative() || lease.isZero()) {
      throw GivewayException.refused("lease must be longer than zero, got " + lease + ".");
    }
    this.storage = storage;
    this.path = directory;
    this.lease = lease;
    this.environment = environment;
    this.directory = new LockDirectory(storage, directory, lease, environment);
  }

  /** The process that a file in the lock's directory names as holding the lock. */
  public static Optional<String> holderOf(StoragePath file) {
    return LockFile.parse(file.name())
        .filter(parsed -> parsed.kind() == LockFile.Kind.CLAIM)
        .map(LockFile::owner);
  }

  @Override
  public Lease acquire(Duration timeout) {
    LeaseFileRenewer own = LeaseFileRenewer.start(storage, path, lease, environment);
    boolean held = false;
    try {
      awaitLock(new LockAcquisition(directory, own, environment), timeout);
      held = true;
      return own;
    } finally {
      if (!held) {
        own.close();
      }
    }
  }

  private void awaitLock(LockAcquisition acquisition, Duration timeout) {
    Duration start = environment.elapsed();
    Duration lastMovement = start;
    List<LockFile> previous = List.of();
    while (true) {
      Duration before = environment.elapsed();
      List<LockFile> blockers = tryAcquire(acquisition);
      if (blockers.isEmpty()) {
        return;
      }
      Duration now = environment.elapsed();
      Duration waited = now.minus(start);
      if (waited.compareTo(timeout) >= 0) {
        LockFile holder = blockers.get(0);
        Duration age = Duration.between(holder.since(), environment.now());
        throw new LockTimeoutException(
            waited, holder.owner(), age.isNegative() ? Duration.ZERO : age);
      }
      if (!blockers.equals(previous)) {
        previous = blockers;
        lastMovement = now;
      }
      // Poll less often on a slow store, far back in the queue, and while the queue does not
      // advance.
      Duration pollInterval =
          MIN_POLL
              .plus(now.minus(before))
              .multipliedBy(blockers.size())
              .plus(now.minus(lastMovement).dividedBy(8));
      environment.sleep(Collections.min(List.of(pollInterval, MAX_POLL, timeout.minus(waited))));
    }
  }

  private List<LockFile> tryAcquire(LockAcquisition acquisition) {
    for (int failures = 1; ; failures++) {
      try {
        return acquisition.tryAcquire();
      } catch (StorageException e) {
        if (failures == MAX_FAILURES_IN_A_ROW) {
          throw e;
        }
        environment.sleep(BACKOFF.getDelay(failures));
      }
    }
  }
}
