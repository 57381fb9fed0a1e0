package dev.giveway.flink;

import dev.giveway.GivewayException;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Converts Flink's internal or external values to those that a stager accepts. An unrecognized
 * value is passed through for the stager to validate, since Flink's own conversion would round a
 * decimal or replace it with null.
 */
final class AvroValues {
  private interface Converter {
    Object apply(Object value);

    default @Nullable Object applyNullable(@Nullable Object value) {
      return value == null ? null : apply(value);
    }
  }

  private final Converter root;

  AvroValues(LogicalType rowType, Schema schema) {
    this.root = createConverter(rowType, schema);
  }

  /** Converts a {@link Row} or a {@link RowData}. */
  GenericRecord convert(Object row) {
    return (GenericRecord) root.apply(row);
  }

  private static Converter createConverter(LogicalType type, Schema declared) {
    Schema schema = declared.isUnion() ? declared.getTypes().get(1) : declared;
    List<LogicalType> children = type.getChildren();
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR ->
          value -> value instanceof StringData text ? new Utf8(text.toBytes()) : value;
      case TINYINT, SMALLINT ->
          value ->
              value instanceof Byte || value instanceof Short
                  ? (Object) ((Number) value).intValue()
                  : value;
      case DECIMAL ->
          value -> value instanceof DecimalData decimal ? decimal.toBigDecimal() : value;
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          createTimestampConverter(AvroTypes.isInMillis(type));
      case ARRAY -> createListConverter(children.get(0), schema.getElementType());
      case MAP -> createMapConverter(children, schema.getValueType());
      case ROW -> createRecordConverter(children, schema);
      default -> value -> value;
    };
  }

  /** Truncates digits past the type's unit, as Flink does whenever it serializes such a value. */
  private static Converter createTimestampConverter(boolean inMillis) {
    return value -> {
      if (!(value instanceof TimestampData time)) {
        return value;
      }
      return inMillis
          ? time.getMillisecond()
          : Math.multiplyExact(time.getMillisecond(), 1000) + time.getNanoOfMillisecond() / 1000;
    };
  }

  private static Converter createListConverter(LogicalType elementType, Schema elementSchema) {
    Converter element = createConverter(elementType, elementSchema);
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(elementType.copy(true));
    return value -> {
      List<@Nullable Object> list = new ArrayList<>();
      if (value instanceof ArrayData data) {
        for (int i = 0; i < data.size(); i++) {
          list.add(element.applyNullable(getter.getElementOrNull(data, i)));
        }
      } else if (value instanceof Collection<?> items) {
        items.forEach(item -> list.add(element.applyNullable(item)));
      } else if (value.getClass().isArray()) {
        for (int i = 0; i < Array.getLength(value); i++) {
          list.add(element.applyNullable(Array.get(value, i)));
        }
      } else {
        return value;
      }
      return list;
    };
  }

  private static Converter createMapConverter(List<LogicalType> types, Schema valueSchema) {
    Converter keys = createListConverter(types.get(0), Schema.create(Schema.Type.STRING));
    Converter values = createListConverter(types.get(1), valueSchema);
    return value -> {
      if (value instanceof MapData data) {
        return zipToMap(keys.apply(data.keyArray()), values.apply(data.valueArray()));
      }
      return value instanceof Map<?, ?> map
          ? zipToMap(keys.apply(map.keySet()), values.apply(map.values()))
          : value;
    };
  }

  private static Map<Object, Object> zipToMap(Object keys, Object values) {
    Map<Object, Object> map = new LinkedHashMap<>();
    Iterator<?> value = ((List<?>) values).iterator();
    ((List<?>) keys).forEach(key -> map.put(key, value.next()));
    return map;
  }

  private static Converter createRecordConverter(List<LogicalType> types, Schema schema) {
    List<Schema.Field> fields = schema.getFields();
    Converter[] converters = new Converter[types.size()];
    RowData.FieldGetter[] getters = new RowData.FieldGetter[types.size()];
    for (int i = 0; i < converters.length; i++) {
      converters[i] = createConverter(types.get(i), fields.get(i).schema());
      // The getter of a NOT NULL type would read a null as zero.
      getters[i] = RowData.createFieldGetter(types.get(i).copy(true), i);
    }
    return value -> {
      GenericRecord record = new GenericData.Record(schema);
      if (value instanceof RowData data) {
        requireArity(data.getArity(), fields);
        for (int i = 0; i < converters.length; i++) {
          record.put(i, converters[i].applyNullable(getters[i].getFieldOrNull(data)));
        }
      } else if (value instanceof Row row) {
        Set<String> names = row.getFieldNames(false);
        if (names == null) {
          requireArity(row.getArity(), fields);
        } else {
          names.forEach(name -> requireField(name, schema));
        }
        for (int i = 0; i < converters.length; i++) {
          record.put(
              i,
              converters[i].applyNullable(
                  names == null ? row.getField(i) : row.getField(fields.get(i).name())));
        }
      } else {
        return value;
      }
      return record;
    };
  }

  private static void requireArity(int arity, List<Schema.Field> fields) {
    if (arity != fields.size()) {
      throw GivewayException.refused(
          "A row has %d fields, but the sink's rowType has the fields %s."
              .formatted(arity, fields.stream().map(Schema.Field::name).toList()));
    }
  }

  private static void requireField(String name, Schema schema) {
    if (schema.getField(name) == null) {
      throw GivewayException.refused(
          "A row has the field '" + name + "', which is not in the sink's rowType.");
    }
  }
}
