package dev.giveway.table;

import dev.giveway.GivewayException;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.Internal;
import dev.giveway.internal.conflict.ConcurrentOperation;
import dev.giveway.internal.conflict.WriteSet;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.stream.Collectors;

/** A write cannot commit because of another instant. None of it is visible. */
public final class ConflictException extends GivewayException {
  private static final int MAX_REPORTED_GROUPS = 3;

  private final InstantTime instant;
  private final InstantTime rival;
  private final List<FileGroupId> sharedGroups;
  private final boolean retryable;

  /** A conflict that a retry on a new snapshot can avoid. */
  public ConflictException(InstantTime instant, InstantTime rival, String cause) {
    this(instant, rival, List.of(), true, cause + ". Write again on a fresh snapshot.");
  }

  private ConflictException(
      InstantTime instant,
      InstantTime rival,
      List<FileGroupId> sharedGroups,
      boolean retryable,
      String cause) {
    super(Code.CONFLICT, "The write " + instant + " cannot commit: " + cause);
    this.instant = instant;
    this.rival = rival;
    this.sharedGroups = sharedGroups;
    this.retryable = retryable;
  }

  /** The conflict of the write {@code instant} with a commit or a plan. */
  @Internal
  public static ConflictException fromOperation(
      InstantTime instant, WriteSet writeSet, ConcurrentOperation rival) {
    List<FileGroupId> shared = writeSet.getSharedFileGroups(rival.writeSet());
    String what =
        shared.isEmpty()
            ? "the same partitions"
            : "file group "
                + shared.stream()
                    .limit(MAX_REPORTED_GROUPS)
                    .map(FileGroupId::toString)
                    .collect(Collectors.joining(", "))
                + (shared.size() > MAX_REPORTED_GROUPS
                    ? " and " + (shared.size() - MAX_REPORTED_GROUPS) + " more"
                    : "");
    return rival instanceof ConcurrentOperation.Plan
        ? new ConflictException(
            instant,
            rival.time(),
            shared,
            false,
            "the clustering plan "
                + rival.time()
                + " holds "
                + what
                + " and is not cancellable. Write again once it has run, or end it with `giveway abort`.")
        : new ConflictException(
            instant,
            rival.time(),
            shared,
            true,
            rival.time()
                + " changed "
                + what
                + " after its snapshot. Write again on a fresh snapshot.");
  }

  /** The write that failed. */
  public InstantTime instant() {
    return instant;
  }

  /** The conflicting instant. */
  public InstantTime rival() {
    return rival;
  }

  /** The file groups that both change, where the conflict is over file groups. */
  public List<FileGroupId> sharedGroups() {
    return sharedGroups;
  }

  /** Whether an immediate retry can succeed. If not, a pending plan must end first. */
  public boolean retryable() {
    return retryable;
  }
}
