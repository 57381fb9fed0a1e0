package dev.giveway.records.internal.schema;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Locale;

/**
 * Parses ISO 8601 timestamps, with a space or a T before the time. The canonical form has its own
 * parser, since the JDK's would dominate the time to read a JSON row.
 */
final class IsoTimestamps {
  private static final String CANONICAL_PATTERN = "0000-00-00T00:00:00.000000000";
  private static final int TIME_START = CANONICAL_PATTERN.indexOf('T');
  private static final int FRACTION_START = CANONICAL_PATTERN.indexOf('.');

  private static final String UTC = " UTC";

  private IsoTimestamps() {}

  /** A date with the year first. Midnight may follow, as pandas writes it. */
  static LocalDate parseDate(String text) {
    String dashed = text.replace('/', '-');
    if (dashed.indexOf(':') < 0) {
      return LocalDate.parse(dashed);
    }
    LocalDateTime time = parseLocalDateTime(dashed);
    if (!time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw new DateTimeException("A date has no time");
    }
    return time.toLocalDate();
  }

  /** The offset is required, and is spelled Z, UTC, +01, +0100 or +01:00. */
  static Instant parseInstant(String text) {
    if (text.endsWith(UTC)) {
      return parseLocalDateTime(text.substring(0, text.length() - UTC.length()))
          .toInstant(ZoneOffset.UTC);
    }
    int offset =
        text.endsWith("Z") || text.endsWith("z")
            ? text.length() - 1
            : Math.max(text.lastIndexOf('+'), text.lastIndexOf('-'));
    if (offset <= TIME_START) {
      throw new DateTimeException("No offset");
    }
    return parseLocalDateTime(text.substring(0, offset))
        .toInstant(ZoneOffset.of(text.substring(offset).toUpperCase(Locale.ROOT)));
  }

  static LocalDateTime parseLocalDateTime(String text) {
    if (!isCanonical(text)) {
      return LocalDateTime.parse(text.replace(' ', 'T'));
    }
    return LocalDateTime.of(
        parseDigits(text, 0, 4),
        parseDigits(text, 5, 7),
        parseDigits(text, 8, 10),
        parseDigits(text, 11, 13),
        parseDigits(text, 14, 16),
        parseDigits(text, 17, 19),
        parseDigits(text, FRACTION_START + 1, CANONICAL_PATTERN.length()));
  }

  private static boolean isCanonical(String text) {
    boolean canonical =
        text.length() >= FRACTION_START && text.length() <= CANONICAL_PATTERN.length();
    for (int i = 0; canonical && i < text.length(); i++) {
      char c = text.charAt(i);
      canonical =
          CANONICAL_PATTERN.charAt(i) == '0'
              ? c >= '0' && c <= '9'
              : c == CANONICAL_PATTERN.charAt(i) || (i == TIME_START && c == ' ');
    }
    return canonical;
  }

  /** Digits past the end of the text count as zeros. */
  private static int parseDigits(String text, int from, int to) {
    int value = 0;
    for (int i = from; i < to; i++) {
      value = value * 10 + (i < text.length() ? text.charAt(i) - '0' : 0);
    }
    return value;
  }
}
