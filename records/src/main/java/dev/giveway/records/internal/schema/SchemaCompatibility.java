package dev.giveway.records.internal.schema;

import dev.giveway.records.internal.schema.ColumnType.Kind;
import org.apache.avro.Schema;

/** Compares two types before any row is seen. */
public final class SchemaCompatibility {
  private SchemaCompatibility() {}

  /**
   * Throws {@link SchemaMismatchException} unless the column holds the given type's values without
   * loss. Nulls, enum symbols and fixed lengths are left to each row's own check.
   */
  public static void requireAssignable(ColumnType input, ColumnType column) {
    if (input.kind() == Kind.RECORD && column.kind() == Kind.RECORD) {
      for (Schema.Field field : column.getFields()) {
        Schema.Field source = input.findField(field.name());
        if (source == null) {
          RecordConverter.getMissingValue(field);
          continue;
        }
        try {
          requireAssignable(input.children().get(source.pos()), column.children().get(field.pos()));
        } catch (SchemaMismatchException e) {
          throw e.withParentField(field.name());
        }
      }
    } else if (input.kind() == column.kind() && input.isNested()) {
      requireAssignable(input.getElementType(), column.getElementType());
    } else if (!canWiden(input, column)) {
      throw new SchemaMismatchException(
          "it is given as " + input + ", but the table has " + column);
    }
  }

  private static boolean canWiden(ColumnType input, ColumnType column) {
    boolean sameKind = input.kind() == column.kind();
    return switch (column.kind()) {
      case LONG -> sameKind || input.kind() == Kind.INT;
      case ENUM -> sameKind || input.kind() == Kind.STRING;
      case FIXED -> sameKind || input.kind() == Kind.BYTES;
      case DECIMAL ->
          sameKind
              && input.getDecimalType().getScale() <= column.getDecimalType().getScale()
              && countIntegerDigits(input) <= countIntegerDigits(column);
      case TIME, TIMESTAMP, LOCAL_TIMESTAMP ->
          sameKind && input.unitsPerSecond() <= column.unitsPerSecond();
      default -> sameKind;
    };
  }

  private static int countIntegerDigits(ColumnType decimal) {
    return decimal.getDecimalType().getPrecision() - decimal.getDecimalType().getScale();
  }

  /** Whether a file of one type differs from a table's only by lacking nullable columns. */
  public static boolean isStoredWithin(ColumnType file, ColumnType table) {
    if (file.kind() != table.kind() || !file.isNested()) {
      return file.isStoredLike(table);
    } else if (file.kind() != Kind.RECORD) {
      return isStoredWithin(file.getElementType(), table.getElementType());
    }
    int shared = 0;
    for (Schema.Field field : table.getFields()) {
      Schema.Field stored = file.schema().getField(field.name());
      ColumnType column = table.children().get(field.pos());
      if (stored == null
          ? !column.nullable()
          : !isStoredWithin(file.children().get(stored.pos()), column)) {
        return false;
      }
      shared += stored == null ? 0 : 1;
    }
    return shared == file.getFields().size();
  }
}
