package dev.giveway.internal.avro;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.internal.BoundedCache;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.jspecify.annotations.Nullable;

/** Reads the one record of a timeline file as maps, lists and plain values. */
public final class SingleRecordDecoder extends BoundedAvroDecoder {
  private static final int MAX_DEPTH = 64;

  /** Hudi's files hold at most about one value a byte. */
  private static final int MAX_VALUES_PER_BYTE = 4;

  /** Parsing a schema costs far more than a record, and a table's files share a few. */
  private static final BoundedCache<String, Schema> SCHEMAS = new BoundedCache<>(64);

  private SingleRecordDecoder() {
    super(MAX_DEPTH);
  }

  public static @Nullable Object decode(byte[] content) {
    try {
      return new SingleRecordDecoder().readSingleRecord(content);
    } catch (IOException e) {
      throw new UncheckedIOException(Objects.toString(e.getMessage(), "it is truncated"), e);
    }
  }

  private @Nullable Object readSingleRecord(byte[] content) throws IOException {
    AvroContainerReader container =
        new AvroContainerReader(new ByteArrayInputStream(content), content.length);
    if (!container.getCodec().equals(DataFileConstants.NULL_CODEC)) {
      throw new IOException(
          "it is compressed with " + container.getCodec() + ", which timeline files never are");
    }
    AvroContainerReader.Block block = container.readBlock(Integer.MAX_VALUE);
    if (block == null || block.rowCount() != 1 || container.readBlock(Integer.MAX_VALUE) != null) {
      throw new IOException("it does not hold exactly one record");
    }
    setInput(block.bytes());
    Schema schema =
        SCHEMAS.getOrLoad(container.getSchemaJson(), json -> new Schema.Parser().parse(json));
    Object record = readDatum(schema, (long) MAX_VALUES_PER_BYTE * content.length);
    if (getRemainingBytes() > 0) {
      throw new IOException(getRemainingBytes() + " bytes follow its record");
    }
    return record;
  }

  @Override
  protected Object convertString(byte[] utf8) {
    return new String(utf8, UTF_8);
  }

  @Override
  protected Object convertBytes(Schema schema, byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  @Override
  protected Object convertEnum(Schema schema, String name) {
    return name;
  }

  @Override
  protected Object convertRecord(Schema schema, List<@Nullable Object> fields) {
    Map<String, @Nullable Object> named = new LinkedHashMap<>(2 * fields.size());
    for (Schema.Field field : schema.getFields()) {
      named.put(field.name(), fields.get(field.pos()));
    }
    return named;
  }
}
