package dev.giveway.records.internal.schema;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * Converts scalars between Avro's physical form, such as days in an int, and their logical form,
 * such as a {@link LocalDate}. Nothing is rounded or truncated.
 */
public final class Scalars {
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private Scalars() {}

  /** Converts a physical value to its logical form. A logical value is returned unchanged. */
  public static Object decodeValue(Object value, ColumnType type) {
    if (type.kind() == ColumnType.Kind.DECIMAL && isBinary(value)) {
      byte[] unscaled = toBytes(value);
      return new BigDecimal(
          unscaled.length == 0 ? BigInteger.ZERO : new BigInteger(unscaled),
          type.getDecimalType().getScale());
    }
    if (!(value instanceof Integer || value instanceof Long)) {
      return value;
    }
    long units = ((Number) value).longValue();
    try {
      return switch (type.kind()) {
        case DATE -> LocalDate.ofEpochDay(units);
        case TIME -> LocalTime.ofNanoOfDay(Math.multiplyExact(units, getNanosPerUnit(type)));
        case TIMESTAMP -> toInstant(units, type);
        case LOCAL_TIMESTAMP -> LocalDateTime.ofInstant(toInstant(units, type), ZoneOffset.UTC);
        default -> value;
      };
    } catch (ArithmeticException | DateTimeException e) {
      throw createMismatchException(value, type);
    }
  }

  /**
   * Gives the stored form of a value. Dates, times and decimals may also be given as text.
   *
   * @throws SchemaMismatchException unless the type holds exactly this value
   */
  public static Object encodeValue(Object value, ColumnType type) {
    try {
      Object stored = tryEncode(value, type);
      if (stored != null) {
        return stored;
      }
    } catch (ArithmeticException | DateTimeException | NumberFormatException e) {
      throw createMismatchException(value, type);
    }
    throw createMismatchException(value, type);
  }

