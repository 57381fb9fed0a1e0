package dev.giveway.records.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Splits UTF-8 CSV into records. Inside quotes, RFC 4180 escapes a quote with a quote, and Spark by
 * default escapes a quote or a backslash with a backslash. Parsing is strict, since that is what
 * tells the two apart.
 */
final class CsvParser implements Closeable {
  private static final int MAX_RECORD_LENGTH = 64 << 20;
  private static final int END = -1;

  private final Reader reader;
  private final char escape;
  private final char[] buffer = new char[1 << 14];
  private final StringBuilder field = new StringBuilder();
  private int index;
  private int limit;
  private int recordLength;
  private int fieldCount;
  private long line = 1;
  private long recordLine = 1;
  private boolean sawBackslashEscape;

  CsvParser(InputStream in, char escape) {
    this.reader = new InputStreamReader(in, UTF_8.newDecoder());
    this.escape = escape;
  }

  /**
   * The next record, or null at the end. An empty field without quotes is null. Blank lines are
   * skipped.
   *
   * @throws SchemaMismatchException if the record is malformed, or has another number of fields
   *     than the first
   */
  @Nullable List<@Nullable String> readRecord() throws IOException {
    while (peek() == '\n' || peek() == '\r' || (fieldCount == 0 && peek() == '\uFEFF')) {
      read();
    }
    if (peek() == END) {
      return null;
    }
    recordLine = line;
    recordLength = 0;
    List<@Nullable String> fields = new ArrayList<>(fieldCount);
    do {
      field.setLength(0);
      fields.add(peek() == '"' ? readQuotedField() : readPlainField());
    } while (read() == ',');
    if (fieldCount > 0 && fields.size() != fieldCount) {
      throw new SchemaMismatchException(
          "it has %d fields, but the first record has %d".formatted(fields.size(), fieldCount));
    }
    fieldCount = fields.size();
    return fields;
  }

  private @Nullable String readPlainField() throws IOException {
    while (!isAtFieldEnd()) {
      if (peek() == '"') {
        throw new SchemaMismatchException(
            "a field that contains a quote must be enclosed in quotes");
      }
      field.append((char) read());
    }
    return field.isEmpty() ? null : field.toString();
  }

  private String readQuotedField() throws IOException {
    read();
    for (int c = read(); c != '"' || (escape == '"' && peek() == '"'); c = read()) {
      if (c == END) {
        throw new SchemaMismatchException("a quoted field is not closed");
      }
      boolean backslashEscape = c == '\\' && (peek() == '\\' || peek() == '"');
      sawBackslashEscape |= backslashEscape;
      if (c == '\\' && escape == '\\' && !backslashEscape) {
        throw new SchemaMismatchException(
            "a backslash in a quoted field must precede a quote or a backslash");
      }
      field.append((char) (c == escape ? read() : c));
    }
    if (!isAtFieldEnd()) {
      throw new SchemaMismatchException(
          "a closing quote must be followed by a comma or the end of the line");
    }
    return field.toString();
  }

  private boolean isAtFieldEnd() throws IOException {
    int c = peek();
    return c == ',' || c == '\n' || c == '\r' || c == END;
  }

  private int peek() throws IOException {
    if (index == limit) {
      index = 0;
      try {
        limit = Math.max(0, reader.read(buffer));
      } catch (CharacterCodingException e) {
        throw new IOException("it is not UTF-8 text", e);
      }
    }
    return index < limit ? buffer[index] : END;
  }

  private int read() throws IOException {
    int c = peek();
    if (++recordLength > MAX_RECORD_LENGTH) {
      throw new SchemaMismatchException(
          "a record is longer than " + MAX_RECORD_LENGTH + " characters");
    }
    index += c == END ? 0 : 1;
    line += c == '\n' ? 1 : 0;
    return c;
  }

  /** The line on which the latest record starts. */
  long getRecordLine() {
    return recordLine;
  }

  /** Whether a quoted field so far had a backslash whose meaning depends on the escape. */
  boolean sawBackslashEscape() {
    return sawBackslashEscape;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
