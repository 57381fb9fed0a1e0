package dev.giveway.service.jobs;

import dev.giveway.GivewayException;
import dev.giveway.GivewayException.Code;
import dev.giveway.table.Outcome;

/** An attempt's plan was cancelled. */
public final class GaveWayException extends GivewayException {
  public GaveWayException(Outcome.Aborted aborted) {
    super(
        Code.CONFLICT,
        "The plan "
            + aborted.time()
            + "  was cancelled by  "
            + aborted.requestedBy()
            + (aborted.request().reason().isEmpty() ? "." : ": " + aborted.request().reason()));
  }
}
