package dev.giveway.internal.util;

import dev.giveway.GivewayException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and formats sizes in bytes. As in Hudi, a kilobyte has 1024. */
public final class Sizes {
  /** The units above a byte, smallest first. */
  private static final String PREFIXES = "KMGT";

  private static final Pattern SYNTAX =
      Pattern.compile("(\\d{1,15}(?:\\.\\d{1,6})?)\\s*(?:([KMGT])(?:I?B)?|B)?");

  private Sizes() {}

  /** Parses a size such as {@code 512KB} or {@code 1.5GB}. */
  public static long parseSize(String text) {
    Matcher parts = SYNTAX.matcher(text.strip().toUpperCase(Locale.ROOT));
    if (!parts.matches()) {
      throw GivewayException.refused(
          "'" + text + "' is not a size. Write one like 512KB, 128MB or 1.5GB.");
    }
    int power = parts.group(2) == null ? 0 : PREFIXES.indexOf(parts.group(2)) + 1;
    return new BigDecimal(parts.group(1))
        .multiply(BigDecimal.valueOf(1024).pow(power))
        .min(BigDecimal.valueOf(Long.MAX_VALUE))
        .longValue();
  }

  /** Rounds to a tenth of the largest unit that fits, such as {@code 1.5 GB}. */
  public static String formatSize(long bytes) {
    double amount = (double) bytes;
    int power = 0;
    for (; amount >= 1024 && power < PREFIXES.length(); power++) {
      amount /= 1024;
    }
    return power == 0
        ? bytes + " B"
        : Math.round(amount * 10) / 10.0 + " " + PREFIXES.charAt(power - 1) + "B";
  }
}
