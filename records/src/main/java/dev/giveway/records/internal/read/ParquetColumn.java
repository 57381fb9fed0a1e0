package dev.giveway.records.internal.read;

import static java.util.Objects.requireNonNull;

import dev.giveway.records.internal.schema.AvroSchemas;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet column, nested or not, as Avro. It depends on the file's own Parquet schema alone, so
 * files from any writer can be mixed.
 *
 * @param schema the type of a value that is present
 * @param converter makes a converter that passes each value to a sink
 */
record ParquetColumn(Schema schema, Function<Consumer<Object>, Converter> converter) {
  /** Describes a whole row. */
  static ParquetColumn ofRow(GroupType message) {
    return ofRecord(message, "hoodie.record", 0);
  }

  private static ParquetColumn of(Type type, String fullName, int depth) {
    if (depth > ColumnType.MAX_DEPTH) {
      throw ColumnType.createDepthException();
    }
    if (type.isPrimitive()) {
      return ParquetScalars.of(type.asPrimitiveType(), fullName);
    }
    GroupType group = type.asGroupType();
    LogicalTypeAnnotation annotation = group.getLogicalTypeAnnotation();
    boolean wrapsRepeated =
        group.getFieldCount() == 1 && group.getType(0).isRepetition(Repetition.REPEATED);
    if (wrapsRepeated && annotation instanceof ListLogicalTypeAnnotation) {
      return ofList(group, fullName, depth + 1);
    } else if (wrapsRepeated
        && (annotation instanceof MapLogicalTypeAnnotation
            || annotation instanceof MapKeyValueTypeAnnotation)) {
      return ofMap(group.getType(0).asGroupType(), fullName, depth + 1);
    }
    return ofRecord(group, fullName, depth + 1);
  }

  private static ParquetColumn ofRecord(GroupType group, String fullName, int depth) {
    List<ParquetColumn> columns = new ArrayList<>();
    List<Schema.Field> fields = new ArrayList<>();
    for (Type type : group.getFields()) {
      String name = type.getName();
      AvroSchemas.requireValidName(name);
      try {
        ParquetColumn column = of(type, fullName + "." + name, depth);
        columns.add(column);
        fields.add(
            switch (type.getRepetition()) {
              case REQUIRED -> new Schema.Field(name, column.schema);
              case OPTIONAL -> AvroSchemas.createNullableField(name, column.schema);
              case REPEATED -> new Schema.Field(name, Schema.createArray(column.schema));
            });
      } catch (SchemaMismatchException e) {
        throw e.withParentField(name);
      }
    }
    Schema schema = AvroSchemas.createRecord(fullName, fields);
    return new ParquetColumn(
        schema,
        sink ->
            new FieldsConverter(
                group,
                columns,
                values -> {
                  GenericRecord row = new GenericData.Record(schema);
                  for (int i = 0; i < values.length; i++) {
                    row.put(i, values[i]);
                  }
                  sink.accept(row);
                }));
  }

  private static ParquetColumn ofList(GroupType list, String fullName, int depth) {
    Type repeated = list.getType(0);
    // The Parquet format's rules for telling the older two-level lists from three-level ones.
    boolean twoLevel =
        repeated.isPrimitive()
            || repeated.asGroupType().getFieldCount() != 1
            || repeated.asGroupType().getType(0).isRepetition(Repetition.REPEATED)
            || repeated.getName().equals("array")
            || repeated.getName().equals(list.getName() + "_tuple");
    Type elementType = twoLevel ? repeated : repeated.asGroupType().getType(0);
    ParquetColumn element = of(elementType, fullName, depth);
    Schema schema = Schema.createArray(element.getFieldSchema(elementType));
    if (twoLevel) {
      return new ParquetColumn(
          schema,
          sink ->
              new CollectionConverter<List<Object>>(
                  ArrayList::new,
                  sink,
                  items -> element.converter.apply(item -> items.get().add(item))));
    }
    return new ParquetColumn(
        schema,
        sink ->
            new CollectionConverter<List<@Nullable Object>>(
                ArrayList::new,
                sink,
                items ->
                    new FieldsConverter(
                        repeated.asGroupType(), List.of(element), one -> items.get().add(one[0]))));
  }

  private static ParquetColumn ofMap(GroupType entry, String fullName, int depth) {
    ParquetColumn key = of(entry.getType(0), fullName, depth);
    if (entry.getFieldCount() != 2 || key.schema.getType() != Schema.Type.STRING) {
      throw new SchemaMismatchException("Hudi allows only maps from text to a value");
    }
    ParquetColumn value = of(entry.getType(1), fullName, depth);
    return new ParquetColumn(
        Schema.createMap(value.getFieldSchema(entry.getType(1))),
        sink ->
            new CollectionConverter<Map<@Nullable Object, @Nullable Object>>(
                LinkedHashMap::new,
                sink,
                entries ->
                    new FieldsConverter(
                        entry, List.of(key, value), pair -> entries.get().put(pair[0], pair[1]))));
  }

  private Schema getFieldSchema(Type type) {
    return type.isRepetition(Repetition.OPTIONAL) ? AvroSchemas.toNullable(schema) : schema;
  }

  /** Gathers one value for each field of a group. A repeated field's value is a list. */
  private static final class FieldsConverter extends GroupConverter {
    private final Converter[] converters;
    private final @Nullable Object[] values;
    private final List<Runnable> listStarters = new ArrayList<>();
    private final Consumer<@Nullable Object[]> sink;

    FieldsConverter(
        GroupType group, List<ParquetColumn> columns, Consumer<@Nullable Object[]> sink) {
      this.sink = sink;
      converters = new Converter[columns.size()];
      values = new Object[columns.size()];
      for (int i = 0; i < converters.length; i++) {
        converters[i] = columns.get(i).converter.apply(createSink(i, group.getType(i)));
      }
    }

    private Consumer<Object> createSink(int field, Type type) {
      if (!type.isRepetition(Repetition.REPEATED)) {
        return value -> values[field] = value;
      }
      AtomicReference<List<Object>> list = new AtomicReference<>();
      listStarters.add(() -> {
        list.set(new ArrayList<>());
        values[field] = list.get();
      });
      return value -> requireNonNull(list.get()).add(value);
    }

    @Override
    public Converter getConverter(int field) {
      return converters[field];
    }

    @Override
    public void start() {
      Arrays.fill(values, null);
      listStarters.forEach(Runnable::run);
    }

    @Override
    public void end() {
      sink.accept(values);
    }
  }

  /** Gathers the entries of a list or map into a new collection each time. */
  private static final class CollectionConverter<C> extends GroupConverter {
    private final Supplier<C> empty;
    private final Consumer<Object> sink;
    private final Converter entry;
    private C current;

    CollectionConverter(
        Supplier<C> empty, Consumer<Object> sink, Function<Supplier<C>, Converter> entry) {
      this.empty = empty;
      this.sink = sink;
      this.current = empty.get();
      this.entry = entry.apply(() -> current);
    }

    @Override
    public Converter getConverter(int field) {
      return entry;
    }

    @Override
    public void start() {
      current = empty.get();
    }

    @Override
    public void end() {
      sink.accept(current);
    }
  }
}
