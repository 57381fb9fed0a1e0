package dev.giveway.records.internal.schema;

import dev.giveway.GivewayException;
import dev.giveway.internal.metadata.MetaColumns;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** Builds and validates Avro schemas. */
public final class AvroSchemas {
  private static final int MAX_DECIMAL_DIGITS = 38;

  private AvroSchemas() {}

  /** The schema of a base file that holds rows of the schema {@code row}. */
  public static Schema addMetaColumns(Schema row) {
    List<Schema.Field> fields = new ArrayList<>();
    MetaColumns.NAMES.forEach(
        name -> fields.add(createNullableField(name, Schema.create(Schema.Type.STRING))));
    fields.addAll(removeMetaColumns(row).getFields());
    return withFields(row, fields);
  }

  public static Schema removeMetaColumns(Schema row) {
    return selectFields(row, name -> !MetaColumns.isMetaColumn(name));
  }

  /** The type of a table's rows, without the meta columns. */
  public static ColumnType getRowType(Schema table) {
    try {
      return ColumnType.of(AvroSchemas.removeMetaColumns(table));
    } catch (SchemaMismatchException e) {
      throw GivewayException.refused(
          "Giveway cannot read or write this table's rows: " + e.getMessage() + ".");
    }
  }

  /** Throws {@link SchemaMismatchException} for what Parquet cannot store or Spark cannot read. */
  static void requireStorable(ColumnType type) {
    Schema schema = type.schema();
    String logicalType = schema.getProp("logicalType");
    if (type.kind() == ColumnType.Kind.NULL) {
      throw new SchemaMismatchException("its only type is null; give it a real one");
    } else if (type.kind() == ColumnType.Kind.DECIMAL
        && type.getDecimalType().getPrecision() > MAX_DECIMAL_DIGITS) {
      throw new SchemaMismatchException(
          "a decimal has at most " + MAX_DECIMAL_DIGITS + " digits, got " + type);
    } else if (logicalType != null
        && (schema.getLogicalType() == null || logicalType.endsWith("nanos"))
        && logicalType.matches("decimal|date|.*time.*")) {
      throw new SchemaMismatchException(
          "the logical type "
              + SchemaMismatchException.quoteValue(logicalType)
              + " is invalid here, or not one that Hudi has");
    } else if (type.kind() != ColumnType.Kind.RECORD) {
      type.children().forEach(AvroSchemas::requireStorable);
      return;
    }
    if (type.getFields().isEmpty()) {
      throw new SchemaMismatchException("a record needs at least one column");
    }
    for (Schema.Field field : type.getFields()) {
      try {
        requireStorable(type.children().get(field.pos()));
      } catch (SchemaMismatchException e) {
        throw e.withParentField(field.name());
      }
    }
  }

  public static void requireValidName(String column) {
    if (!column.matches("[\\p{L}_][\\p{L}\\p{Nd}_]*")) {
      throw new SchemaMismatchException(
              "Hudi allows only letters, digits and _ in a name, and no digit first; rename it")
          .withParentField(column);
    }
  }

  /** A decimal as Hudi's Spark writer declares it: the shortest fixed that holds it. */
  public static Schema createFixedDecimal(String fullName, int precision, int scale) {
    int size = BigInteger.TEN.pow(precision).bitLength() / Byte.SIZE + 1;
    return LogicalTypes.decimal(precision, scale)
        .addToSchema(Schema.createFixed(fullName + ".fixed", null, null, size));
  }

  public static Schema toNullable(Schema type) {
    return type.isNullable() ? type : Schema.createUnion(Schema.create(Schema.Type.NULL), type);
  }

  public static Schema.Field createNullableField(String name, Schema type) {
    return new Schema.Field(name, toNullable(type), null, Schema.Field.NULL_DEFAULT_VALUE);
  }

  /** A record of copies of these fields. */
  public static Schema createRecord(String fullName, List<Schema.Field> fields) {
    return Schema.createRecord(fullName, null, null, false, copyFields(fields));
  }

  /** The same record with other fields. */
  public static Schema withFields(Schema record, List<Schema.Field> fields) {
    Schema result =
        Schema.createRecord(
            record.getName(), record.getDoc(), record.getNamespace(), false, copyFields(fields));
    record.getObjectProps().forEach(result::addProp);
    return result;
  }

  public static Schema selectFields(Schema record, Predicate<String> filter) {
    List<Schema.Field> kept =
        record.getFields().stream().filter(field -> filter.test(field.name())).toList();
    return kept.size() == record.getFields().size() ? record : withFields(record, kept);
  }

  private static List<Schema.Field> copyFields(List<Schema.Field> fields) {
    return fields.stream().map(field -> new Schema.Field(field, field.schema())).toList();
  }
}
