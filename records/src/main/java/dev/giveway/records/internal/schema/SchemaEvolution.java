package dev.giveway.records.internal.schema;

import dev.giveway.records.internal.schema.ColumnType.Kind;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Grows a table's schema by the nullable columns that an input adds. Types never change. */
public final class SchemaEvolution {
  private SchemaEvolution() {}

  /**
   * The schema after an input is written.
   *
   * @param table the schema so far, or null if the input is the table's first
   * @throws SchemaMismatchException if the input adds a column that rows already written cannot
   *     have
   */
  public static Schema evolveSchema(@Nullable Schema table, Schema input) {
    Schema incoming = AvroSchemas.removeMetaColumns(input);
    Schema result =
        table == null
            ? incoming
            : mergeSchema(ColumnType.of(table), ColumnType.of(incoming), table.getFullName(), null);
    AvroSchemas.requireStorable(ColumnType.of(result));
    return result;
  }

  /**
   * Returns the table's own schema object where nothing is added. A nested record that grows is
   * named after its path, since its old name may be in use elsewhere with the old fields.
   */
  private static Schema mergeSchema(
      ColumnType table, ColumnType input, String fullName, @Nullable Schema declared) {
    Schema merged = table.schema();
    if (table.kind() == Kind.RECORD && input.kind() == Kind.RECORD) {
      List<Schema.Field> fields = mergeFields(table, input, fullName);
      if (!fields.equals(table.getFields())) {
        merged =
            declared == null
                ? AvroSchemas.withFields(merged, fields)
                : AvroSchemas.createRecord(fullName, fields);
      }
    } else if (table.kind() == input.kind() && table.isNested()) {
      Schema before = getElementType(merged);
      Schema after = mergeSchema(table.getElementType(), input.getElementType(), fullName, before);
      merged = after.equals(before) ? merged : withElement(merged, after);
    }
    return declared == null ? merged : replaceType(declared, table.schema(), merged);
  }

  private static List<Schema.Field> mergeFields(
      ColumnType table, ColumnType input, String fullName) {
    List<Schema.Field> fields = new ArrayList<>(table.getFields());
    for (Schema.Field incoming : input.getFields()) {
      Schema.Field existing = table.findField(incoming.name());
      ColumnType type = input.children().get(incoming.pos());
      try {
        if (existing != null) {
          Schema merged =
              mergeSchema(
                  table.children().get(existing.pos()),
                  type,
                  fullName + "." + existing.name(),
                  existing.schema());
          if (!merged.equals(existing.schema())) {
            fields.set(existing.pos(), new Schema.Field(existing, merged));
          }
        } else if (type.nullable()) {
          fields.add(
              AvroSchemas.createNullableField(
                  incoming.name(), renameType(type, fullName + "." + incoming.name())));
        } else {
          throw new SchemaMismatchException(
              "the table has no such column, and only a nullable one can be added");
        }
      } catch (SchemaMismatchException e) {
        throw e.withParentField(incoming.name());
      }
    }
    return fields;
  }

  /**
   * The schema that files are written with, and that a new table records. Spark cannot read a
   * decimal of up to 18 digits from Parquet's variable-length bytes, so every decimal is stored as
   * fixed.
   */
  public static Schema withFixedDecimals(ColumnType row) {
    List<Schema.Field> fields = new ArrayList<>(row.getFields());
    for (Schema.Field field : row.getFields()) {
      ColumnType type = row.children().get(field.pos());
      if (hasBytesDecimal(type)) {
        fields.set(
            field.pos(),
            withFieldType(
                field,
                renameType(field.schema(), type, row.schema().getFullName() + "." + field.name())));
      }
    }
    return AvroSchemas.withFields(row.schema(), fields);
  }

  /** Keeps only a default of null, since another may not be valid for the new type. */
  private static Schema.Field withFieldType(Schema.Field field, Schema type) {
    boolean nullFirst = type.isUnion() && type.getTypes().get(0).isNullable();
    return new Schema.Field(
        field.name(), type, field.doc(), nullFirst ? Schema.Field.NULL_DEFAULT_VALUE : null);
  }

  private static boolean hasBytesDecimal(ColumnType type) {
    return (type.kind() == Kind.DECIMAL && type.schema().getType() == Schema.Type.BYTES)
        || type.children().stream().anyMatch(SchemaEvolution::hasBytesDecimal);
  }

  /** Names an added type after its path, so that it cannot clash with one that the table has. */
  private static Schema renameType(ColumnType type, String fullName) {
    Schema schema = type.schema();
    if (type.kind() == Kind.DECIMAL) {
      return AvroSchemas.createFixedDecimal(
          fullName, type.getDecimalType().getPrecision(), type.getDecimalType().getScale());
    }
    return switch (schema.getType()) {
      case RECORD ->
          AvroSchemas.createRecord(
              fullName,
              type.getFields().stream()
                  .map(field ->
                      new Schema.Field(
                          field,
                          renameType(
                              field.schema(),
                              type.children().get(field.pos()),
                              fullName + "." + field.name())))
                  .toList());
      case ARRAY, MAP ->
          withElement(schema, renameType(getElementType(schema), type.getElementType(), fullName));
      case ENUM -> Schema.createEnum(fullName, schema.getDoc(), null, schema.getEnumSymbols());
      case FIXED ->
          Schema.createFixed(fullName + ".fixed", schema.getDoc(), null, schema.getFixedSize());
      default -> schema;
    };
  }

  private static Schema renameType(Schema declared, ColumnType type, String fullName) {
    return replaceType(declared, type.schema(), renameType(type, fullName));
  }

  /** Swaps a type for another, inside its union with null if it has one. */
  private static Schema replaceType(Schema declared, Schema before, Schema after) {
    if (before.equals(after)) {
      return declared;
    }
    return declared.isUnion()
        ? Schema.createUnion(
            declared.getTypes().stream().map(type -> type.equals(before) ? after : type).toList())
        : after;
  }

  private static Schema getElementType(Schema container) {
    return container.getType() == Schema.Type.MAP
        ? container.getValueType()
        : container.getElementType();
  }

  private static Schema withElement(Schema container, Schema element) {
    return container.getType() == Schema.Type.MAP
        ? Schema.createMap(element)
        : Schema.createArray(element);
  }
}
