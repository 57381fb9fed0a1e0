package dev.giveway.journal;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.timeline.InstantTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure occurred when a change may already have been committed. Nothing has been deleted. */
public final class CommitUnknownException extends GivewayException {
  private final @Nullable String instant;

  /** For a change that commits no rows. */
  @Internal
  public CommitUnknownException(String subject, Throwable cause) {
    super(
        Code.UNKNOWN,
        describeFailure(subject, cause)
            + "\nThat step commits no rows, so it is safe to repeat once storage is back.",
        cause);
    this.instant = null;
  }

  /** For the commit of {@code instant} to the table at {@code location}. */
  @Internal
  public CommitUnknownException(String location, InstantTime instant, Throwable cause) {
    super(
        Code.UNKNOWN,
        describeFailure("the commit of " + instant + " to " + location, cause)
            + "\nAsk `giveway commit-status TABLE "
            + instant
            + "`, or Table.getCommitStatus. Repeat the work only if the answer is NOT_COMMITTED.",
        cause);
    this.instant = instant.value();
  }

  /** The instant to pass to {@code Table.getCommitStatus}; empty if the change commits no rows. */
  public Optional<InstantTime> getInstant() {
    return Optional.ofNullable(instant).map(InstantTime::of);
  }

  private static String describeFailure(String subject, Throwable cause) {
    return "The outcome of "
        + subject
        + " is unknown: "
        + (cause instanceof GivewayException ? cause.getMessage() : cause.toString());
  }
}
