package dev.giveway.timeline;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.giveway.GivewayException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;

/**
 * A time on the timeline, {@code yyyyMMddHHmmssSSS} in the table's zone. Hudi compares them as
 * text.
 */
public record InstantTime(String value) implements Comparable<InstantTime> {
  private static final DateTimeFormatter FORMAT =
      DateTimeFormatter.ofPattern("uuuuMMddHHmmssSSS", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final int MAX_DIGITS = 32;

  /**
   * How far a time may be ahead: more than a daylight-saving change, less than most mistaken zones.
   */
  public static final Duration MAX_LEAD = Duration.ofHours(2);

  public InstantTime {
    if (!isValid(value)) {
      throw GivewayException.refused(
          "'" + value + "' is not an instant time. One looks like 20270102172725783.");
    }
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static InstantTime of(String value) {
    return new InstantTime(value);
  }

  public static InstantTime at(Instant moment, ZoneId zone) {
    return of(FORMAT.format(moment.atZone(zone)));
  }

  /** Whether the text is digits, which is all that Hudi asks of a time. */
  public static boolean isValid(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= MAX_DIGITS;
  }

  /** The clock's time, or one millisecond after this time if the clock has not passed it. */
  public InstantTime next(Instant now, ZoneId zone) {
    InstantTime clock = at(now, zone);
    if (clock.isAfter(this)) {
      return clock;
    }
    LocalDateTime limit = LocalDateTime.ofInstant(now, zone).plus(MAX_LEAD);
    LocalDateTime last =
        toLocalDateTime()
            .filter(limit::isAfter)
            .orElseThrow(() ->
                GivewayException.refused(
                    "The table has the time "
                        + value
                        + ", far ahead of this clock's "
                        + clock
                        + " ("
                        + zone
                        + "). Check this machine's clock and the table's timeline.zone setting."));
    return of(FORMAT.format(last.plus(1, ChronoUnit.MILLIS)));
  }

  /** The moment that this names, or empty for a time that is no date, such as Hudi's all zeros. */
  public Optional<Instant> moment(ZoneId zone) {
    return toLocalDateTime().map(time -> time.atZone(zone).toInstant());
  }

  private Optional<LocalDateTime> toLocalDateTime() {
    // Old tables have no milliseconds; Hudi reads such a time as the end of its second.
    String digits = value.length() == 14 ? value + "999" : value;
    try {
      return Optional.of(
          LocalDateTime.parse(digits.substring(0, Math.min(17, digits.length())), FORMAT));
    } catch (DateTimeException notADate) {
      return Optional.empty();
    }
  }

  /** One millisecond earlier. */
  public InstantTime previous() {
    LocalDateTime time =
        toLocalDateTime()
            .orElseThrow(
                () -> GivewayException.refused("The instant time " + value + " is not a date."));
    return of(
        FORMAT.format(
            time.minus(1, value.length() == 14 ? ChronoUnit.SECONDS : ChronoUnit.MILLIS)));
  }

  public boolean isAfter(InstantTime other) {
    return compareTo(other) > 0;
  }

  public boolean isBefore(InstantTime other) {
    return compareTo(other) < 0;
  }

  @Override
  public int compareTo(InstantTime other) {
    return value.compareTo(other.value);
  }

  @JsonValue
  @Override
  public String toString() {
    return value;
  }
}
