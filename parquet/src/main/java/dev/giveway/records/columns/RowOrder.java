package dev.giveway.records.columns;

import dev.giveway.GivewayException;
import dev.giveway.internal.parquet.schema.SortColumns;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.parquet.schema.MessageType;

/**
 * The order of a rewrite's rows. Values ascend with nulls first and NaN last, and rows that tie
 * keep the order of the inputs. A column inside a struct is named by its dotted path.
 */
public record RowOrder(Kind kind, List<String> columns) {
  /** A curve index has 64 bits, and a column needs at least 8 of them. */
  private static final int MAX_CURVE_COLUMNS = 8;

  private static final Pattern SYNTAX = Pattern.compile("(\\w+)(?:\\((.*)\\))?", Pattern.DOTALL);

  /** How the columns combine. */
  public enum Kind {
    /** The order of the inputs. */
    NONE,
    /** By the first column, then the second, and so on. */
    LINEAR,
    /** Along a Z-order curve through the columns' ranks. */
    ZORDER,
    /** Along a Hilbert curve through the columns' ranks. */
    HILBERT
  }

  public RowOrder {
    columns = List.copyOf(columns);
    if (columns.isEmpty() != (kind == Kind.NONE)) {
      throw GivewayException.refused(
          kind == Kind.NONE
              ? "The order 'none' takes no columns, got " + columns + "."
              : "Name a column to sort by.");
    }
    if (kind != Kind.LINEAR && columns.size() > MAX_CURVE_COLUMNS) {
      throw GivewayException.refused(
          "A curve takes at most " + MAX_CURVE_COLUMNS + " columns, got " + columns.size() + ".");
    }
    Set<String> seen = new HashSet<>();
    for (String column : columns) {
      if (column.isEmpty()) {
        throw GivewayException.refused("A sort column in " + columns + " has an empty name.");
      }
      if (!seen.add(column)) {
        throw GivewayException.refused("The sort column '" + column + "' is named twice.");
      }
    }
  }

  public static RowOrder none() {
    return new RowOrder(Kind.NONE, List.of());
  }

  public static RowOrder linear(List<String> columns) {
    return new RowOrder(Kind.LINEAR, columns);
  }

  public static RowOrder zOrder(List<String> columns) {
    return new RowOrder(Kind.ZORDER, columns);
  }

  public static RowOrder hilbert(List<String> columns) {
    return new RowOrder(Kind.HILBERT, columns);
  }

  /** Reads the form that {@link #toString} gives, and rejects any other. */
  public static RowOrder parse(String text) {
    Matcher matcher = SYNTAX.matcher(text);
    for (Kind kind : Kind.values()) {
      if (matcher.matches() && kind.name().equalsIgnoreCase(matcher.group(1))) {
        return new RowOrder(
            kind, matcher.group(2) == null ? List.of() : splitColumns(matcher.group(2)));
      }
    }
    throw GivewayException.refused(
        "'" + text + "' is not a row order. Use none, linear(a,b), zorder(a,b) or hilbert(a,b).");
  }

  private static List<String> splitColumns(String list) {
    List<String> names = new ArrayList<>();
    StringBuilder name = new StringBuilder();
    boolean escaped = false;
    for (int i = 0; i < list.length(); i++) {
      char c = list.charAt(i);
      if (!escaped && c == ',') {
        names.add(name.toString());
        name.setLength(0);
      } else if (escaped || c != '\\') {
        name.append(c);
      }
      escaped = !escaped && c == '\\';
    }
    names.add(name.toString());
    return names;
  }

  /** Rejects, by name, a column that the schema lacks or that has no order. */
  public void validate(MessageType schema) {
    SortColumns.validate(columns, schema);
  }

  /** Such as {@code linear(city,ts)}. A backslash escapes a comma or backslash in a name. */
  @Override
  public String toString() {
    String name = kind.name().toLowerCase(Locale.ROOT);
    return kind == Kind.NONE
        ? name
        : columns.stream()
            .map(column -> column.replace("\\", "\\\\").replace(",", "\\,"))
            .collect(Collectors.joining(",", name + "(", ")"));
  }
}
