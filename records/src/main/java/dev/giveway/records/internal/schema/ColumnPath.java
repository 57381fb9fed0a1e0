package dev.giveway.records.internal.schema;

import dev.giveway.GivewayException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * A key, partition or ordering column, which may lie inside records, as {@code address.city} does.
 */
public record ColumnPath(String name, List<Integer> positions, ColumnType type) {
  /**
   * Finds a column that holds single values.
   *
   * @param role what the column is for, for error messages
   */
  public static ColumnPath findColumn(ColumnType row, String name, String role) {
    List<Integer> positions = new ArrayList<>();
    ColumnType type = row;
    for (String part : name.split("\\.", -1)) {
      Schema.Field field = type.kind() == ColumnType.Kind.RECORD ? type.findField(part) : null;
      if (field == null) {
        throw GivewayException.refused(
            "The %s column %s is not in the schema, whose columns are %s."
                .formatted(
                    role,
                    SchemaMismatchException.quoteValue(name),
                    row.getFields().stream().map(Schema.Field::name).toList()));
      }
      positions.add(field.pos());
      type = type.children().get(field.pos());
    }
    if (type.isNested()
        || type.kind() == ColumnType.Kind.BYTES
        || type.kind() == ColumnType.Kind.FIXED) {
      throw GivewayException.refused(
          "The %s column %s is of type %s. Use a column of text, numbers, booleans, dates or times."
              .formatted(role, SchemaMismatchException.quoteValue(name), type));
    }
    return new ColumnPath(name, positions, type);
  }

  public static List<ColumnPath> findColumns(ColumnType row, List<String> names, String role) {
    return names.stream().map(name -> findColumn(row, name, role)).toList();
  }

  /** The top-level columns of a base file, meta columns included, that hold any of these names. */
  public static ColumnType projectColumns(ColumnType row, List<List<String>> names) {
    ColumnType file = ColumnType.of(AvroSchemas.addMetaColumns(row.schema()));
    Set<String> roots =
        names.stream()
            .flatMap(List::stream)
            .map(name ->
                file.getFields().get(findColumn(file, name, "table's").positions.get(0)).name())
            .collect(Collectors.toSet());
    return ColumnType.of(AvroSchemas.selectFields(file.schema(), roots::contains));
  }

  public @Nullable Object getValue(GenericRecord row) {
    Object value = row;
    for (int i = 0; i < positions.size() && value != null; i++) {
      value = ((GenericRecord) value).get(positions.get(i));
    }
    return value;
  }
}
