package dev.giveway.records.internal.input;

import dev.giveway.format.TableConfig;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.records.internal.schema.AvroSchemas;
import dev.giveway.records.internal.schema.ColumnPath;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.RecordConverter;
import dev.giveway.records.internal.schema.SchemaEvolution;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Resolves the type that an input's rows are validated against. */
public final class InputSchema {
  private InputSchema() {}

  /** The table's schema with the columns that the caller's schema, and then each part's, adds. */
  public static ColumnType forWriting(
      @Nullable Schema table, @Nullable Schema given, List<InputPart> parts) {
    Schema schema = table == null ? null : AvroSchemas.getRowType(table).schema();
    if (given != null) {
      schema = evolveSchema(schema, given, "The given schema");
    }
    for (InputPart part : parts) {
      if (part.schema() != null) {
        schema = evolveSchema(schema, part.schema(), part.name());
      }
    }
    if (schema == null) {
      throw InputPart.createRejection(
          parts.get(0).name(),
          "the table has no schema yet, and neither JSON Lines nor CSV gives one. Pass an Avro schema with --schema FILE.avsc"
              + " (in Java, TableWriter.schema), or start with a Parquet or Avro file");
    }
    return ColumnType.of(schema);
  }

  /** Adds the columns that only the parts' paths have, as text, which holds any value exactly. */
  public static ColumnType addPathColumns(
      ColumnType type, List<InputPart> parts, TableConfig config) {
    ColumnType result = type;
    for (InputPart part : parts) {
      try {
        for (String name : PathValueSource.listAddedColumns(part.pathValues(), config)) {
          if (result.findField(name) == null && !MetaColumns.isMetaColumn(name)) {
            AvroSchemas.requireValidName(name);
            List<Schema.Field> fields = new ArrayList<>(result.getFields());
            fields.add(AvroSchemas.createNullableField(name, Schema.create(Schema.Type.STRING)));
            result = ColumnType.of(AvroSchemas.withFields(result.schema(), fields));
          }
        }
      } catch (SchemaMismatchException e) {
        throw InputPart.createRejection(part.name(), String.valueOf(e.getMessage()));
      }
    }
    return result;
  }

  public static Schema evolveSchema(@Nullable Schema table, Schema input, String inputName) {
    try {
      if (input.getType() != Schema.Type.RECORD) {
        throw new SchemaMismatchException("it is not a record");
      }
      return SchemaEvolution.evolveSchema(table, input);
    } catch (SchemaMismatchException | AvroRuntimeException e) {
      throw InputPart.createRejection(inputName, String.valueOf(e.getMessage()));
    }
  }

  /**
   * The same columns, all optional except those of the key and partition. These must be present
   * even if nullable, or an omitted partition column would silently delete nothing.
   */
  public static ColumnType forDeleting(ColumnType table, TableConfig config) {
    List<ColumnPath> requiredPaths =
        new ArrayList<>(ColumnPath.findColumns(table, config.keyFields(), "key"));
    requiredPaths.addAll(ColumnPath.findColumns(table, config.partitionFields(), "partition"));
    return ColumnType.of(
        toOptionalFields(table, requiredPaths.stream().map(ColumnPath::positions).toList()));
  }

  private static Schema toOptionalFields(ColumnType record, List<List<Integer>> requiredPaths) {
    List<Schema.Field> fields = new ArrayList<>();
    for (Schema.Field field : record.getFields()) {
      ColumnType type = record.children().get(field.pos());
      List<List<Integer>> below =
          requiredPaths.stream()
              .filter(path -> path.get(0) == field.pos())
              .map(path -> path.subList(1, path.size()))
              .toList();
      Schema.Field relaxed =
          AvroSchemas.createNullableField(
              field.name(),
              below.isEmpty() || !type.isNested() ? type.schema() : toOptionalFields(type, below));
      if (!below.isEmpty()) {
        relaxed.addProp(RecordConverter.REQUIRED_IN_INPUT, "true");
      }
      fields.add(relaxed);
    }
    return AvroSchemas.withFields(record.schema(), fields);
  }
}