  private static @Nullable Object tryEncode(Object value, ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> value instanceof Boolean ? value : null;
      case INT -> value instanceof Number n ? Math.toIntExact(toLongExact(n)) : null;
      case LONG -> value instanceof Number n ? toLongExact(n) : null;
      case FLOAT -> value instanceof Number n ? FloatingPoint.toFloat(n) : null;
      case DOUBLE -> value instanceof Number n ? FloatingPoint.toDouble(n) : null;
      case STRING -> isText(value) ? toUtf8(value) : null;
      case ENUM ->
          isText(value) && type.schema().hasEnumSymbol(value.toString())
              ? new GenericData.EnumSymbol(type.schema(), value.toString())
              : null;
      case BYTES -> isBinary(value) ? ByteBuffer.wrap(toBytes(value)) : null;
      case FIXED ->
          isBinary(value) && toBytes(value).length == type.schema().getFixedSize()
              ? new GenericData.Fixed(type.schema(), toBytes(value))
              : null;
      case DECIMAL ->
          value instanceof Number || isText(value)
              ? encodeDecimal(toBigDecimal(value), type)
              : null;
      case DATE, TIME, TIMESTAMP, LOCAL_TIMESTAMP ->
          encodeTemporal(isText(value) ? parseTemporal(value.toString(), type) : value, type);
      case RECORD, LIST, MAP, NULL -> null;
    };
  }

  static SchemaMismatchException createMismatchException(Object value, ColumnType type) {
    String description =
        isBinary(value)
            ? "a value of " + toBytes(value).length + " bytes"
            : (isText(value) ? "the text " : "the value ")
                + SchemaMismatchException.quoteValue(value);
    String example =
        switch (type.kind()) {
          case DATE -> ", such as 2024-12-31";
          case TIME -> ", such as 23:59:59.999";
          case TIMESTAMP -> ", which needs an offset, as in 2024-12-31T23:59:59.999Z";
          case LOCAL_TIMESTAMP -> ", which has no offset, as in 2024-12-31T23:59:59.999";
          case FLOAT, DOUBLE -> value instanceof Number ? " without rounding" : "";
          default -> "";
        };
    return new SchemaMismatchException(description + " does not fit the type " + type + example);
  }

  static boolean isBinary(Object value) {
    return value instanceof ByteBuffer || value instanceof GenericFixed || value instanceof byte[];
  }

  public static byte[] toBytes(Object binary) {
    if (binary instanceof ByteBuffer buffer) {
      byte[] copy = new byte[buffer.remaining()];
      buffer.duplicate().get(copy);
      return copy;
    }
    return binary instanceof GenericFixed fixed ? fixed.bytes() : (byte[]) binary;
  }

  public static Utf8 toUtf8(Object text) {
    if (text instanceof Utf8 utf8) {
      return utf8;
    }
    String string = text.toString();
    for (int i = 0; i < string.length(); i++) {
      if (Character.isSurrogate(string.charAt(i))
          && !Character.isSupplementaryCodePoint(string.codePointAt(i++))) {
        throw new SchemaMismatchException(
            "the text has half of a surrogate pair, which UTF-8 cannot hold");
      }
    }
    return new Utf8(string);
  }

  private static boolean isText(Object value) {
    return value instanceof CharSequence
        || value instanceof GenericEnumSymbol
        || value instanceof UUID;
  }

  private static long toLongExact(Number number) {
    return number instanceof Integer || number instanceof Long
        ? number.longValue()
        : toBigDecimal(number).longValueExact();
  }

  private static BigDecimal toBigDecimal(Object number) {
    return number instanceof BigDecimal decimal ? decimal : new BigDecimal(number.toString());
  }

  private static @Nullable Object encodeDecimal(BigDecimal value, ColumnType type) {
    int scale = type.getDecimalType().getScale();
    // Both bounds come before rescaling, which would take minutes for 1e999999999.
    long integerDigits = (long) value.precision() - value.scale();
    if (value.signum() != 0
        && (integerDigits > type.getDecimalType().getPrecision() - scale
            || integerDigits <= -scale)) {
      return null;
    }
    byte[] unscaled = value.setScale(scale).unscaledValue().toByteArray();
    if (type.schema().getType() == Schema.Type.BYTES) {
      return ByteBuffer.wrap(unscaled);
    }
    byte[] padded = new byte[type.schema().getFixedSize()];
    Arrays.fill(padded, (byte) (value.signum() < 0 ? -1 : 0));
    System.arraycopy(unscaled, 0, padded, padded.length - unscaled.length, unscaled.length);
    return new GenericData.Fixed(type.schema(), padded);
  }

  private static Object parseTemporal(String text, ColumnType type) {
    return switch (type.kind()) {
      case DATE -> IsoTimestamps.parseDate(text);
      case TIME -> LocalTime.parse(text);
      case TIMESTAMP -> IsoTimestamps.parseInstant(text);
      default -> IsoTimestamps.parseLocalDateTime(text);
    };
  }

  private static @Nullable Object encodeTemporal(Object value, ColumnType type) {
    ColumnType.Kind kind = type.kind();
    if (kind == ColumnType.Kind.DATE && value instanceof LocalDate date) {
      return Math.toIntExact(date.toEpochDay());
    } else if (kind == ColumnType.Kind.TIMESTAMP && value instanceof Instant instant) {
      return toEpochUnits(instant, type);
    } else if (kind == ColumnType.Kind.TIMESTAMP && value instanceof OffsetDateTime time) {
      return toEpochUnits(time.toInstant(), type);
    } else if (kind == ColumnType.Kind.LOCAL_TIMESTAMP && value instanceof LocalDateTime time) {
      return toEpochUnits(time.toInstant(ZoneOffset.UTC), type);
    } else if (kind == ColumnType.Kind.TIME && value instanceof LocalTime time) {
      long units = toEpochUnits(Instant.EPOCH.plusNanos(time.toNanoOfDay()), type);
      return type.schema().getType() == Schema.Type.INT ? (Object) (int) units : (Object) units;
    }
    return null;
  }

  private static long toEpochUnits(Instant instant, ColumnType type) {
    if (instant.getNano() % getNanosPerUnit(type) != 0) {
      throw new SchemaMismatchException(
          "its fraction of a second is finer than the type " + type + " holds");
    }
    // Counting from the next second keeps the earliest timestamps from overflowing on the way.
    int borrow = instant.getEpochSecond() < 0 ? 1 : 0;
    return Math.addExact(
        Math.multiplyExact(instant.getEpochSecond() + borrow, type.unitsPerSecond()),
        instant.getNano() / getNanosPerUnit(type) - borrow * type.unitsPerSecond());
  }

  private static Instant toInstant(long units, ColumnType type) {
    return Instant.ofEpochSecond(
        units / type.unitsPerSecond(), units % type.unitsPerSecond() * getNanosPerUnit(type));
  }

  private static long getNanosPerUnit(ColumnType type) {
    return NANOS_PER_SECOND / type.unitsPerSecond();
  }
}
