package dev.giveway.internal.text;

import dev.giveway.format.CancelRequest;
import java.util.Collection;
import java.util.HexFormat;
import java.util.stream.Collectors;

/** Formats values for text output. */
public final class TextFormatter {
  private TextFormatter() {}

  /**
   * Escapes every character that could move the cursor, start an escape sequence or reorder a line.
   * The escapes are JSON's, so a line of JSON stays valid.
   */
  public static String escapeControlCharacters(String text) {
    StringBuilder escaped = new StringBuilder(text.length());
    text.codePoints()
        .forEach(c -> {
          if (c == '\n') {
            escaped.append("\\n");
          } else if (Character.isISOControl(c)
              || (c >= 0x2028 && c <= 0x202e)
              || (c >= 0x2066 && c <= 0x2069)) {
            escaped.append("\\u").append(HexFormat.of().toHexDigits((char) c));
          } else {
            escaped.appendCodePoint(c);
          }
        });
    return escaped.toString();
  }

  /** Groups digits without {@code NumberFormat}, whose locale data would slow startup. */
  public static String formatNumber(long value) {
    StringBuilder digits = new StringBuilder(Long.toString(value));
    for (int index = digits.length() - 3; index > (value < 0 ? 1 : 0); index -= 3) {
      digits.insert(index, ',');
    }
    return digits.toString();
  }

  /** Such as "1 file" or "2 files". */
  public static String formatCount(long value, String noun) {
    return formatNumber(value) + " " + noun + (value == 1 ? "" : "s");
  }

  public static String formatList(Collection<?> items) {
    return items.stream().map(Object::toString).collect(Collectors.joining(", "));
  }

  /** Truncates {@code text} to {@code maxLength} code points, including a trailing "...". */
  public static String truncate(String text, int maxLength) {
    return text.codePointCount(0, text.length()) <= maxLength
        ? text
        : text.substring(0, text.offsetByCodePoints(0, maxLength - 3)) + "...";
  }

  public static String formatPartition(String path) {
    return path.isEmpty() ? "(no partition)" : path;
  }

  /** Such as "by 20270102172725783 (etl@host-7:4211): it was too slow". */
  public static String formatCancelRequest(CancelRequest request) {
    return "by "
        + request.requestedBy()
        + (request.owner().isEmpty() ? "" : " (" + request.owner() + ")")
        + (request.reason().isEmpty() ? "" : ": " + request.reason());
  }
}
