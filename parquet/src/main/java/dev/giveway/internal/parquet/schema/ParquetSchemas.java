package dev.giveway.internal.parquet.schema;

import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.schema.ColumnOrder;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/** Normalizes a schema without changing its leaves, their order, or their levels. */
public final class ParquetSchemas {
  private ParquetSchemas() {}

  /** The schema with column orders that older readers support. */
  public static MessageType toWritable(MessageType schema) {
    return new MessageType(schema.getName(), toWritable(schema.getFields()));
  }

  private static List<Type> toWritable(List<Type> fields) {
    return fields.stream()
        .map(field ->
            field.isPrimitive()
                ? withNameAndRepetition(field, field.getName(), field.getRepetition())
                : field.asGroupType().withNewFields(toWritable(field.asGroupType().getFields())))
        .toList();
  }

  /** The schema with every list and map in the three-level form and names of Parquet's standard. */
  static MessageType toStandard(MessageType schema) {
    return new MessageType(schema.getName(), toStandard(schema.getFields()));
  }

  private static List<Type> toStandard(List<Type> fields) {
    return fields.stream()
        .map(field -> field.isPrimitive() ? field : toStandardGroup(field.asGroupType()))
        .toList();
  }

  private static Type toStandardGroup(GroupType group) {
    if (!isCollection(group)) {
      return group.withNewFields(toStandard(group.getFields()));
    }
    Type repeated = group.getType(0);
    if (group.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation) {
      Type element =
          isElement(repeated, group.getName())
              ? withNameAndRepetition(repeated, "element", Repetition.REQUIRED)
              : withName(repeated.asGroupType().getType(0), "element");
      return group.withNewFields(
          new GroupType(Repetition.REPEATED, "list", toStandard(List.of(element))));
    }
    List<Type> entry = new ArrayList<>();
    for (Type part : repeated.asGroupType().getFields()) {
      entry.add(withName(part, entry.isEmpty() ? "key" : "value"));
    }
    return withId(
        Types.buildGroup(group.getRepetition())
            .as(LogicalTypeAnnotation.mapType())
            .addField(new GroupType(Repetition.REPEATED, "key_value", toStandard(entry)))
            .named(group.getName()),
        group);
  }

  private static boolean isCollection(GroupType group) {
    if (group.getFieldCount() != 1 || !group.getType(0).isRepetition(Repetition.REPEATED)) {
      return false;
    }
    LogicalTypeAnnotation kind = group.getLogicalTypeAnnotation();
    Type repeated = group.getType(0);
    return kind instanceof ListLogicalTypeAnnotation
        || ((kind instanceof MapLogicalTypeAnnotation || kind instanceof MapKeyValueTypeAnnotation)
            && !repeated.isPrimitive()
            && repeated.asGroupType().getFieldCount() <= 2);
  }

  /** Parquet's rules for telling that a list has two levels. */
  private static boolean isElement(Type repeated, String listName) {
    return repeated.isPrimitive()
        || repeated.asGroupType().getFieldCount() != 1
        || repeated.asGroupType().getType(0).isRepetition(Repetition.REPEATED)
        || repeated.getName().equals("array")
        || repeated.getName().equals(listName + "_tuple");
  }

  /** Whether a group has lists or maps, and has them all in the standard form. */
  static boolean hasOnlyStandardCollections(MessageType schema) {
    return hasCollection(schema) && toStandard(schema).equals(schema);
  }

  private static boolean hasCollection(Type type) {
    return !type.isPrimitive()
        && (isCollection(type.asGroupType())
            || type.asGroupType().getFields().stream().anyMatch(ParquetSchemas::hasCollection));
  }

  private static Type withName(Type type, String name) {
    return withNameAndRepetition(type, name, type.getRepetition());
  }

  /** The type under another name and repetition. */
  static Type withNameAndRepetition(Type type, String name, Repetition repetition) {
    if (!type.isPrimitive()) {
      return withId(
          Types.buildGroup(repetition)
              .as(type.getLogicalTypeAnnotation())
              .addFields(type.asGroupType().getFields().toArray(Type[]::new))
              .named(name),
          type);
    }
    PrimitiveTypeName physical = type.asPrimitiveType().getPrimitiveTypeName();
    boolean fixed = physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
    PrimitiveType leaf =
        Types.primitive(physical, repetition)
            .length(fixed ? type.asPrimitiveType().getTypeLength() : 0)
            .as(type.getLogicalTypeAnnotation())
            .named(name);
    // The default order for floats is too new for Spark 3.5, which would ignore their statistics.
    boolean unsupportedOrder = leaf.columnOrder().equals(ColumnOrder.ieee754TotalOrder());
    return withId(unsupportedOrder ? leaf.withColumnOrder(ColumnOrder.typeDefined()) : leaf, type);
  }

  private static Type withId(Type type, Type original) {
    return original.getId() == null ? type : type.withId(original.getId().intValue());
  }
}
