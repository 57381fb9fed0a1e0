package dev.giveway.internal.inspection;

import dev.giveway.storage.FileStatus;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.State;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The modification times of the active inflight files, by the storage's clock. As in hudi-cli, they
 * come from one listing of the timeline directory.
 */
public final class InflightTimes {
  private final Map<InstantKey, Instant> modified = new HashMap<>();

  public InflightTimes(Table table) {
    StoragePath directory = table.config().getLayout().getTimelineDirectory();
    for (FileStatus status : table.storage().list(directory)) {
      InstantFile.parse(directory, status.path().name())
          .filter(file -> file.state() == State.INFLIGHT)
          .ifPresent(file ->
              modified.put(
                  new InstantKey(file.time(), file.action()),
                  status.modified().truncatedTo(ChronoUnit.MILLIS)));
    }
  }

  /** Returns empty if {@code instant} has not started, or its inflight file has been deleted. */
  public Optional<Instant> findInflightTime(InstantDetails instant) {
    return Optional.ofNullable(modified.get(InstantKey.of(instant)));
  }
}
