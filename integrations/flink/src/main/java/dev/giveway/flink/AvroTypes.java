package dev.giveway.flink;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import dev.giveway.GivewayException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Maps Flink's types to lossless Avro types, and rejects those that have none. */
final class AvroTypes {
  private static final int MILLIS = 3;
  private static final int MICROS = 6;
  private static final String ROOT = "row";

  private AvroTypes() {}

  static Schema toRowSchema(LogicalType type) {
    if (!type.is(LogicalTypeRoot.ROW)) {
      throw GivewayException.refused("The sink's type must be a ROW, got " + type + ".");
    }
    return toRecordSchema(type, ROOT);
  }

  static boolean isInMillis(LogicalType timestamp) {
    return getPrecision(timestamp) <= MILLIS;
  }

  private static Schema toRecordSchema(LogicalType type, String columnPath) {
    List<String> names = LogicalTypeChecks.getFieldNames(type);
    List<Schema.Field> fields = new ArrayList<>();
    for (LogicalType child : type.getChildren()) {
      String name = names.get(fields.size());
      String column = columnPath + "." + name;
      if (!name.matches("[\\p{L}_][\\p{L}\\p{Nd}_]*")) {
        throw createColumnError(
            column,
            "a name must consist of letters, digits and underscores, and must not start with a digit");
      }
      fields.add(
          new Schema.Field(
              name,
              toSchema(child, column),
              null,
              child.isNullable() ? Schema.Field.NULL_DEFAULT_VALUE : null));
    }
    // Avro reserves names such as "date" and "string", so the record type is not named after its
    // column.
    return Schema.createRecord("record_", null, columnPath, false, fields);
  }

  private static Schema toSchema(LogicalType type, String columnPath) {
    Schema schema = toNonNullSchema(type, columnPath);
    return type.isNullable() ? Schema.createUnion(Schema.create(Schema.Type.NULL), schema) : schema;
  }

  private static Schema toNonNullSchema(LogicalType type, String columnPath) {
    List<LogicalType> children = type.getChildren();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case TINYINT, SMALLINT, INTEGER -> Schema.create(Schema.Type.INT);
      case BIGINT -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case CHAR, VARCHAR -> Schema.create(Schema.Type.STRING);
      case BINARY, VARBINARY -> Schema.create(Schema.Type.BYTES);
      case DECIMAL ->
          LogicalTypes.decimal(getPrecision(type), getScale(type))
              .addToSchema(Schema.create(Schema.Type.BYTES));
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      case TIME_WITHOUT_TIME_ZONE ->
          LogicalTypes.timeMillis().addToSchema(Schema.create(Schema.Type.INT));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          toTimestampSchema(type, columnPath);
      case ARRAY -> Schema.createArray(toSchema(children.get(0), columnPath));
      case MAP -> {
        if (!children.get(0).is(LogicalTypeFamily.CHARACTER_STRING)) {
          throw createColumnError(columnPath, "a map's keys must be text, got " + children.get(0));
        }
        yield Schema.createMap(toSchema(children.get(1), columnPath));
      }
      case ROW -> toRecordSchema(type, columnPath);
      default ->
          throw createColumnError(
              columnPath, "type " + type + " is unsupported; cast it to a supported type");
    };
  }

  private static Schema toTimestampSchema(LogicalType type, String columnPath) {
    if (getPrecision(type) > MICROS) {
      throw createColumnError(
          columnPath,
          "the maximum timestamp precision is microseconds, so cast "
              + type
              + " to a precision of 6");
    }
    Schema units = Schema.create(Schema.Type.LONG);
    return type.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
        ? (isInMillis(type)
                ? LogicalTypes.localTimestampMillis()
                : LogicalTypes.localTimestampMicros())
            .addToSchema(units)
        : (isInMillis(type) ? LogicalTypes.timestampMillis() : LogicalTypes.timestampMicros())
            .addToSchema(units);
  }

  private static GivewayException createColumnError(String columnPath, String problem) {
    return GivewayException.refused(
        "The column '"
            + columnPath.substring(ROOT.length() + 1)
            + "' cannot be written: "
            + problem
            + ".");
  }
}
