package dev.giveway.storage;

import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;

/**
 * Adds a kind of store to {@link Storages#open}, through {@link ServiceLoader}. The store must keep
 * every guarantee of {@link Storage}.
 */
public interface StorageProvider {
  /** The URI schemes served, in lower case, such as {@code s3}. */
  Set<String> schemes();

  /** Opens the table at a location as the user typed it, with no escapes. */
  Storage open(String location);

  /** The same for a job whose Hadoop settings, looked up by key, may say how to reach the store. */
  default Storage open(String location, Function<String, Optional<String>> hadoop) {
    return open(location);
  }
}
