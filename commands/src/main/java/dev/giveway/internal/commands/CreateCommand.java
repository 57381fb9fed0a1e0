package dev.giveway.internal.commands;

import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.util.Json;
import dev.giveway.records.Schemas;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "create", sortOptions = false, description = "Create a copy-on-write table.")
final class CreateCommand implements Subcommand {
  @Parameters(paramLabel = "TABLE", description = "The path or URI of a new or empty directory.")
  private String location;

  @Option(
      names = "--key",
      paramLabel = "a,b",
      description = "The key's columns. Without a key the table is append-only.")
  private ColumnList key = ColumnList.NONE;

  @Option(
      names = "--partition-by",
      paramLabel = "a,b",
      description = "The columns whose values name a row's directory.")
  private ColumnList partitionBy = ColumnList.NONE;

  @Option(
      names = "--order-by",
      paramLabel = "a",
      description =
          "Of two rows with one key, the greater value here wins. Default: the later row wins.")
  private ColumnList orderBy = ColumnList.NONE;

  @Option(
      names = "--schema",
      paramLabel = "FILE.avsc",
      description = "An Avro schema. Default: that of the first Parquet or Avro file ingested.")
  private @Nullable Path schema;

  @Override
  public int run(CommandContext context) {
    TableDefinition definition =
        new TableDefinition(
            key.names(),
            partitionBy.names(),
            orderBy.names(),
            Optional.ofNullable(schema).map(Schemas::parse),
            Map.of());
    Schemas.check(definition);
    LocalPaths.requireValidTableLocation(location);
    try (Table table = Table.create(location, definition)) {
      context
          .output()
          .printResult(
              Json.object(
                  "location",
                  table.storage().location(),
                  "key",
                  key.names(),
                  "partitionBy",
                  partitionBy.names(),
                  "orderBy",
                  orderBy.names()),
              "Created "
                  + table.storage().location()
                  + ": "
                  + (key.names().isEmpty()
                      ? "append-only"
                      : "keyed by " + TextFormatter.formatList(key.names()))
                  + (partitionBy.names().isEmpty()
                      ? ""
                      : "; partitioned by " + TextFormatter.formatList(partitionBy.names()))
                  + "."
                  + (schema == null
                      ? " The first Parquet or Avro file ingested gives it a schema; JSON Lines and CSV need --schema."
                      : ""));
    }
    return ExitCodes.SUCCESS;
  }
}
