package dev.giveway.internal.commands;

import dev.giveway.records.Input;
import dev.giveway.records.Schemas;
import dev.giveway.records.TableWriter;
import dev.giveway.records.WriteResult;
import dev.giveway.table.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "ingest",
    sortOptions = false,
    description = {
      "Commit rows from Parquet, Avro, JSON Lines or CSV files.",
      "All files make one commit. Conflicting clustering plans are cancelled."
    })
final class IngestCommand extends WriteCommand {
  enum Op {
    UPSERT,
    INSERT,
    DELETE,
    OVERWRITE
  }

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "FILE",
      description =
          "Local files, or directories as Spark exports them, with values from column=value in the paths. - is JSON Lines on standard input.")
  private List<Path> files;

  @Option(
      names = "--op",
      paramLabel = "OP",
      description =
          "upsert (the default with a key), insert (the default without), delete, or overwrite, which replaces the partitions that the rows fall in.")
  private @Nullable Op op;

  @Option(
      names = "--schema",
      paramLabel = "FILE.avsc",
      description = "The table's first schema, or one that adds nullable columns.")
  private @Nullable Path schema;

  @Option(
      names = "--max-file-rows",
      paramLabel = "N",
      description = "The maximum number of rows in each new file.")
  private @Nullable Long maxFileRows;

  @Option(
      names = "--csv-columns",
      paramLabel = "a,b",
      description = "The fields of CSV files that have no header line, in order.")
  private ColumnList csvColumns = ColumnList.NONE;

  @Option(
      names = "--csv-escape",
      paramLabel = "CHAR",
      description =
          "What escapes a quote in CSV: \\ as in Spark, or \". Default: inferred from each file.")
  private @Nullable Character csvEscape;

  @Override
  WriteResult write(Table table, TableWriter writer) {
    if (schema != null) {
      writer = writer.schema(Schemas.parse(schema));
    }
    if (maxFileRows != null) {
      writer = writer.maxFileRows(maxFileRows);
    }
    Input input =
        Input.files(
                files.stream()
                    .map(file -> file.toString().equals("-") ? Path.of("/dev/stdin") : file)
                    .toList())
            .withCsvColumns(csvColumns.names());
    if (csvEscape != null) {
      input = input.withCsvEscape(csvEscape);
    }
    return switch (Objects.requireNonNullElse(
        op, table.config().keyFields().isEmpty() ? Op.INSERT : Op.UPSERT)) {
      case UPSERT -> writer.upsert(input);
      case INSERT -> writer.insert(input);
      case DELETE -> writer.delete(input);
      case OVERWRITE -> writer.overwrite(input);
    };
  }

  @Override
  String describeEmptyWrite() {
    return "the input has no rows";
  }
}
