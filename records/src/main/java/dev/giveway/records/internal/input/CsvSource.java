package dev.giveway.records.internal.input;

import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.ColumnType.Kind;
import dev.giveway.records.internal.schema.RecordConverter;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import dev.giveway.records.internal.schema.TextValues;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Reads a CSV file whose columns are named by its header line or by the caller. */
public final class CsvSource implements RowSource {
  /**
   * What the caller knows about CSV files.
   *
   * @param columns empty if each file has a header line
   * @param escape null to infer it from each file
   */
  public record Options(List<String> columns, @Nullable Character escape) {
    public static final Options DEFAULT = new Options(List.of(), null);
  }

  /** Opens the file's decompressed bytes anew. */
  interface StreamOpener {
    InputStream open() throws IOException;
  }

  /** How far a file parses with one escape character. */
  private record Scan(long firstInvalidLine, boolean sawBackslashEscape) {
    static final long VALID = Long.MAX_VALUE;
  }

  private final CsvParser parser;
  private final ColumnType type;
  private final List<String> givenColumns;

  /** The table's field for each of the file's, or null for one of Hudi's meta columns. */
  private final List<Schema.@Nullable Field> fields = new ArrayList<>();

  private final List<Schema.Field> absentFields;

  CsvSource(StreamOpener file, Options options, ColumnType type) throws IOException {
    char escape = options.escape == null ? inferEscape(file) : options.escape;
    this.type = type;
    this.givenColumns = options.columns;
    this.absentFields = new ArrayList<>(type.getFields());
    this.parser = new CsvParser(file.open(), escape);
  }

  private static char inferEscape(StreamOpener file) throws IOException {
    Scan quote = scanFile(file, '"');
    if (!quote.sawBackslashEscape) {
      return '"';
    }
    Scan backslash = scanFile(file, '\\');
    if (quote.firstInvalidLine == Scan.VALID && backslash.firstInvalidLine == Scan.VALID) {
      throw new SchemaMismatchException(
          "a backslash in a quoted field can be an escape or a literal. Pass --csv-escape '\\' for Spark's default,"
              + " or --csv-escape '\"' for RFC 4180 (in Java, Input.withCsvEscape)");
    }
    return backslash.firstInvalidLine > quote.firstInvalidLine ? '\\' : '"';
  }

  private static Scan scanFile(StreamOpener file, char escape) throws IOException {
    try (CsvParser parser = new CsvParser(file.open(), escape)) {
      try {
        while (parser.readRecord() != null) {}
        return new Scan(Scan.VALID, parser.sawBackslashEscape());
      } catch (SchemaMismatchException e) {
        return new Scan(parser.getRecordLine(), parser.sawBackslashEscape());
      }
    }
  }

  @Override
  public @Nullable GenericRecord readRow() throws IOException {
    List<@Nullable String> values = parser.readRecord();
    if (values != null && fields.isEmpty()) {
      List<String> first = values.stream().map(value -> Objects.toString(value, "")).toList();
      if (givenColumns.isEmpty()) {
        bindColumns(
            first,
            ". If the file has no header line, pass --csv-columns (in Java, Input.withCsvColumns)");
        values = parser.readRecord();
      } else {
        requireDataRecord(first);
        bindColumns(givenColumns, "");
      }
    }
    return values == null ? null : toRow(values);
  }

  private void requireDataRecord(List<String> first) {
    if (first.size() != givenColumns.size()) {
      throw new SchemaMismatchException(
          "it has %d fields, but the CSV columns are %s".formatted(first.size(), givenColumns));
    } else if (first.stream().allMatch(name -> type.findField(name) != null)) {
      throw new SchemaMismatchException(
          "it is a header line, so the CSV columns must not be given");
    }
  }

  private void bindColumns(List<String> names, String remedy) {
    for (String name : names) {
      Schema.Field field = type.findField(name);
      if (field == null && !MetaColumns.isMetaColumn(name)) {
        throw new SchemaMismatchException(
            type.createUnknownColumnException(name).getMessage() + remedy);
      } else if (field != null && !absentFields.remove(field)) {
        throw new SchemaMismatchException("it is given twice").withParentField(name);
      }
      fields.add(field);
    }
  }

  private GenericRecord toRow(List<@Nullable String> values) {
    GenericRecord row = new GenericData.Record(type.schema());
    absentFields.forEach(field -> row.put(field.pos(), RecordConverter.getMissingValue(field)));
    for (int i = 0; i < values.size(); i++) {
      Schema.Field field = fields.get(i);
      if (field != null) {
        try {
          row.put(field.pos(), parseField(values.get(i), type.children().get(field.pos())));
        } catch (SchemaMismatchException e) {
          throw e.withParentField(field.name());
        }
      }
    }
    return row;
  }

  /** Writers that quote every field write a null as {@code ""}. */
  private static @Nullable Object parseField(@Nullable String text, ColumnType type) {
    return text == null || (text.isEmpty() && type.kind() != Kind.STRING)
        ? RecordConverter.requireNullable(type)
        : TextValues.parse(text, type);
  }

  @Override
  public String describePosition() {
    return "line " + parser.getRecordLine();
  }

  @Override
  public double getFractionRead() {
    return 0;
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}
