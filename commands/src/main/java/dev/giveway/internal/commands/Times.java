package dev.giveway.internal.commands;

import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.internal.util.Durations;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Parses and formats the times in options and output. */
final class Times {
  private Times() {}

  /** Parses an instant time, a date, a date and time, or a duration before now. */
  static InstantTime parseInstantTime(String option, String argument, Table table) {
    String text = argument.strip();
    ZoneId zone = table.zone();
    // Require a full timestamp: instant times compare as text, so 3 would be in the far future.
    if (InstantTime.isValid(text) && InstantTime.of(text).moment(zone).isPresent()) {
      return InstantTime.of(text);
    }
    try {
      String iso = text.contains(":") ? text.replace(' ', 'T') : text + "T00:00";
      return InstantTime.at(
          text.matches("\\d+ ?[a-zA-Z]+")
              ? table.environment().now().minus(Durations.parseDuration(text))
              : ZonedDateTime.parse(iso, DateTimeFormatter.ISO_DATE_TIME.withZone(zone))
                  .toInstant(),
          zone);
    } catch (DateTimeException | GivewayException e) {
      throw GivewayException.refused(
          option
              + " "
              + text
              + " is not a date and time. Write an instant time as `giveway timeline` shows it, a time such as 2027-01-02T17:27:25, or an age such as 2h.");
    }
  }

  /** Parses {@code argument} as a time zone, or returns the table's if it is blank. */
  static ZoneId resolveZone(String argument, Table table) {
    return Setting.zone(argument.strip()).orElseGet(table::zone);
  }

  /** Formats {@code timestamp} to the second, with the offset of {@code zone}. */
  static String formatTimestamp(Optional<Instant> timestamp, ZoneId zone) {
    return timestamp
        .map(known ->
            DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                known.truncatedTo(ChronoUnit.SECONDS).atZone(zone)))
        .orElse("-");
  }
}
