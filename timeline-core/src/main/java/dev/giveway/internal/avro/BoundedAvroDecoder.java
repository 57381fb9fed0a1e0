package dev.giveway.internal.avro;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Decodes Avro values from bytes in memory. Avro's own reader allocates any declared length, so a
 * few corrupt bytes could cost gigabytes. This one checks each length against the remaining bytes.
 * A subclass chooses the Java type of each value.
 */
public abstract class BoundedAvroDecoder {
  private final int maxDepth;
  private BinaryDecoder in = DecoderFactory.get().binaryDecoder(new byte[0], null);
  private long valueLimit;
  private long valueCount;

  protected BoundedAvroDecoder(int maxDepth) {
    this.maxDepth = maxDepth;
  }

  protected abstract Object convertString(byte[] utf8);

  /** A value of the type bytes or fixed. */
  protected abstract Object convertBytes(Schema schema, byte[] bytes);

  protected abstract Object convertEnum(Schema schema, String name);

  protected abstract Object convertRecord(Schema schema, List<@Nullable Object> fields);

  /** Replaces the input with {@code content}. */
  protected final void setInput(byte[] content) {
    in = DecoderFactory.get().binaryDecoder(content, null);
  }

  protected final int getRemainingBytes() throws IOException {
    return in.inputStream().available();
  }

  private long readLong() throws IOException {
    return in.readLong();
  }

  private byte[] readBytes(long length) throws IOException {
    if (length < 0 || length > getRemainingBytes()) {
      throw new IOException(
          "a value declares more bytes (%s) than remain (%s)"
              .formatted(length, getRemainingBytes()));
    }
    byte[] bytes = new byte[(int) length];
    in.readFixed(bytes);
    return bytes;
  }

  /**
   * Decodes one datum of at most {@code maxValueCount} values. Nulls take no bytes, so nothing else
   * bounds them.
   */
  protected final @Nullable Object readDatum(Schema schema, long maxValueCount) throws IOException {
    valueLimit = maxValueCount;
    valueCount = 0;
    return readValue(schema, 0);
  }

  private @Nullable Object readValue(Schema schema, int depth) throws IOException {
    if (depth > maxDepth) {
      throw new IOException("its values are nested more than " + maxDepth + " deep");
    }
    return switch (schema.getType()) {
      case NULL -> null;
      case BOOLEAN -> in.readBoolean();
      case INT -> in.readInt();
      case LONG -> in.readLong();
      case FLOAT -> in.readFloat();
      case DOUBLE -> in.readDouble();
      case STRING -> convertString(readBytes(readLong()));
      case BYTES -> convertBytes(schema, readBytes(readLong()));
      case FIXED -> convertBytes(schema, readBytes(schema.getFixedSize()));
      case ENUM -> convertEnum(schema, readBranch(schema.getEnumSymbols()));
      case UNION -> readValue(readBranch(schema.getTypes()), depth + 1);
      case ARRAY -> readArray(schema.getElementType(), depth + 1);
      case MAP -> readMap(schema.getValueType(), depth + 1);
      case RECORD -> convertRecord(schema, readFields(schema, depth + 1));
    };
  }

  private List<@Nullable Object> readFields(Schema schema, int depth) throws IOException {
    List<@Nullable Object> fields = new ArrayList<>((int) consumeBudget(schema.getFields().size()));
    for (Schema.Field field : schema.getFields()) {
      fields.add(readValue(field.schema(), depth));
    }
    return fields;
  }

  private List<@Nullable Object> readArray(Schema element, int depth) throws IOException {
    List<@Nullable Object> items = new ArrayList<>();
    for (long count = readBlockCount(); count > 0; count = readBlockCount()) {
      for (long i = 0; i < count; i++) {
        items.add(readValue(element, depth));
      }
    }
    return items;
  }

  private Map<Object, @Nullable Object> readMap(Schema element, int depth) throws IOException {
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (long count = readBlockCount(); count > 0; count = readBlockCount()) {
      for (long i = 0; i < count; i++) {
        entries.put(convertString(readBytes(readLong())), readValue(element, depth));
      }
    }
    return entries;
  }

  /**
   * The item count of an array's or map's next block. A negative count is followed by a byte size.
   */
  private long readBlockCount() throws IOException {
    long count = readLong();
    if (count < 0) {
      readLong();
    }
    return consumeBudget(Math.abs(count));
  }

  private long consumeBudget(long values) throws IOException {
    if (values < 0 || values > valueLimit - valueCount) {
      throw new IOException("a record is corrupt, or over the limit of " + valueLimit + " values");
    }
    valueCount += values;
    return values;
  }

  private <T> T readBranch(List<T> options) throws IOException {
    int index = in.readInt();
    if (index < 0 || index >= options.size()) {
      throw new IOException(
          "union or enum index " + index + " is not in [0, " + options.size() + ")");
    }
    return options.get(index);
  }
}
