package dev.giveway.internal.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/**
 * Hudi's timeline encoding: an Avro container with one record. Giveway's schemas hold only the
 * fields that it writes, and a file is read under the schema that it carries.
 */
enum MetadataSchema {
  COMMIT("commit"),
  REPLACE_COMMIT("replace-commit"),
  REQUESTED_REPLACE("requested-replace"),
  ROLLBACK_PLAN("rollback-plan"),
  ROLLBACK("rollback"),
  CLEAN_PLAN("clean-plan"),
  CLEAN("clean");

  /** One-block files need no random marker, and a fixed one keeps the bytes repeatable. */
  private static final byte[] SYNC_MARKER = "giveway-timeline".getBytes(UTF_8);

  private static final Map<MetadataSchema, Encoder> FORMS = new ConcurrentHashMap<>();

  private final String resource;

  MetadataSchema(String name) {
    this.resource = name + ".avsc";
  }

  /** Encodes a record given as nested maps and lists. Fields left out take their defaults. */
  byte[] encode(Map<String, ?> record) {
    Encoder encoder = FORMS.computeIfAbsent(this, file -> new Encoder(file.parseSchema()));
    return encoder.encode(toAvro(encoder.schema, record));
  }

  /** A schema with its container's header, which is the same in every file. */
  private static final class Encoder {
    final Schema schema;
    final byte[] header;
    private final GenericDatumWriter<Object> writer;

    Encoder(Schema schema) {
      this.schema = schema;
      this.writer = new GenericDatumWriter<>(schema);
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try {
        new DataFileWriter<>(writer).create(schema, bytes, SYNC_MARKER).close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      this.header = bytes.toByteArray();
    }

    /**
     * After the header comes one block: a count of one, the record with its length, and the marker.
     */
    byte[] encode(Object record) {
      ByteArrayOutputStream body = new ByteArrayOutputStream(1024);
      try {
        writer.write(record, EncoderFactory.get().directBinaryEncoder(body, null));
        ByteArrayOutputStream file = new ByteArrayOutputStream(header.length + body.size() + 32);
        BinaryEncoder out = EncoderFactory.get().directBinaryEncoder(file, null);
        out.writeFixed(header);
        out.writeLong(1);
        out.writeBytes(body.toByteArray());
        out.writeFixed(SYNC_MARKER);
        return file.toByteArray();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private Schema parseSchema() {
    try (InputStream text = MetadataSchema.class.getResourceAsStream(resource)) {
      return new Schema.Parser().parse(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Object toAvro(Schema schema, Object value) {
    return switch (schema.getType()) {
      case UNION ->
          toAvro(schema.getTypes().get(schema.getTypes().get(0).isNullable() ? 1 : 0), value);
      case ARRAY ->
          ((Collection<?>) value)
              .stream().map(item -> toAvro(schema.getElementType(), item)).toList();
      case MAP -> {
        Map<Object, Object> map = new TreeMap<>();
        ((Map<?, ?>) value)
            .forEach((key, item) -> map.put(key, toAvro(schema.getValueType(), item)));
        yield map;
      }
      case RECORD -> {
        GenericRecord record = new GenericData.Record(schema);
        for (Schema.Field field : schema.getFields()) {
          Object item = ((Map<?, ?>) value).get(field.name());
          record.put(
              field.pos(),
              item == null
                  ? GenericData.get().getDefaultValue(field)
                  : toAvro(field.schema(), item));
        }
        yield record;
      }
      default -> value;
    };
  }
}
