package dev.giveway.records.internal.schema;

import dev.giveway.records.internal.schema.ColumnType.Kind;
import java.math.BigDecimal;
import java.util.Set;
import java.util.regex.Pattern;

/** Converts text that carries no type of its own to a column's stored form. */
public final class TextValues {
  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  /** Leading zeros mark a code, which a number would lose. */
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d{0,18}");

  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d{1,400}(\\.\\d{0,1100})?|\\.\\d{1,1100})([eE][-+]?\\d{1,4})?");

  private TextValues() {}

  /**
   * Parses a CSV field, or the value in a directory name.
   *
   * @throws SchemaMismatchException unless the type holds exactly this value
   */
  public static Object parse(String text, ColumnType type) {
    if (type.kind() == Kind.BOOLEAN
        && (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))) {
      return Boolean.valueOf(text);
    } else if (isFloatingPoint(type) && NUMBER.matcher(text).matches()) {
      Scalars.encodeValue(new BigDecimal(text), type);
      // Unlike BigDecimal, these keep the sign of -0.0.
      return type.kind() == Kind.FLOAT ? (Object) Float.valueOf(text) : Double.valueOf(text);
    }
    return parseQuoted(text, type);
  }

  /** Parses a JSON string, in which exports put 64-bit and non-finite numbers. */
  public static Object parseQuoted(String text, ColumnType type) {
    if ((type.kind() == Kind.LONG || type.kind() == Kind.INT) && INTEGER.matcher(text).matches()) {
      return Scalars.encodeValue(new BigDecimal(text), type);
    }
    return Scalars.encodeValue(
        isFloatingPoint(type) && NOT_FINITE.contains(text) ? Double.valueOf(text) : text, type);
  }

  private static boolean isFloatingPoint(ColumnType type) {
    return type.kind() == Kind.FLOAT || type.kind() == Kind.DOUBLE;
  }
}
