package dev.giveway.records.internal.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * An Avro schema as a table sees it: a kind of value that may be null.
 *
 * @param schema the type without its union with null
 * @param children a record's fields by position, or the one element type of a list or map
 * @param unitsPerSecond the resolution of a time or timestamp
 */
public record ColumnType(
    Kind kind, Schema schema, boolean nullable, List<ColumnType> children, long unitsPerSecond) {
  public static final int MAX_DEPTH = 64;

  /** A schema can name a type and use it twice, so its length does not bound this. */
  private static final int MAX_COLUMNS = 100_000;

  /** The logical type, without its parameters. */
  public enum Kind {
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    STRING,
    ENUM,
    BYTES,
    FIXED,
    DECIMAL,
    DATE,
    TIME,
    TIMESTAMP,
    LOCAL_TIMESTAMP,
    RECORD,
    LIST,
    MAP,
    /** An input's column that holds only nulls. No table has one. */
    NULL
  }

  /**
   * Interprets a schema.
   *
   * @throws SchemaMismatchException if it has a union of several types or is too deep or too wide
   */
  public static ColumnType of(Schema schema) {
    return of(schema, 0, new AtomicInteger());
  }

  private static ColumnType of(Schema declared, int depth, AtomicInteger columns) {
    if (columns.getAndIncrement() > MAX_COLUMNS) {
      throw new SchemaMismatchException(
          "the schema has more than " + MAX_COLUMNS + " columns, nested ones included");
    }
    if (depth > MAX_DEPTH) {
      throw createDepthException();
    }
    Schema schema = unwrapNullable(declared);
    List<ColumnType> children = new ArrayList<>();
    switch (schema.getType()) {
      case RECORD -> {
        for (Schema.Field field : schema.getFields()) {
          try {
            children.add(of(field.schema(), depth + 1, columns));
          } catch (SchemaMismatchException e) {
            throw e.withParentField(field.name());
          }
        }
      }
      case ARRAY -> children.add(of(schema.getElementType(), depth + 1, columns));
      case MAP -> children.add(of(schema.getValueType(), depth + 1, columns));
      default -> {}
    }
    LogicalType logical = schema.getLogicalType();
    String name = logical == null ? "" : logical.getName();
    long units = name.endsWith("millis") ? 1_000 : 1_000_000;
    return new ColumnType(getKind(schema, name), schema, declared.isNullable(), children, units);
  }

  public static SchemaMismatchException createDepthException() {
    return new SchemaMismatchException(
        "it is recursive or nested more than " + MAX_DEPTH + " levels deep");
  }

  private static Schema unwrapNullable(Schema schema) {
    if (!schema.isUnion()) {
      return schema;
    }
    List<Schema> branches = schema.getTypes().stream().filter(type -> !type.isNullable()).toList();
    if (branches.size() > 1) {
      throw new SchemaMismatchException(
          "a union of several types is not supported; use one nullable type");
    }
    return branches.isEmpty() ? Schema.create(Schema.Type.NULL) : branches.get(0);
  }

  private static Kind getKind(Schema schema, String logicalType) {
    return switch (logicalType) {
      case "decimal" -> Kind.DECIMAL;
      case "date" -> Kind.DATE;
      case "time-millis", "time-micros" -> Kind.TIME;
      case "timestamp-millis", "timestamp-micros" -> Kind.TIMESTAMP;
      case "local-timestamp-millis", "local-timestamp-micros" -> Kind.LOCAL_TIMESTAMP;
      default ->
          schema.getType() == Schema.Type.ARRAY ? Kind.LIST : Kind.valueOf(schema.getType().name());
    };
  }

  public List<Schema.Field> getFields() {
    return schema.getFields();
  }

  /** The type of a list's elements or a map's values. */
  public ColumnType getElementType() {
    return children.get(0);
  }

  LogicalTypes.Decimal getDecimalType() {
    return (LogicalTypes.Decimal) schema.getLogicalType();
  }

  public boolean isNested() {
    return kind == Kind.RECORD || kind == Kind.LIST || kind == Kind.MAP;
  }

  /** Whether a value of this type is one of the other too, with each field at the same position. */
  public boolean isStoredLike(ColumnType other) {
    if (kind != other.kind || children.size() != other.children.size()) {
      return false;
    }
    for (int i = 0; i < children.size(); i++) {
      if (!children.get(i).isStoredLike(other.children.get(i))
          || (kind == Kind.RECORD
              && !getFields().get(i).name().equals(other.getFields().get(i).name()))) {
        return false;
      }
    }
    return isNested()
        || (schema.getType() == other.schema.getType()
            && toString().equals(other.toString())
            && (schema.getType() != Schema.Type.FIXED
                || schema.getFixedSize() == other.schema.getFixedSize()));
  }

  /** Finds a record's field by its exact name, or else by a unique case-insensitive match. */
  public Schema.@Nullable Field findField(String name) {
    Schema.Field exact = schema.getField(name);
    if (exact != null) {
      return exact;
    }
    List<Schema.Field> matches =
        getFields().stream().filter(field -> field.name().equalsIgnoreCase(name)).toList();
    if (matches.size() > 1) {
      throw new SchemaMismatchException(
              "several columns differ from it only in case; spell it exactly")
          .withParentField(name);
    }
    return matches.isEmpty() ? null : matches.get(0);
  }

  /** The error for a field {@code name} that this record lacks. */
  public SchemaMismatchException createUnknownColumnException(String name) {
    return new SchemaMismatchException(
            "there is no such column among "
                + getFields().stream().map(Schema.Field::name).toList())
        .withParentField(name);
  }

  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL ->
          "decimal(" + getDecimalType().getPrecision() + "," + getDecimalType().getScale() + ")";
      case TIME, TIMESTAMP, LOCAL_TIMESTAMP -> schema.getLogicalType().getName();
      case FIXED -> "fixed(" + schema.getFixedSize() + ")";
      case ENUM -> "enum" + schema.getEnumSymbols();
      default -> kind.name().toLowerCase(Locale.ROOT);
    };
  }
}
