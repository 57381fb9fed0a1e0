package dev.giveway.lock;

import dev.giveway.Environment;
import dev.giveway.storage.Storage;
import java.time.Duration;
import java.util.ServiceLoader;

/** Adds a kind of address to the {@code lock.provider} setting, through {@link ServiceLoader}. */
public interface LockFactory {
  /** The scheme served, in lower case, such as {@code zookeeper}. */
  String scheme();

  /**
   * Makes the lock without waiting for any server, or rejects a malformed address.
   *
   * @param table the storage of the table to be locked
   * @param lease how long a dead process may keep the lock
   */
  LockProvider open(String address, Storage table, Duration lease, Environment environment);
}
