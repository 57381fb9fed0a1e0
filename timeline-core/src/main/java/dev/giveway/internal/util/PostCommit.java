package dev.giveway.internal.util;

import dev.giveway.GivewayException;
import org.slf4j.LoggerFactory;

/**
 * Runs work that follows a commit. Its failure must not reach the caller, which would repeat the
 * committed write.
 */
public final class PostCommit {
  private PostCommit() {}

  /**
   * Runs {@code step}, and logs whatever it throws, an {@link Error} included.
   *
   * @param description the step as a noun phrase, such as "Housekeeping of /data/trips"
   */
  public static void runLoggingFailure(String description, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      LoggerFactory.getLogger(PostCommit.class)
          .warn(
              "{} failed, which affects no commit: {}",
              description,
              e instanceof GivewayException ? e.getMessage() : e.toString());
      LoggerFactory.getLogger(PostCommit.class).debug(description, e);
    }
  }
}
