package dev.giveway.records;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.giveway.GivewayException;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.Scalars;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows as JSON Lines in UTF-8, in the form that {@link Input#files} reads back unchanged:
 * ISO dates and times, exact decimals, base64 bytes.
 */
public final class JsonRows implements AutoCloseable {
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .rootValueSeparator("")
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
          .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
          .build();

  private final JsonGenerator json;
  private @Nullable ColumnType rowType;

  private JsonRows(JsonGenerator json) {
    this.json = json;
  }

  /**
   * Starts writing to a stream. Every method reports its failures as {@link UncheckedIOException}.
   */
  public static JsonRows to(OutputStream out) {
    try {
      return new JsonRows(JSON.createGenerator(out));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes one row on one line. */
  public void write(GenericRecord row) {
    try {
      if (rowType == null || !rowType.schema().equals(row.getSchema())) {
        rowType = ColumnType.of(row.getSchema());
      }
      writeValue(row, rowType);
      json.writeRaw('\n');
    } catch (SchemaMismatchException e) {
      throw new GivewayException(
          GivewayException.Code.FAILED, "A row cannot be written as JSON: " + e.getMessage() + ".");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writeValue(@Nullable Object value, ColumnType type) throws IOException {
    if (value == null) {
      json.writeNull();
      return;
    }
    switch (type.kind()) {
      case RECORD -> {
        json.writeStartObject();
        for (Schema.Field field : type.getFields()) {
          json.writeFieldName(field.name());
          writeValue(((GenericRecord) value).get(field.pos()), type.children().get(field.pos()));
        }
        json.writeEndObject();
      }
      case LIST -> {
        json.writeStartArray();
        for (Object item : (Collection<?>) value) {
          writeValue(item, type.getElementType());
        }
        json.writeEndArray();
      }
      case MAP -> {
        json.writeStartObject();
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
          json.writeFieldName(entry.getKey().toString());
          writeValue(entry.getValue(), type.getElementType());
        }
        json.writeEndObject();
      }
      case BOOLEAN -> json.writeBoolean((Boolean) value);
      case INT, LONG -> json.writeNumber(((Number) value).longValue());
      case FLOAT -> json.writeNumber(((Number) value).floatValue());
      case DOUBLE -> json.writeNumber(((Number) value).doubleValue());
      case DECIMAL ->
          json.writeNumber(((BigDecimal) Scalars.decodeValue(value, type)).toPlainString());
      case BYTES, FIXED -> json.writeBinary(Scalars.toBytes(value));
      case TIME ->
          json.writeString(
              DateTimeFormatter.ISO_LOCAL_TIME.format(
                  (LocalTime) Scalars.decodeValue(value, type)));
      case LOCAL_TIMESTAMP ->
          json.writeString(
              DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                  (LocalDateTime) Scalars.decodeValue(value, type)));
      default -> json.writeString(Scalars.decodeValue(value, type).toString());
    }
  }

  /** Flushes the stream and leaves it open. */
  @Override
  public void close() {
    try {
      json.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
