package dev.giveway.records.internal.schema;

import org.jspecify.annotations.Nullable;

/**
 * An input or stored value that does not match its column. The caller adds the file and the row.
 */
public final class SchemaMismatchException extends RuntimeException {
  private static final int MAX_QUOTED_LENGTH = 60;

  private final String column;
  private final String problem;

  public SchemaMismatchException(String problem) {
    this("", problem);
  }

  private SchemaMismatchException(String column, String problem) {
    super(column.isEmpty() ? problem : "column " + quoteValue(column) + ": " + problem);
    this.column = column;
    this.problem = problem;
  }

  /** The same error, with {@code field} prepended to the column path. */
  public SchemaMismatchException withParentField(String field) {
    return new SchemaMismatchException(column.isEmpty() ? field : field + "." + column, problem);
  }

  /** Quotes a user's value for a message, truncated and without control characters. */
  public static String quoteValue(Object value) {
    String text = value.toString();
    if (text.length() > MAX_QUOTED_LENGTH) {
      text = text.substring(0, MAX_QUOTED_LENGTH) + "...";
    }
    return "'" + escapeControlCharacters(text) + "'";
  }

  public static String escapeControlCharacters(@Nullable String text) {
    return String.valueOf(text).replaceAll("\\p{Cc}", "?");
  }
}
