package dev.giveway.internal.timeline;

import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantFile;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Finds instants that were dated in another time zone than the table's, by comparing each
 * completion time with the moment at which its file was written.
 */
public final class TimeZoneAudit {
  /** Any two zones differ by a multiple of this. */
  private static final Duration ZONE_STEP = Duration.ofMinutes(15);

  static final Duration MAX_ZONE_DIFFERENCE = Duration.ofHours(26);

  /** Covers the time that publishing a file takes, and the skew between two clocks. */
  private static final Duration TOLERANCE = Duration.ofSeconds(20);

  /**
   * A completed instant's file.
   *
   * @param offset how far its completion time is ahead of the table's zone, or empty if no zone
   *     explains the difference, as in a copied table
   */
  public record DatedFile(InstantFile file, Instant modified, Optional<Duration> offset) {}

  private TimeZoneAudit() {}

  /** The misdated instants in a timeline directory, in the order that they were written. */
  public static List<DatedFile> findMisdated(Storage storage, StoragePath directory, ZoneId zone) {
    List<DatedFile> misdated = new ArrayList<>();
    // Copying only makes a file's modification time later, which looks like a zone to the west.
    boolean originalTimes = false;
    for (DatedFile dated : listCompleted(storage, directory, zone)) {
      Duration offset = dated.offset().orElse(Duration.ZERO);
      originalTimes |= dated.offset().filter(Duration::isZero).isPresent();
      if (!offset.isZero() && (originalTimes || !offset.isNegative() || endsBeforeStart(dated))) {
        misdated.add(dated);
      }
    }
    return misdated;
  }

  /** How far the writers' zone is ahead of this one, if the last two instants agree on that. */
  public static Optional<Duration> inferWriterOffset(
      Storage storage, StoragePath directory, ZoneId zone) {
    List<DatedFile> files = listCompleted(storage, directory, zone);
    List<DatedFile> latest = files.subList(Math.max(0, files.size() - 2), files.size());
    List<Optional<Duration>> offsets = latest.stream().map(DatedFile::offset).distinct().toList();
    return offsets.size() == 1 ? offsets.get(0) : Optional.empty();
  }

  /** Names an offset, as in "9:00 hours ahead of". */
  public static String describeOffset(Duration offset) {
    return "%d:%02d hours".formatted(offset.abs().toHours(), offset.abs().toMinutesPart())
        + (offset.isNegative() ? " behind" : " ahead of");
  }

  private static boolean endsBeforeStart(DatedFile dated) {
    return dated.file().completionTime().orElseThrow().isBefore(dated.file().time());
  }

  private static List<DatedFile> listCompleted(
      Storage storage, StoragePath directory, ZoneId zone) {
    List<DatedFile> files = new ArrayList<>();
    for (FileStatus status : storage.list(directory)) {
      InstantFile.parse(directory, status.path().name())
          .filter(file -> file.completionTime().isPresent())
          .ifPresent(file ->
              files.add(
                  new DatedFile(
                      file, status.modified(), computeOffset(file, status.modified(), zone))));
    }
    files.sort(Comparator.comparing(DatedFile::modified));
    return files;
  }

  private static Optional<Duration> computeOffset(InstantFile file, Instant modified, ZoneId zone) {
    // A fixed offset, since an hour repeats when daylight saving time ends.
    return file.completionTime()
        .flatMap(time -> time.moment(zone.getRules().getOffset(modified)))
        .map(completed -> Duration.between(modified, completed))
        .filter(difference -> difference.abs().compareTo(MAX_ZONE_DIFFERENCE) <= 0)
        .flatMap(difference -> {
          Duration rounded =
              ZONE_STEP.multipliedBy(
                  Math.round((double) difference.toMillis() / ZONE_STEP.toMillis()));
          return Optional.of(rounded)
              .filter(offset -> difference.minus(offset).abs().compareTo(TOLERANCE) <= 0);
        });
  }
}
