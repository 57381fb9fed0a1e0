package dev.giveway.flink;

import dev.giveway.GivewayException;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.records.Schemas;
import dev.giveway.records.Stager;
import dev.giveway.records.TableWriter;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.storage.Storages;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The table that a job was validated against. It is Java-serialized in the job graph, so its name
 * and components must not change.
 *
 * @param newSchema the schema to create the table with, or null if it existed
 */
record Destination(
    String location,
    WriteMode mode,
    List<String> key,
    List<String> partitionBy,
    List<String> orderBy,
    @Nullable String newSchema)
    implements Serializable {
  private static final Pattern ABSOLUTE = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+:)?/");

  /** Checks a job against its table, changing nothing: the job may only be being explained. */
  static Destination resolve(String location, Schema rows, TableOptions options, boolean create) {
    if (!ABSOLUTE.matcher(location).lookingAt()) {
      throw GivewayException.refused(
          "The table's location '"
              + location
              + "' must be an absolute path or a URI, since each of Flink's processes has its own working directory.");
    }
    if (create && !tableExists(location)) {
      TableDefinition definition =
          options.toTableDefinition().withSchema(Schemas.forNewTable(rows));
      Schemas.check(definition);
      return of(
          location,
          options,
          definition.toConfig("new"),
          definition.schema().orElseThrow().toString());
    }
    try (Table table = Table.open(location)) {
      Destination destination = of(location, options, table.config(), null);
      destination.createStager(table, rows, StagingArea.ROOT).close();
      return destination;
    }
  }

  private static Destination of(
      String location, TableOptions options, TableConfig table, @Nullable String newSchema) {
    return new Destination(
        location,
        options.validateTable(table),
        table.keyFields(),
        table.partitionFields(),
        table.orderingFields(),
        newSchema);
  }

  private static boolean tableExists(String location) {
    try (Storage storage = Storages.open(location)) {
      return Stream.of(TablePaths.PROPERTIES, TablePaths.PROPERTIES_BACKUP)
          .anyMatch(path -> storage.stat(path).isPresent());
    }
  }

  /** Opens the table in a task. All tasks can race to create it. */
  Table openTable() {
    if (newSchema != null && !tableExists(location)) {
      Schema schema = new Schema.Parser().parse(newSchema);
      try {
        return Table.create(
            location,
            new TableDefinition(key, partitionBy, orderBy, Optional.of(schema), Map.of()));
      } catch (GivewayException e) {
        if (!tableExists(location)) {
          throw e;
        }
      }
    }
    return Table.open(location);
  }

  Stager createStager(Table table, Schema rows, StoragePath directory) {
    // Another job can have created the table since this one was checked.
    TableOptions.requireSameColumns("key", key, table.config().keyFields());
    TableOptions.requireSameColumns("partition", partitionBy, table.config().partitionFields());
    TableOptions.requireSameColumns("ordering", orderBy, table.config().orderingFields());
    return TableWriter.on(table)
        .stage(mode == WriteMode.APPEND ? Operation.INSERT : Operation.UPSERT, rows, directory);
  }
}
