package dev.giveway.lock;

import dev.giveway.GivewayException;
import dev.giveway.internal.util.Durations;
import java.time.Duration;

/** The table's lock was not acquired within the timeout. */
public final class LockTimeoutException extends GivewayException {
  public LockTimeoutException(Duration waited, String owner, Duration heldFor) {
    super(
        Code.CONFLICT,
        "Timed out waiting for the table's lock after "
            + Durations.formatDuration(waited)
            + ": "
            + owner
            + " has held it for "
            + Durations.formatDuration(heldFor)
            + ". Try again, or raise lock.timeout.");
  }
}
