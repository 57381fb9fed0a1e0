package dev.giveway.internal.lock;

import dev.giveway.Environment;
import dev.giveway.lock.InProcessLock;
import dev.giveway.lock.LockProvider;
import dev.giveway.lock.LockTimeoutException;
import java.time.Duration;

/**
 * Makes the threads of one process queue in memory, so that only one at a time polls a lock that is
 * shared with other processes.
 */
public final class QueuedLock implements LockProvider {
  private final LockProvider shared;
  private final InProcessLock local;
  private final Environment environment;
  private volatile boolean awaitingShared;

  /** Closing this lock closes {@code shared}. */
  public QueuedLock(LockProvider shared, Environment environment) {
    this.shared = shared;
    this.local = new InProcessLock(environment);
    this.environment = environment;
  }

  @Override
  public Lease acquire(Duration timeout) {
    Duration start = environment.elapsed();
    Lease localLease;
    try {
      localLease = local.acquire(timeout);
    } catch (LockTimeoutException e) {
      if (!awaitingShared) {
        throw e;
      }
      // The thread ahead is only waiting too. The shared lock knows whom to name.
      return shared.acquire(Duration.ZERO);
    }
    awaitingShared = true;
    boolean held = false;
    try {
      Duration remaining = timeout.minus(environment.elapsed().minus(start));
      Lease lease = shared.acquire(remaining.isNegative() ? Duration.ZERO : remaining);
      held = true;
      return () -> {
        try (localLease) {
          lease.close();
        }
      };
    } finally {
      awaitingShared = false;
      if (!held) {
        localLease.close();
      }
    }
  }

  @Override
  public void close() {
    shared.close();
  }
}
