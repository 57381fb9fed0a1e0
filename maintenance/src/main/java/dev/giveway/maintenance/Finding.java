package dev.giveway.maintenance;

import dev.giveway.timeline.InstantTime;
import java.util.Optional;

/**
 * A problem that {@link Doctor} has found.
 *
 * @param instant the one at fault, where there is one
 * @param effect what it blocks or endangers
 */
public record Finding(
    Kind kind, Optional<InstantTime> instant, String problem, String effect, Remedy remedy) {
  /** How urgent a finding is. */
  public enum Severity {
    /** Rows are or may be wrong, or writes can fail. */
    ERROR,
    /** The table works, and grows slower. */
    WARNING
  }

  /** What was found. */
  public enum Kind {
    DAMAGED_FILE(Severity.ERROR),
    MISSING_FILE(Severity.ERROR),
    FUTURE_TIME(Severity.ERROR),
    TIME_ZONE_MISMATCH(Severity.ERROR),
    OUTSIDE_PROTOCOL(Severity.ERROR),
    DEAD_PLAN(Severity.ERROR),
    DEAD_WRITER(Severity.WARNING),
    OPEN_CANCEL_REQUEST(Severity.WARNING),
    INTERRUPTED(Severity.WARNING),
    STRAY_FILES(Severity.ERROR),
    UNRECORDED_FILE(Severity.ERROR),
    UNLISTED_FILE(Severity.ERROR),
    REPLACED_FILE_LIVE(Severity.ERROR),
    NESTED_PARTITION(Severity.ERROR),
    STALE_METADATA_ENTRY(Severity.WARNING),
    LEFTOVER_LOG_FILE(Severity.WARNING),
    STALE_LOCK(Severity.WARNING),
    ARCHIVAL_BLOCKED(Severity.WARNING),
    STARVED_PARTITION(Severity.WARNING),
    SMALL_FILES(Severity.WARNING);

    private final Severity severity;

    Kind(Severity severity) {
      this.severity = severity;
    }
  }

  public Severity severity() {
    return kind.severity;
  }
}
