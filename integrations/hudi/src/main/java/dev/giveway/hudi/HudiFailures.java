package dev.giveway.hudi;

import dev.giveway.GivewayException;
import java.util.Objects;
import java.util.stream.Stream;

/** Reports a failure inside Hudi by its root cause, which Hudi wraps several times. */
final class HudiFailures {
  private HudiFailures() {}

  static GivewayException wrapFailure(String description, Exception failure) {
    Throwable rootCause =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .reduce((outer, inner) -> inner)
            .orElse(failure);
    return new GivewayException(
        GivewayException.Code.FAILED, description + ": " + rootCause, failure);
  }
}
