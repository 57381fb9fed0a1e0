package dev.giveway.records.internal.read;

import dev.giveway.records.internal.schema.AvroSchemas;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.Scalars;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.util.Utf8;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Gives each Parquet column of single values the Avro type that Hudi would, whatever its physical
 * form: decimals become the shortest fixed, and INT96 and nanoseconds become microseconds.
 */
final class ParquetScalars {
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final int UNSIGNED_LONG_DIGITS = 20;

  private ParquetScalars() {}

  /** Describes a column. {@code fullName} is a unique dotted Avro name. */
  static ParquetColumn of(PrimitiveType type, String fullName) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
      return createDecimalColumn(
          type,
          fullName,
          decimal.getPrecision(),
          decimal.getScale(),
          value ->
              value instanceof Binary b
                  ? new BigInteger(b.getBytes())
                  : BigInteger.valueOf(((Number) value).longValue()));
    } else if (annotation instanceof DateLogicalTypeAnnotation) {
      return createColumn(type, createLogicalSchema("date", Schema.Type.INT), value -> value);
    } else if (annotation instanceof TimeLogicalTypeAnnotation time) {
      return createTemporalColumn(type, "time", time.getUnit());
    } else if (annotation instanceof TimestampLogicalTypeAnnotation time) {
      return createTemporalColumn(
          type, time.isAdjustedToUTC() ? "timestamp" : "local-timestamp", time.getUnit());
    } else if (annotation instanceof IntLogicalTypeAnnotation integer
        && !integer.isSigned()
        && integer.getBitWidth() >= 32) {
      return integer.getBitWidth() == 32
          ? createColumn(
              type,
              Schema.create(Schema.Type.LONG),
              value -> Integer.toUnsignedLong((Integer) value))
          : createDecimalColumn(
              type,
              fullName,
              UNSIGNED_LONG_DIGITS,
              0,
              value -> new BigInteger(Long.toUnsignedString((Long) value)));
    } else if (annotation instanceof StringLogicalTypeAnnotation
        || annotation instanceof EnumLogicalTypeAnnotation
        || annotation instanceof JsonLogicalTypeAnnotation) {
      return createColumn(
          type, Schema.create(Schema.Type.STRING), value -> new Utf8(toBytes(value)));
    } else if (annotation instanceof UUIDLogicalTypeAnnotation) {
      return createColumn(type, Schema.create(Schema.Type.STRING), ParquetScalars::decodeUuid);
    } else if (annotation instanceof LogicalTypeAnnotation.UnknownLogicalTypeAnnotation) {
      // Arrow stores a column of nothing but nulls as INT32, which says nothing of its real type.
      return createColumn(type, Schema.create(Schema.Type.NULL), value -> value);
    } else if (annotation instanceof Float16LogicalTypeAnnotation) {
      throw new SchemaMismatchException("16-bit floats are not supported; write it as a float");
    }
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> createColumn(type, Schema.create(Schema.Type.BOOLEAN), value -> value);
      case INT32 -> createColumn(type, Schema.create(Schema.Type.INT), value -> value);
      case INT64 -> createColumn(type, Schema.create(Schema.Type.LONG), value -> value);
      case FLOAT -> createColumn(type, Schema.create(Schema.Type.FLOAT), value -> value);
      case DOUBLE -> createColumn(type, Schema.create(Schema.Type.DOUBLE), value -> value);
      case INT96 ->
          createColumn(
              type,
              createLogicalSchema("timestamp-micros", Schema.Type.LONG),
              ParquetScalars::decodeInt96);
      case BINARY ->
          createColumn(
              type, Schema.create(Schema.Type.BYTES), value -> ByteBuffer.wrap(toBytes(value)));
      case FIXED_LEN_BYTE_ARRAY -> {
        Schema fixed = Schema.createFixed(fullName + ".fixed", null, null, type.getTypeLength());
        yield createColumn(type, fixed, value -> new GenericData.Fixed(fixed, toBytes(value)));
      }
    };
  }

  private static ParquetColumn createDecimalColumn(
      PrimitiveType type,
      String fullName,
      int precision,
      int scale,
      Function<Object, BigInteger> unscaled) {
    Schema fixed = AvroSchemas.createFixedDecimal(fullName, precision, scale);
    if (type.getPrimitiveTypeName() == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
        && type.getTypeLength() == fixed.getFixedSize()) {
      return createColumn(type, fixed, value -> new GenericData.Fixed(fixed, toBytes(value)));
    }
    ColumnType decimal = ColumnType.of(fixed);
    return createColumn(
        type,
        fixed,
        value -> Scalars.encodeValue(new BigDecimal(unscaled.apply(value), scale), decimal));
  }

  private static ParquetColumn createTemporalColumn(
      PrimitiveType type, String name, LogicalTypeAnnotation.TimeUnit unit) {
    Schema.Type stored =
        type.getPrimitiveTypeName() == PrimitiveTypeName.INT32 ? Schema.Type.INT : Schema.Type.LONG;
    return switch (unit) {
      case MILLIS ->
          createColumn(type, createLogicalSchema(name + "-millis", stored), value -> value);
      case MICROS ->
          createColumn(type, createLogicalSchema(name + "-micros", stored), value -> value);
      case NANOS ->
          createColumn(
              type, createLogicalSchema(name + "-micros", stored), value -> toMicros((Long) value));
    };
  }

  private static Schema createLogicalSchema(String logicalType, Schema.Type stored) {
    Schema schema = Schema.create(stored);
    schema.addProp("logicalType", logicalType);
    return LogicalTypes.fromSchema(schema).addToSchema(Schema.create(stored));
  }

  private static Object decodeInt96(Object value) {
    ByteBuffer bytes = ByteBuffer.wrap(toBytes(value)).order(ByteOrder.LITTLE_ENDIAN);
    long sinceMidnight = toMicros(bytes.getLong());
    // Spark lets this sum wrap around for far-off years, in writing and again in reading.
    return (bytes.getInt() - JULIAN_DAY_OF_EPOCH) * MICROS_PER_DAY + sinceMidnight;
  }

  private static long toMicros(long nanos) {
    if (nanos % 1_000 != 0) {
      throw new SchemaMismatchException(
          "it has nanoseconds, and a table keeps microseconds; round it first");
    }
    return nanos / 1_000;
  }

  private static Object decodeUuid(Object value) {
    ByteBuffer bytes = ByteBuffer.wrap(toBytes(value));
    return new Utf8(new UUID(bytes.getLong(), bytes.getLong()).toString());
  }

  private static byte[] toBytes(Object binary) {
    return ((Binary) binary).getBytes();
  }

  private static ParquetColumn createColumn(
      PrimitiveType type, Schema schema, UnaryOperator<Object> convert) {
    return new ParquetColumn(schema, sink -> new ValueConverter(type.getName(), convert, sink));
  }

  private static final class ValueConverter extends PrimitiveConverter {
    private final String name;
    private final UnaryOperator<Object> convert;
    private final Consumer<Object> sink;

    ValueConverter(String name, UnaryOperator<Object> convert, Consumer<Object> sink) {
      this.name = name;
      this.convert = convert;
      this.sink = sink;
    }

    private void addValue(Object value) {
      try {
        sink.accept(convert.apply(value));
      } catch (SchemaMismatchException e) {
        throw e.withParentField(name);
      }
    }

    @Override
    public void addBinary(Binary value) {
      addValue(value);
    }

    @Override
    public void addBoolean(boolean value) {
      addValue(value);
    }

    @Override
    public void addDouble(double value) {
      addValue(value);
    }

    @Override
    public void addFloat(float value) {
      addValue(value);
    }

    @Override
    public void addInt(int value) {
      addValue(value);
    }

    @Override
    public void addLong(long value) {
      addValue(value);
    }
  }
}
