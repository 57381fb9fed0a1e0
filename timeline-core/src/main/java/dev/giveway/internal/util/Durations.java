package dev.giveway.internal.util;

import dev.giveway.GivewayException;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and formats durations. */
public final class Durations {
  private static final Pattern SYNTAX =
      Pattern.compile("(\\d{1,9})\\s*(ms|s|m|h|d)", Pattern.CASE_INSENSITIVE);

  private Durations() {}

  /** Parses a whole number with a unit, such as {@code 500ms}, {@code 2s} or {@code 7d}. */
  public static Duration parseDuration(String text) {
    if (text.strip().equals("0")) {
      return Duration.ZERO;
    }
    Matcher parts = SYNTAX.matcher(text.strip());
    if (!parts.matches()) {
      throw GivewayException.refused(
          "'"
              + text
              + "' is not a duration. Write a whole number and a unit: 500ms, 2s, 10m, 1h or 7d.");
    }
    long amount = Long.parseLong(parts.group(1));
    return switch (parts.group(2).toLowerCase(Locale.ROOT)) {
      case "ms" -> Duration.ofMillis(amount);
      case "s" -> Duration.ofSeconds(amount);
      case "m" -> Duration.ofMinutes(amount);
      case "h" -> Duration.ofHours(amount);
      default -> Duration.ofDays(amount);
    };
  }

  /** Rounds down to the largest unit that gives at least two, for messages. */
  public static String formatDuration(Duration duration) {
    if (duration.isNegative()) {
      return "-" + formatDuration(duration.negated());
    } else if (duration.toDays() >= 2) {
      return duration.toDays() + "d";
    } else if (duration.toHours() >= 2) {
      return duration.toHours() + "h";
    } else if (duration.toMinutes() >= 2) {
      return duration.toMinutes() + "m";
    }
    return duration.toSeconds() >= 2 ? duration.toSeconds() + "s" : duration.toMillis() + "ms";
  }
}
