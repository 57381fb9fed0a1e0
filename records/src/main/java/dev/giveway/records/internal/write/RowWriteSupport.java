package dev.giveway.records.internal.write;

import static java.util.Objects.requireNonNull;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.schema.ParquetSchemas;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.Scalars;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.avro.AvroSchemaConverter;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Lays rows out as a Hudi base file: meta columns first, three-level lists, and the Avro schema and
 * key entries in the footer. It is given the value of each column by position.
 */
final class RowWriteSupport extends WriteSupport<@Nullable Object[]> {
  private final ColumnType type;
  private final Supplier<Map<String, String>> footer;
  private final Runnable beforeFooterWithNan;
  private @Nullable RecordConsumer consumer;
  private boolean wroteNan;

  RowWriteSupport(
      ColumnType type, Supplier<Map<String, String>> footer, Runnable beforeFooterWithNan) {
    this.beforeFooterWithNan = beforeFooterWithNan;
    this.type = type;
    this.footer = footer;
  }

  @Override
  public WriteContext init(ParquetConfiguration configuration) {
    // Two-level lists cannot hold nulls.
    configuration.setBoolean("parquet.avro.write-old-list-structure", false);
    return new WriteContext(
        ParquetSchemas.toWritable(new AvroSchemaConverter(configuration).convert(type.schema())),
        Map.of("parquet.avro.schema", type.schema().toString()));
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract, though deprecated.
  public WriteContext init(Configuration configuration) {
    return init(ParquetFiles.createConfiguration());
  }

  @Override
  public void prepareForWrite(RecordConsumer consumer) {
    this.consumer = consumer;
  }

  @Override
  public FinalizedWriteContext finalizeWrite() {
    if (wroteNan) {
      beforeFooterWithNan.run();
    }
    return new FinalizedWriteContext(footer.get());
  }

  @Override
  public void write(@Nullable Object[] row) {
    RecordConsumer out = requireNonNull(consumer);
    List<Schema.Field> fields = type.getFields();
    out.startMessage();
    for (int i = 0; i < row.length; i++) {
      writeField(out, fields.get(i).name(), i, row[i], type.children().get(i));
    }
    out.endMessage();
  }

  private void writeField(
      RecordConsumer out, String name, int index, @Nullable Object value, ColumnType type) {
    if (value != null) {
      out.startField(name, index);
      writeValue(out, value, type);
      out.endField(name, index);
    } else if (!type.nullable()) {
      throw new SchemaMismatchException("it is required, but null").withParentField(name);
    }
  }

  private void writeValue(RecordConsumer out, Object value, ColumnType type) {
    switch (type.schema().getType()) {
      case BOOLEAN -> out.addBoolean((Boolean) value);
      case INT -> out.addInteger((Integer) value);
      case LONG -> out.addLong((Long) value);
      case FLOAT -> {
        wroteNan |= ((Float) value).isNaN();
        out.addFloat((Float) value);
      }
      case DOUBLE -> {
        wroteNan |= ((Double) value).isNaN();
        out.addDouble((Double) value);
      }
      case STRING, ENUM -> out.addBinary(toBinary(value));
      case BYTES, FIXED -> out.addBinary(Binary.fromConstantByteArray(Scalars.toBytes(value)));
      case RECORD -> {
        out.startGroup();
        for (Schema.Field field : type.getFields()) {
          int i = field.pos();
          writeField(out, field.name(), i, ((GenericRecord) value).get(i), type.children().get(i));
        }
        out.endGroup();
      }
      case ARRAY ->
          writeRepeated(
              out,
              "list",
              (Collection<?>) value,
              item -> writeField(out, "element", 0, item, type.getElementType()));
      default ->
          writeRepeated(
              out,
              "key_value",
              ((Map<?, ?>) value).entrySet(),
              entry -> {
                out.startField("key", 0);
                out.addBinary(toBinary(entry.getKey()));
                out.endField("key", 0);
                writeField(out, "value", 1, entry.getValue(), type.getElementType());
              });
    }
  }

  private static <T extends @Nullable Object> void writeRepeated(
      RecordConsumer out, String name, Collection<T> items, Consumer<T> write) {
    out.startGroup();
    if (!items.isEmpty()) {
      out.startField(name, 0);
      for (T item : items) {
        out.startGroup();
        write.accept(item);
        out.endGroup();
      }
      out.endField(name, 0);
    }
    out.endGroup();
  }

  private static Binary toBinary(Object value) {
    Utf8 utf8 = Scalars.toUtf8(value);
    return Binary.fromConstantByteArray(utf8.getBytes(), 0, utf8.getByteLength());
  }
}
