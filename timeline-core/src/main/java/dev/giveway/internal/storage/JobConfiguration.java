package dev.giveway.internal.storage;

import dev.giveway.GivewayException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A job's Hadoop settings by key, for stores that do not depend on Hadoop's classes. */
public interface JobConfiguration extends Function<String, Optional<String>> {
  /** Adapts a plain lookup, which has no credential stores and cannot load plug-ins. */
  static JobConfiguration of(Function<String, Optional<String>> lookup) {
    return lookup instanceof JobConfiguration full ? full : lookup::apply;
  }

  /**
   * A lookup that tries credential stores before the settings.
   *
   * @param storePaths stores to search before those of {@code
   *     hadoop.security.credential.provider.path}
   */
  default Function<String, Optional<String>> openSecrets(List<String> storePaths) {
    return this;
  }

  /** Creates a plug-in for the file system at {@code uri}, as Hadoop would. */
  default Object instantiate(String className, URI uri) {
    throw GivewayException.refused(
        "Cannot load " + className + " for " + uri + " without a Hadoop configuration.");
  }
}
