package dev.giveway.format;

import dev.giveway.GivewayException;
import dev.giveway.internal.util.Durations;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How many of a table's past snapshots stay readable. */
public sealed interface Retention {
  /** Everything: nothing committed is cleaned or archived. */
  record Forever() implements Retention {}

  /** The snapshots from the last {@code count} writes on. Table services do not count. */
  record Commits(int count) implements Retention {}

  /** The snapshots of a recent period. */
  record Period(Duration length) implements Retention {}

  /**
   * Parses {@code forever}, a count such as {@code 10 commits}, or a duration such as {@code 7d}.
   */
  static Retention parse(String text) {
    Matcher commits =
        Pattern.compile("([1-9]\\d{0,6})\\s*commits?", Pattern.CASE_INSENSITIVE).matcher(text);
    if (text.equalsIgnoreCase("forever")) {
      return new Forever();
    } else if (commits.matches()) {
      return new Commits(Integer.parseInt(commits.group(1)));
    } else if (text.matches("(?i)\\d{1,5}\\s*(s|m|h|d)")) {
      return new Period(Durations.parseDuration(text));
    }
    throw GivewayException.refused(
        "'"
            + text
            + "' is not a retention. Write a count such as 10commits, a duration such as 7d, or forever.");
  }
}
