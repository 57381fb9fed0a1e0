package dev.giveway.service;

import org.slf4j.LoggerFactory;

/** Steps of a shutdown, none of which may prevent the next. */
final class ShutdownSteps {
  private ShutdownSteps() {}

  /**
   * Runs {@code step} with any interrupt deferred, and logs a failure as "Could not {@code
   * action}".
   */
  static void runLogged(String action, Runnable step) {
    boolean interrupted = Thread.interrupted();
    try {
      step.run();
    } catch (RuntimeException | OutOfMemoryError | LinkageError e) {
      LoggerFactory.getLogger(ShutdownSteps.class)
          .warn("Could not {}: {}", action, e.toString(), e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
