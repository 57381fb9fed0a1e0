package dev.giveway.records.internal.input;

import dev.giveway.format.TableConfig;
import dev.giveway.records.internal.input.PathValues.Scope;
import dev.giveway.records.internal.input.PathValues.Segment;
import dev.giveway.records.internal.schema.AvroSchemas;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.ColumnType.Kind;
import dev.giveway.records.internal.schema.RecordConverter;
import dev.giveway.records.internal.schema.Scalars;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import dev.giveway.records.internal.schema.TextValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Completes a file's rows with the values in its path, and rejects rows that contradict them. */
public final class PathValueSource implements RowSource {
  /**
   * What a directory says about one column.
   *
   * @param problem why it supplies no value, so that each row needs its own; null if it does
   */
  private record Binding(Segment segment, @Nullable Object value, @Nullable String problem) {}

  private final ColumnType type;
  private final Map<Integer, Binding> bindingsByPosition;
  private final RowSource rows;

  private PathValueSource(
      ColumnType type, Map<Integer, Binding> bindingsByPosition, RowSource rows) {
    this.type = type;
    this.bindingsByPosition = bindingsByPosition;
    this.rows = rows;
  }

  /** The same part, with its path's values in each row. */
  public static InputPart applyTo(InputPart part, TableConfig config) {
    List<String> keyColumns = listKeyAndPartitionColumns(config);
    return new InputPart(
        part.name(),
        part.schema(),
        type -> {
          try {
            Map<Integer, Binding> bindings = bindSegments(part.pathValues(), type, keyColumns);
            List<String> required = part.declaresColumns() ? keyColumns : List.of();
            return bindings.isEmpty() && required.isEmpty()
                ? part.opener().open(type)
                : new PathValueSource(
                    type, bindings, part.opener().open(getFileType(type, bindings, required)));
          } catch (SchemaMismatchException e) {
            throw InputPart.createRejection(part.name(), String.valueOf(e.getMessage()));
          }
        });
  }

  /** The path's columns that the table gains if it lacks them. */
  static List<String> listAddedColumns(PathValues path, TableConfig config) {
    List<String> keyColumns = listKeyAndPartitionColumns(config);
    return path.segments().stream()
        .filter(segment ->
            segment.scope() == Scope.EXPORT
                || (segment.scope() == Scope.PARENT
                    && containsName(keyColumns, segment.getColumn())))
        .map(Segment::getColumn)
        .toList();
  }

  /** The top-level columns that hold the key and the partition. */
  private static List<String> listKeyAndPartitionColumns(TableConfig config) {
    return Stream.concat(config.keyFields().stream(), config.partitionFields().stream())
        .map(name -> name.split("\\.", 2)[0])
        .toList();
  }

  private static boolean containsName(List<String> names, String name) {
    return names.stream().anyMatch(name::equalsIgnoreCase);
  }

  private static Map<Integer, Binding> bindSegments(
      PathValues path, ColumnType type, List<String> keyColumns) {
    Map<Integer, Binding> bindings = new LinkedHashMap<>();
    for (Segment segment : path.segments()) {
      Schema.Field field = type.findField(segment.getColumn());
      if (field == null
          || (segment.scope() == Scope.ANCESTOR && !containsName(keyColumns, field.name()))) {
        continue;
      }
      Binding binding = bindSegment(segment, field.name(), type.children().get(field.pos()));
      Binding outer = bindings.put(field.pos(), binding);
      if (outer != null && outer.problem == null && !Objects.equals(outer.value, binding.value)) {
        throw new SchemaMismatchException(
                "the path has both %s and %s"
                    .formatted(quoteName(outer.segment), quoteName(segment)))
            .withParentField(field.name());
      }
    }
    return bindings;
  }

  private static Binding bindSegment(Segment segment, String column, ColumnType type) {
    String directory = "the directory " + quoteName(segment);
    if (segment.scope() == Scope.ANCESTOR) {
      return new Binding(
          segment,
          null,
          "the row has no value, and %s is separated from the file by one not named column=value"
              .formatted(directory));
    }
    try {
      String text = segment.getValue();
      return new Binding(
          segment, text == null ? RecordConverter.requireNullable(type) : parse(text, type), null);
    } catch (SchemaMismatchException e) {
      String problem = "in " + directory + ", " + e.getMessage();
      if (segment.scope() == Scope.EXPORT) {
        throw new SchemaMismatchException(problem).withParentField(column);
      }
      return new Binding(segment, null, problem);
    }
  }

  /** Numbers in directory names are often padded so that they sort, as in {@code month=01}. */
  private static Object parse(String text, ColumnType type) {
    boolean integral = type.kind() == Kind.INT || type.kind() == Kind.LONG;
    return TextValues.parse(integral ? text.replaceFirst("^0+(?=\\d)", "") : text, type);
  }

  private static String quoteName(Segment segment) {
    return SchemaMismatchException.quoteValue(segment.directoryName());
  }

  /** The type that the file is read as: the path's columns optional, {@code required} not. */
  private static ColumnType getFileType(
      ColumnType type, Map<Integer, Binding> bindings, List<String> required) {
    List<Schema.Field> fields = new ArrayList<>();
    for (Schema.Field field : type.getFields()) {
      ColumnType column = type.children().get(field.pos());
      Schema.Field copy =
          bindings.containsKey(field.pos())
              ? AvroSchemas.createNullableField(field.name(), column.schema())
              : new Schema.Field(field, field.schema());
      if (!bindings.containsKey(field.pos())
          && column.nullable()
          && containsName(required, field.name())) {
        copy.addProp(RecordConverter.REQUIRED_IN_INPUT, "true");
      }
      fields.add(copy);
    }
    return ColumnType.of(AvroSchemas.withFields(type.schema(), fields));
  }

  @Override
  public @Nullable GenericRecord readRow() throws IOException {
    GenericRecord row = rows.readRow();
    if (row != null) {
      bindingsByPosition.forEach((position, binding) -> completeColumn(row, position, binding));
    }
    return row;
  }

  private void completeColumn(GenericRecord row, int position, Binding binding) {
    Object own = row.get(position);
    String column = type.getFields().get(position).name();
    if (binding.problem != null) {
      if (own == null) {
        throw new SchemaMismatchException(binding.problem).withParentField(column);
      }
    } else if (own == null) {
      row.put(position, binding.value);
    } else if (binding.value == null ? !own.toString().isEmpty() : !own.equals(binding.value)) {
      // The default partition holds empty strings as well as nulls.
      throw new SchemaMismatchException(
              "the row has %s, but the file is in the directory %s"
                  .formatted(
                      SchemaMismatchException.quoteValue(
                          Scalars.decodeValue(own, type.children().get(position))),
                      quoteName(binding.segment)))
          .withParentField(column);
    }
  }

  @Override
  public String describePosition() {
    return rows.describePosition();
  }

  @Override
  public double getFractionRead() throws IOException {
    return rows.getFractionRead();
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
