package dev.giveway.internal.timeline;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.util.Durations;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Compares this process's clock with the modification time that the store gives a new file. It does
 * so once, and again after the clock has been set. Thread-safe.
 */
final class ClockSkewChecker {
  /** The default heartbeat.timeout. With more skew, a process treats live writers as dead. */
  private static final Duration MAX_SKEW = Duration.ofMinutes(2);

  private final Storage storage;
  private final Environment environment;

  /** The clock minus the monotonic time, when the clock last passed. */
  private volatile @Nullable Instant verifiedOrigin;

  ClockSkewChecker(Storage storage, Environment environment) {
    this.storage = storage;
    this.environment = environment;
  }

  /** Returns a reading of the clock that has passed the check. */
  Instant readVerifiedTime() {
    Instant before = environment.now();
    Instant origin = before.minus(environment.elapsed());
    Instant verified = verifiedOrigin;
    if (verified != null && Duration.between(verified, origin).abs().compareTo(MAX_SKEW) < 0) {
      return before;
    }
    // Maintenance deletes a remaining probe, as it does any staged file of a used slot.
    StoragePath probe = TablePaths.STAGING.resolve("0_" + environment.randomUuid() + "_clock");
    storage.put(probe, new byte[0]);
    Optional<Instant> storeTime = storage.stat(probe).map(FileStatus::modified);
    // Read on both sides, so that a stall of this process does not count as skew.
    Instant after = environment.now();
    storage.delete(probe);
    if (storeTime.isEmpty()) {
      return readVerifiedTime();
    } else if (before.isAfter(storeTime.get().plus(MAX_SKEW))) {
      throw createRejection(before, "ahead of", storeTime.get());
    } else if (after.isBefore(storeTime.get().minus(MAX_SKEW))) {
      throw createRejection(after, "behind", storeTime.get());
    }
    verifiedOrigin = origin;
    return before;
  }

  private GivewayException createRejection(Instant clock, String direction, Instant storeTime) {
    return GivewayException.refused(
        "Cannot change %s: this process's clock (%s) is %s %s the storage's (%s), and the limit is %s. Correct the clock that is wrong."
            .formatted(
                storage.location(),
                clock.truncatedTo(ChronoUnit.SECONDS),
                Durations.formatDuration(Duration.between(clock, storeTime).abs()),
                direction,
                storeTime.truncatedTo(ChronoUnit.SECONDS),
                Durations.formatDuration(MAX_SKEW)));
  }
}
