package dev.giveway.records.columns;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/** Records as plain maps and lists, so that they compare equal however they were stored. */
public final class Rows {
  private Rows() {}

  /** Null fields are left out. Floats become their bits, so NaN and -0.0 count. */
  public static Map<String, Object> toLogicalValues(Group group) {
    Map<String, Object> fields = new TreeMap<>();
    for (int i = 0; i < group.getType().getFieldCount(); i++) {
      Type type = group.getType().getType(i);
      if (type.isRepetition(Repetition.REPEATED)) {
        fields.put(type.getName(), listValues(group, i));
      } else if (group.getFieldRepetitionCount(i) > 0) {
        fields.put(type.getName(), getValue(group, i, 0));
      }
    }
    return fields;
  }

  private static List<Object> listValues(Group group, int field) {
    return IntStream.range(0, group.getFieldRepetitionCount(field))
        .mapToObj(i -> getValue(group, field, i))
        .toList();
  }

  private static Object getValue(Group group, int field, int index) {
    Type type = group.getType().getType(field);
    if (!type.isPrimitive()) {
      Group child = group.getGroup(field, index);
      if (type.getLogicalTypeAnnotation() == null || type.getName().equals("map")) {
        return toLogicalValues(child);
      }
      List<Object> items = listValues(child, 0);
      return child.getType().getFieldName(0).equals("list")
          ? items.stream().map(item -> ((Map<?, ?>) item).get("element")).toList()
          : items;
    }
    return switch (type.asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> group.getBoolean(field, index);
      case INT32 -> group.getInteger(field, index);
      case INT64 -> group.getLong(field, index);
      case FLOAT -> Float.floatToRawIntBits(group.getFloat(field, index));
      case DOUBLE -> Double.doubleToRawLongBits(group.getDouble(field, index));
      case INT96 -> group.getInt96(field, index);
      case BINARY, FIXED_LEN_BYTE_ARRAY -> group.getBinary(field, index);
    };
  }

  /** A naive reference comparator for a sort by one leaf. */
  static Comparator<Map<String, Object>> createComparator(ColumnDescriptor leaf) {
    Function<Map<String, Object>, Object> path =
        row -> {
          Object value = row;
          for (String name : leaf.getPath()) {
            value = value == null ? null : ((Map<?, ?>) value).get(name);
          }
          return value;
        };
    return Comparator.comparing(
        path, Comparator.nullsFirst(createValueComparator(leaf.getPrimitiveType())));
  }

  private static Comparator<Object> createValueComparator(PrimitiveType type) {
    if (LogicalTypeAnnotation.float16Type().equals(type.getLogicalTypeAnnotation())) {
      return Comparator.comparingDouble(
          value -> decodeFloat16(((Binary) value).get2BytesLittleEndian()));
    }
    return switch (type.getPrimitiveTypeName()) {
      case FLOAT -> Comparator.comparingDouble(bits -> Float.intBitsToFloat((Integer) bits));
      case DOUBLE -> Comparator.comparingDouble(bits -> Double.longBitsToDouble((Long) bits));
      case INT96 ->
          Comparator.comparing(
              value -> NanoTime.fromBinary((Binary) value),
              Comparator.comparingInt(NanoTime::getJulianDay)
                  .thenComparingLong(time -> time.getTimeOfDayNanos()));
      default -> type.comparator();
    };
  }

  private static double decodeFloat16(short bits) {
    int magnitude = bits & 0x7fff;
    return magnitude > 0x7c00 ? Double.NaN : Math.copySign((double) magnitude, bits);
  }
}
