package dev.giveway.records;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.giveway.GivewayException;
import dev.giveway.records.internal.input.InputFiles;
import dev.giveway.records.internal.input.JsonSource;
import dev.giveway.records.internal.schema.ColumnPath;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.SchemaEvolution;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import dev.giveway.table.TableDefinition;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** Reads and checks the Avro schemas of tables. */
public final class Schemas {
  private Schemas() {}

  /** Reads an {@code .avsc} file, without Hudi's meta columns. Rejects unsupported types. */
  public static Schema parse(Path file) {
    String problem;
    try (InputStream in = Files.newInputStream(file)) {
      Schema schema = new Schema.Parser().parse(in);
      if (schema.getType() != Schema.Type.RECORD) {
        throw new SchemaMismatchException("it is not a record");
      }
      return toStorableSchema(schema);
    } catch (SchemaMismatchException | AvroRuntimeException e) {
      problem =
          e.getCause() instanceof JsonProcessingException syntax
              ? (syntax.getLocation() == null
                      ? ""
                      : "line " + syntax.getLocation().getLineNr() + ": ")
                  + JsonSource.describeSyntaxError(syntax)
              : e.getMessage();
    } catch (IOException | RuntimeException e) {
      problem = InputFiles.describeReadFailure(e);
    }
    throw GivewayException.refused(
        SchemaMismatchException.escapeControlCharacters(
                "The schema " + file + " cannot be used: " + problem)
            + ".");
  }

  /** The schema that a new table records for {@code rows}. Rejects unsupported types. */
  public static Schema forNewTable(Schema rows) {
    try {
      return toStorableSchema(rows);
    } catch (SchemaMismatchException e) {
      throw createRejection(e);
    }
  }

  private static Schema toStorableSchema(Schema rows) {
    return SchemaEvolution.withFixedDecimals(
        ColumnType.of(SchemaEvolution.evolveSchema(null, rows)));
  }

  private static GivewayException createRejection(SchemaMismatchException mismatch) {
    return GivewayException.refused("The schema cannot be used: " + mismatch.getMessage() + ".");
  }

  /**
   * Rejects a definition whose key, partition or ordering columns are missing from its schema or
   * have an unsupported type. One without a schema passes, and its first input is checked instead.
   */
  public static void check(TableDefinition definition) {
    if (definition.schema().isEmpty()) {
      return;
    }
    try {
      ColumnType row = ColumnType.of(SchemaEvolution.evolveSchema(null, definition.schema().get()));
      ColumnPath.findColumns(row, definition.key(), "key");
      ColumnPath.findColumns(row, definition.partitionBy(), "partition");
      ColumnPath.findColumns(row, definition.orderBy(), "ordering");
    } catch (SchemaMismatchException e) {
      throw createRejection(e);
    }
  }

  /** The field positions along the path of the key column {@code column}, outermost first. */
  public static List<Integer> keyPositions(Schema rows, String column) {
    return ColumnPath.findColumn(ColumnType.of(rows), column, "key").positions();
  }
}
