package dev.giveway.internal.parquet.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/** Finds the schema that holds the rows of two others with no value or physical type changed. */
public final class SchemaUnion {
  /** There is no such schema. */
  public static final class MismatchException extends Exception {
    private final String reason;

    public MismatchException(String reason) {
      super(reason, null, false, false);
      this.reason = reason;
    }

    public String getReason() {
      return reason;
    }
  }

  private SchemaUnion() {}

  public static MessageType of(MessageType one, MessageType other) throws MismatchException {
    // The wider schema is likely the later one, so its order of fields is kept.
    boolean swap = other.getPaths().size() > one.getPaths().size();
    MessageType first = swap ? other : one;
    MessageType second = swap ? one : other;
    MessageType standard =
        mergeMessages(ParquetSchemas.toStandard(first), ParquetSchemas.toStandard(second));
    // Hudi reads all of a file's lists in one form, so the older form stays only if both use it.
    if (ParquetSchemas.hasOnlyStandardCollections(first)
        || ParquetSchemas.hasOnlyStandardCollections(second)) {
      return standard;
    }
    try {
      MessageType asWritten = mergeMessages(first, second);
      return ParquetSchemas.toStandard(asWritten).equals(standard) ? asWritten : standard;
    } catch (MismatchException differentOlderForms) {
      return standard;
    }
  }

  private static MessageType mergeMessages(MessageType first, MessageType second)
      throws MismatchException {
    return new MessageType(first.getName(), mergeFields(first, second, ""));
  }

  private static List<Type> mergeFields(GroupType first, GroupType second, String prefix)
      throws MismatchException {
    List<Type> fields = new ArrayList<>();
    for (Type field : first.getFields()) {
      String name = field.getName();
      fields.add(
          second.containsField(name)
              ? mergeField(field, second.getType(name), prefix + name)
              : requireAddable(field, second, prefix));
    }
    for (Type field : second.getFields()) {
      if (!first.containsField(field.getName())) {
        fields.add(requireAddable(field, first, prefix));
      }
    }
    return fields;
  }

  private static Type requireAddable(Type field, GroupType without, String prefix)
      throws MismatchException {
    String column = "the column '" + prefix + field.getName() + "'";
    for (Type other : without.getFields()) {
      if (other.getName().equalsIgnoreCase(field.getName())) {
        throw new MismatchException(
            column + " is spelled '" + other.getName() + "' in another file");
      }
    }
    if (!field.isRepetition(Repetition.OPTIONAL)) {
      throw new MismatchException(
          column + " cannot be null in one file and is missing from another");
    }
    return field;
  }

  private static Type mergeField(Type first, Type second, String path) throws MismatchException {
    if (!describeType(first).equals(describeType(second))) {
      throw new MismatchException(
          "the column '%s' is %s in one file and %s in another"
              .formatted(path, describeType(first), describeType(second)));
    }
    if (first.getId() != null && second.getId() != null && !first.getId().equals(second.getId())) {
      throw new MismatchException(
          "the column '%s' has different field ids, %s and %s"
              .formatted(path, first.getId(), second.getId()));
    }
    Type merged =
        first.isPrimitive()
            ? first
            : first
                .asGroupType()
                .withNewFields(mergeFields(first.asGroupType(), second.asGroupType(), path + "."));
    return first.getRepetition() == second.getRepetition()
        ? merged
        : ParquetSchemas.withNameAndRepetition(merged, merged.getName(), Repetition.OPTIONAL);
  }

  /** Describes the properties, other than children, that must be equal for two fields to merge. */
  private static String describeType(Type type) {
    String text = type.isRepetition(Repetition.REPEATED) ? "repeated " : "";
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    if (type.isPrimitive()) {
      PrimitiveType leaf = type.asPrimitiveType();
      text += leaf.getPrimitiveTypeName().name().toLowerCase(Locale.ROOT);
      text += leaf.getTypeLength() > 0 ? "(" + leaf.getTypeLength() + ")" : "";
    } else {
      text += "a group";
    }
    boolean implied =
        logical == null
            || logical.equals(LogicalTypeAnnotation.intType(32, true))
            || logical.equals(LogicalTypeAnnotation.intType(64, true));
    return implied ? text : text + " " + logical;
  }
}
