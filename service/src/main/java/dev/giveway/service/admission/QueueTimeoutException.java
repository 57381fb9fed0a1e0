package dev.giveway.service.admission;

import dev.giveway.GivewayException;
import dev.giveway.GivewayException.Code;
import dev.giveway.internal.util.Durations;
import java.time.Duration;
import java.util.Optional;

/** No slot came within the queue's timeout. */
public final class QueueTimeoutException extends GivewayException {
  QueueTimeoutException(Lane lane, Duration waited, Optional<String> fault) {
    super(
        Code.CONFLICT,
        "No slot came free in the "
            + lane.word()
            + " queue in "
            + Durations.formatDuration(waited)
            + ". "
            + fault.orElse(
                "See its holders with `giveway queue`, or raise "
                    + lane.getLimitSetting().key()
                    + " or "
                    + lane.getTimeoutSetting().key()
                    + "."));
  }
}
