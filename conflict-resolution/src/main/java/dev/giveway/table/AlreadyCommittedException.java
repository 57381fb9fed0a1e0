package dev.giveway.table;

import dev.giveway.GivewayException;
import dev.giveway.GivewayException.Code;

/** Another write has committed under this write's {@link Receipt}, so this one never will. */
public final class AlreadyCommittedException extends GivewayException {
  AlreadyCommittedException(Receipt receipt) {
    super(
        Code.REFUSED,
        "The producer %s has already committed its sequence number %d."
            .formatted(receipt.producer(), receipt.sequence()));
  }
}
