package dev.giveway.internal.inspection;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One instant in the output of {@code timeline}.
 *
 * @param damaged the instant's corrupt files
 */
public record TimelineEntry(
    InstantTime time,
    Action action,
    State state,
    Optional<InstantTime> completionTime,
    Optional<Instant> requestedAt,
    Optional<Instant> inflightAt,
    Optional<Instant> completedAt,
    boolean cancelRequested,
    boolean archived,
    Optional<String> operation,
    Optional<Long> ageMillis,
    Optional<String> owner,
    Optional<HeartbeatStatus> heartbeat,
    Optional<Boolean> cancellable,
    Optional<Cancellation> cancellation,
    Optional<InstantDetails.Conflict> conflict,
    List<StoragePath> damaged) {

  /** The age of the last heartbeat, and whether it is within the timeout. */
  public record HeartbeatStatus(long ageMillis, boolean alive) {}

  public static TimelineEntry of(InstantDetails instant, Optional<Instant> inflightAt) {
    return new TimelineEntry(
        instant.time(),
        instant.action(),
        instant.state(),
        instant.completionTime(),
        instant.toTimestamp(instant.time()),
        inflightAt,
        instant.completionTime().flatMap(instant::toTimestamp),
        instant.cancelRequested(),
        instant.archived(),
        instant
            .commit()
            .map(CommitMetadata::operation)
            .or(() -> instant.plan().map(plan -> "CLUSTER")),
        instant.age().map(Duration::toMillis),
        instant.findOwner(),
        instant.heartbeat().map(last -> new HeartbeatStatus(last.age().toMillis(), last.alive())),
        instant.plan().map(InstantDetails.Plan::cancellable),
        instant.cancelRequest().map(Cancellation::of),
        instant.findConflict(),
        instant.corruptFiles().stream().map(DamagedMetadataException::path).toList());
  }
}
