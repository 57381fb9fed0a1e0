package dev.giveway.records.internal.input;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.ColumnType.Kind;
import dev.giveway.records.internal.schema.RecordConverter;
import dev.giveway.records.internal.schema.Scalars;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import dev.giveway.records.internal.schema.TextValues;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Reads JSON Lines, or one JSON array, with an object for each row. */
public final class JsonSource implements RowSource {
  private static final int MAX_TEXT_LENGTH = 256 << 20;

  /** A double keeps any 15 digits, and a float any 6. */
  private static final int SAFE_DOUBLE_DIGITS = 15;

  private static final int SAFE_FLOAT_DIGITS = 6;

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(MAX_TEXT_LENGTH).build())
          .build();

  private final JsonParser json;
  private final ColumnType rowType;
  private final long sizeInBytes;
  private boolean started;
  private boolean inRow;
  private int line;

  JsonSource(InputStream in, long sizeInBytes, ColumnType rowType) throws IOException {
    this.json = JSON.createParser(in);
    this.sizeInBytes = sizeInBytes;
    this.rowType = rowType;
  }

  @Override
  public @Nullable GenericRecord readRow() throws IOException {
    try {
      inRow = false;
      JsonToken start = readRowStart();
      if (start == null) {
        return null;
      }
      inRow = true;
      line = json.currentTokenLocation().getLineNr();
      if (start != JsonToken.START_OBJECT) {
        throw new SchemaMismatchException(
            "JSON Lines has one object on each line, but this starts with "
                + SchemaMismatchException.quoteValue(json.getText()));
      }
      return readRecord(rowType);
    } catch (JsonProcessingException e) {
      if (!started) {
        throw new SchemaMismatchException(
            "it is not Parquet, Avro or JSON Lines; convert it to one of these, or end its name in .csv if it is CSV");
      }
      throw new SchemaMismatchException(describeSyntaxError(e));
    }
  }

  /** Describes a syntax error, without the parser's source location. */
  public static String describeSyntaxError(JsonProcessingException e) {
    return "it is not valid JSON: "
        + SchemaMismatchException.escapeControlCharacters(e.getOriginalMessage())
            .replaceAll(" \\([^()]*\\[Source: .*", "");
  }

  /** The next token, past the brackets of an array that the input starts with. */
  private @Nullable JsonToken readRowStart() throws IOException {
    JsonToken token = json.nextToken();
    boolean opens = !started && token == JsonToken.START_ARRAY;
    started = true;
    token = opens ? json.nextToken() : token;
    return token == JsonToken.END_ARRAY ? json.nextToken() : token;
  }

  private GenericRecord readRecord(ColumnType type) throws IOException {
    GenericRecord row = new GenericData.Record(type.schema());
    boolean[] given = new boolean[type.children().size()];
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      json.nextToken();
      Schema.Field field = type.findField(name);
      if (field == null) {
        if (!MetaColumns.isMetaColumn(name)) {
          throw type.createUnknownColumnException(name);
        }
        json.skipChildren();
        continue;
      }
      try {
        if (given[field.pos()]) {
          throw new SchemaMismatchException("it is given twice");
        }
        given[field.pos()] = true;
        row.put(field.pos(), readValue(type.children().get(field.pos())));
      } catch (SchemaMismatchException e) {
        throw e.withParentField(field.name());
      }
    }
    for (int i = 0; i < given.length; i++) {
      if (!given[i]) {
        row.put(i, RecordConverter.getMissingValue(type.getFields().get(i)));
      }
    }
    return row;
  }

  private @Nullable Object readValue(ColumnType type) throws IOException {
    return switch (json.currentToken()) {
      case VALUE_NULL -> RecordConverter.requireNullable(type);
      case VALUE_TRUE, VALUE_FALSE -> Scalars.encodeValue(json.getBooleanValue(), type);
      case VALUE_NUMBER_INT -> Scalars.encodeValue(json.getNumberValue(), type);
      case VALUE_NUMBER_FLOAT -> readFractionalNumber(type);
      case VALUE_STRING -> parseText(json.getText(), type);
      case START_ARRAY -> readList(type);
      default -> type.kind() == Kind.RECORD ? readRecord(type) : readMap(type);
    };
  }

  private Object readFractionalNumber(ColumnType type) throws IOException {
    if (json.isNaN()) {
      return Scalars.encodeValue(json.getDoubleValue(), type);
    }
    // Reading the digits directly is quicker than the exact check, and keeps the sign of -0.0.
    if (type.kind() == Kind.DOUBLE) {
      String digits = json.getText();
      double nearest = json.getDoubleValue();
      if (!isShort(digits, SAFE_DOUBLE_DIGITS) && !digits.equals(Double.toString(nearest))) {
        Scalars.encodeValue(parseDecimal(digits), type);
      }
      return nearest;
    } else if (type.kind() == Kind.FLOAT) {
      String digits = json.getText();
      float nearest = json.getFloatValue();
      if (!isShort(digits, SAFE_FLOAT_DIGITS) && !digits.equals(Float.toString(nearest))) {
        Scalars.encodeValue(parseDecimal(digits), type);
      }
      return nearest;
    }
    return Scalars.encodeValue(parseDecimal(json.getText()), type);
  }

  private static boolean isShort(String number, int digits) {
    return number.length() <= digits + 1 && number.indexOf('e') < 0 && number.indexOf('E') < 0;
  }

  private static BigDecimal parseDecimal(String number) {
    try {
      return new BigDecimal(number);
    } catch (NumberFormatException e) {
      throw new SchemaMismatchException(
          "the exponent of " + SchemaMismatchException.quoteValue(number) + " is out of range");
    }
  }

  private static Object parseText(String text, ColumnType type) {
    if (type.kind() == Kind.BYTES || type.kind() == Kind.FIXED) {
      try {
        return Scalars.encodeValue(Base64.getDecoder().decode(text), type);
      } catch (IllegalArgumentException e) {
        throw new SchemaMismatchException(
            "the text " + SchemaMismatchException.quoteValue(text) + " is not base64");
      }
    }
    return TextValues.parseQuoted(text, type);
  }

  private Object readList(ColumnType type) throws IOException {
    if (type.kind() != Kind.LIST) {
      throw new SchemaMismatchException("a list does not fit the type " + type);
    }
    List<@Nullable Object> list = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      list.add(readValue(type.getElementType()));
    }
    return list;
  }

  private Object readMap(ColumnType type) throws IOException {
    if (type.kind() != Kind.MAP) {
      throw new SchemaMismatchException("an object does not fit the type " + type);
    }
    Map<Object, @Nullable Object> map = new LinkedHashMap<>();
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      json.nextToken();
      Object key = Scalars.toUtf8(name);
      if (map.containsKey(key)) {
        throw new SchemaMismatchException(
            "the map key " + SchemaMismatchException.quoteValue(name) + " is given twice");
      }
      map.put(key, readValue(type.getElementType()));
    }
    return map;
  }

  @Override
  public String describePosition() {
    return "line " + (inRow ? line : json.currentLocation().getLineNr());
  }

  @Override
  public double getFractionRead() {
    return sizeInBytes == 0
        ? 0
        : Math.max(0, json.currentLocation().getByteOffset()) / (double) sizeInBytes;
  }

  @Override
  public void close() throws IOException {
    json.close();
  }
}
