package dev.giveway.lock;

import java.time.Duration;

/**
 * Lets one holder at a time change a table, and serves waiters in order of arrival. A holder that
 * stalls can lose the lock without noticing, so nothing relies on it for safety. Implementations
 * are thread-safe and not reentrant.
 */
public interface LockProvider extends AutoCloseable {
  /**
   * Waits for the lock.
   *
   * @throws LockTimeoutException if it is not acquired within {@code timeout}
   */
  Lease acquire(Duration timeout);

  @Override
  default void close() {}

  /**
   * A held lock. Any thread may close it; closing never throws and never frees a later holder's.
   */
  interface Lease extends AutoCloseable {
    @Override
    void close();
  }
}
