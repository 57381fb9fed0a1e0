package dev.giveway.records;

import static java.util.Objects.requireNonNull;

import dev.giveway.GivewayException;
import dev.giveway.records.internal.input.CsvSource;
import dev.giveway.records.internal.input.InputFiles;
import dev.giveway.records.internal.input.InputPart;
import dev.giveway.records.internal.input.TypedSource;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.avro.generic.GenericRecord;

/** The rows of one commit. Nothing is read until a {@link TableWriter} is given it. */
public final class Input {
  private final Function<CsvSource.Options, List<InputPart>> parts;
  private final CsvSource.Options csv;

  private Input(Function<CsvSource.Options, List<InputPart>> parts, CsvSource.Options csv) {
    this.parts = parts;
    this.csv = csv;
  }

  private Input(Supplier<List<InputPart>> parts) {
    this(csv -> parts.get(), CsvSource.Options.DEFAULT);
  }

  /**
   * Local Parquet, Avro, JSON Lines and CSV files, or directories of them as Spark exports them.
   * Directories named {@code column=value} above a file give its rows those values. Later rows are
   * newer.
   */
  public static Input files(List<Path> files) {
    List<Path> copy = List.copyOf(files);
    return new Input(csv -> InputFiles.openAll(copy, csv), CsvSource.Options.DEFAULT);
  }

  /** See {@link #files(List)}. */
  public static Input files(Path... files) {
    return files(List.of(files));
  }

  /**
   * Rows that are iterated once and not kept. The first row's schema can add nullable columns to
   * the table. Logical types may be given as Avro stores them, or as {@code java.time} values and
   * {@code BigDecimal}s.
   */
  public static Input of(Iterable<? extends GenericRecord> rows) {
    return new Input(() -> {
      Iterator<? extends GenericRecord> rest = rows.iterator();
      if (!rest.hasNext()) {
        return List.of();
      }
      GenericRecord first = rest.next();
      return List.of(
          new InputPart(
              "The input",
              first.getSchema(),
              type -> {
                Iterator<GenericRecord> head = List.of(first).iterator();
                double count =
                    rows instanceof Collection<?> all ? all.size() : Double.POSITIVE_INFINITY;
                return new TypedSource(
                    ColumnType.of(first.getSchema()),
                    type,
                    () ->
                        head.hasNext()
                            ? head.next()
                            : rest.hasNext() ? requireNonNull(rest.next()) : null,
                    read -> read / count,
                    () -> {});
              }));
    });
  }

  /** Names the fields of CSV files that have no header line. An empty list means they have one. */
  public Input withCsvColumns(List<String> columns) {
    return new Input(parts, new CsvSource.Options(List.copyOf(columns), csv.escape()));
  }

  /**
   * Sets the character that escapes a quote in CSV files, which is otherwise inferred: a backslash
   * as in Spark, or a quote as in RFC 4180.
   */
  public Input withCsvEscape(char escape) {
    if (escape != '\\' && escape != '"') {
      throw GivewayException.refused(
          "The CSV escape must be \\ or \", got "
              + SchemaMismatchException.quoteValue(escape)
              + ".");
    }
    return new Input(parts, new CsvSource.Options(csv.columns(), escape));
  }

  List<InputPart> openParts() {
    return parts.apply(csv);
  }
}
