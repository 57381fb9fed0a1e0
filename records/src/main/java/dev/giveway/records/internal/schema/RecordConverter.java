package dev.giveway.records.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.records.internal.schema.ColumnType.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** Rewrites rows of one schema as rows of another, matching columns by name. */
public final class RecordConverter {
  /** Marks a nullable field that must be present in the input. */
  public static final String REQUIRED_IN_INPUT = "giveway.mustBeGiven";

  private interface ValueConverter {
    @Nullable Object apply(@Nullable Object value);
  }

  private final boolean stored;
  private final ValueConverter root;

  private RecordConverter(ColumnType from, ColumnType to, boolean stored) {
    this.stored = stored;
    this.root = createRecordConverter(from, to);
  }

  /**
   * For a user's rows: checks every value, and throws {@link SchemaMismatchException} rather than
   * change one.
   */
  public static RecordConverter forInput(ColumnType from, ColumnType to) {
    return new RecordConverter(from, to, false);
  }

  /**
   * For a table's own files: follows Hudi's type promotions, and skips columns that were dropped.
   */
  public static RecordConverter forStored(ColumnType from, ColumnType to) {
    return new RecordConverter(from, to, true);
  }

  public GenericRecord convertRow(GenericRecord row) {
    return (GenericRecord) requireNonNull(root.apply(row));
  }

  /** The value of a field that a row does not mention: null, or the default of a required field. */
  public static @Nullable Object getMissingValue(Schema.Field field) {
    if (field.getProp(REQUIRED_IN_INPUT) != null) {
      throw new SchemaMismatchException(
              "it is required, but missing: a key or partition column must be in the rows or in the file's path")
          .withParentField(field.name());
    } else if (field.schema().isNullable()) {
      return null;
    } else if (field.hasDefaultValue()) {
      return GenericData.get().getDefaultValue(field);
    }
    throw new SchemaMismatchException("it is required, but missing").withParentField(field.name());
  }

  public static @Nullable Object requireNullable(ColumnType type) {
    if (!type.nullable()) {
      throw new SchemaMismatchException("it is required, but null");
    }
    return null;
  }

  private ValueConverter createConverter(ColumnType from, ColumnType to) {
    ValueConverter present;
    if (from.kind() != to.kind() || !to.isNested()) {
      present = createScalarConverter(from, to);
    } else {
      present =
          switch (to.kind()) {
            case RECORD -> createRecordConverter(from, to);
            case LIST ->
                createListConverter(
                    createConverter(from.getElementType(), to.getElementType()), to);
            default ->
                createMapConverter(createConverter(from.getElementType(), to.getElementType()), to);
          };
    }
    // Old files may hold nulls in a column that is now required; writing such a row is what fails.
    return value -> value != null ? present.apply(value) : stored ? null : requireNullable(to);
  }

  private ValueConverter createRecordConverter(ColumnType from, ColumnType to) {
    List<Schema.Field> fields = to.getFields();
    int[] sources = new int[fields.size()];
    ValueConverter[] converters = new ValueConverter[fields.size()];
    for (Schema.Field source : from.getFields()) {
      Schema.Field target = to.findField(source.name());
      if (target == null) {
        if (stored || MetaColumns.isMetaColumn(source.name())) {
          continue;
        }
        throw to.createUnknownColumnException(source.name());
      }
      if (converters[target.pos()] != null) {
        throw new SchemaMismatchException("it is given twice").withParentField(target.name());
      }
      sources[target.pos()] = source.pos();
      try {
        converters[target.pos()] =
            createConverter(from.children().get(source.pos()), to.children().get(target.pos()));
      } catch (SchemaMismatchException e) {
        throw e.withParentField(target.name());
      }
    }
    return value -> {
      if (!(value instanceof GenericRecord input)) {
        throw Scalars.createMismatchException(requireNonNull(value), to);
      }
      if (!input.getSchema().equals(from.schema())) {
        // Positions mean nothing in a record that was built with another schema.
        return createRecordConverter(ColumnType.of(input.getSchema()), to).apply(input);
      }
      GenericRecord row = new GenericData.Record(to.schema());
      for (int i = 0; i < converters.length; i++) {
        if (converters[i] == null) {
          row.put(i, getMissingValue(fields.get(i)));
          continue;
        }
        try {
          row.put(i, converters[i].apply(input.get(sources[i])));
        } catch (SchemaMismatchException e) {
          throw e.withParentField(fields.get(i).name());
        }
      }
      return row;
    };
  }

  private static ValueConverter createListConverter(ValueConverter element, ColumnType to) {
    return value -> {
      if (!(value instanceof Collection<?> input)) {
        throw Scalars.createMismatchException(requireNonNull(value), to);
      }
      List<@Nullable Object> list = new ArrayList<>(input.size());
      input.forEach(item -> list.add(element.apply(item)));
      return list;
    };
  }

  private static ValueConverter createMapConverter(ValueConverter element, ColumnType to) {
    return value -> {
      if (!(value instanceof Map<?, ?> input)) {
        throw Scalars.createMismatchException(requireNonNull(value), to);
      }
      Map<Object, @Nullable Object> map = new LinkedHashMap<>();
      input.forEach((key, item) -> {
        if (key == null) {
          throw new SchemaMismatchException("a map key is null");
        }
        map.put(Scalars.toUtf8(key), element.apply(item));
      });
      return map;
    };
  }

  private ValueConverter createScalarConverter(ColumnType from, ColumnType to) {
    if (stored && (from.schema().equals(to.schema()) || isMislabelled(from, to))) {
      return value -> value;
    }
    return value -> {
      Object logicalValue = Scalars.decodeValue(requireNonNull(value), from);
      return Scalars.encodeValue(stored ? promoteValue(logicalValue, to) : logicalValue, to);
    };
  }

  /**
   * Hudi before 1.1 labelled milliseconds as microseconds and left local timestamps unlabelled. Its
   * readers now trust the table's schema over such a file's.
   */
  private static boolean isMislabelled(ColumnType file, ColumnType table) {
    return (file.kind() == Kind.LONG && table.kind() == Kind.LOCAL_TIMESTAMP)
        || (file.kind() == Kind.TIMESTAMP
            && table.kind() == Kind.TIMESTAMP
            && file.unitsPerSecond() > table.unitsPerSecond());
  }

  private static Object promoteValue(Object value, ColumnType to) {
    boolean integral = value instanceof Integer || value instanceof Long;
    return switch (to.kind()) {
      case FLOAT -> integral ? ((Number) value).floatValue() : value;
      case DOUBLE -> integral ? ((Number) value).doubleValue() : value;
      case STRING ->
          value instanceof Number
              ? value.toString()
              : Scalars.isBinary(value) ? new Utf8(Scalars.toBytes(value)) : value;
      case BYTES -> value instanceof CharSequence ? value.toString().getBytes(UTF_8) : value;
      default -> value;
    };
  }
}
