package dev.giveway.table;

import dev.giveway.GivewayException;
import dev.giveway.GivewayException.Code;

/** Cleaning, archival or a rollback has removed something that a snapshot needs. */
public final class StaleSnapshotException extends GivewayException {
  private final String reason;

  StaleSnapshotException(String reason) {
    super(Code.CONFLICT, "The snapshot is too old to use: " + reason + ". Use a later one.");
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}
