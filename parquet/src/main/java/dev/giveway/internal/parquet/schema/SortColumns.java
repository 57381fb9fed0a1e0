package dev.giveway.internal.parquet.schema;

import dev.giveway.GivewayException;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.parquet.column.SortKey;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Finds the columns of an order in a schema. */
public final class SortColumns {
  private SortColumns() {}

  /** Rejects a name that the schema lacks, or that rows cannot be sorted by. */
  public static void validate(List<String> columns, MessageType schema) {
    for (String column : columns) {
      if (findLeafIndex(schema, column) < 0) {
        String known =
            schema.getColumns().stream()
                .filter(leaf -> findUnsortableReason(leaf) == null)
                .map(leaf -> String.join(".", leaf.getPath()))
                .collect(Collectors.joining(", "));
        throw GivewayException.refused(
            "There is no column '" + column + "' to sort by. Choose from: " + known + ".");
      }
    }
  }

  /** The leaf indexes of those {@code columns} that {@code schema} has. */
  static int[] findLeafIndexes(List<String> columns, MessageType schema) {
    return columns.stream()
        .mapToInt(name -> findLeafIndex(schema, name))
        .filter(at -> at >= 0)
        .toArray();
  }

  private static int findLeafIndex(MessageType schema, String name) {
    List<ColumnDescriptor> leaves = schema.getColumns();
    String problem = null;
    for (int i = 0; i < leaves.size(); i++) {
      String[] parts = leaves.get(i).getPath();
      String path = String.join(".", parts);
      // A top-level name that contains a dot takes precedence over an equal nested path.
      if (path.equals(name) && (parts.length == 1 || !schema.containsField(name))) {
        problem = findUnsortableReason(leaves.get(i));
        if (problem == null) {
          return i;
        }
      } else if (problem == null && path.startsWith(name + ".")) {
        problem = "it is a struct, list or map, not a single value";
      }
    }
    if (problem != null) {
      throw GivewayException.refused("Cannot sort by '" + name + "': " + problem + ".");
    }
    return -1;
  }

  private static @Nullable String findUnsortableReason(ColumnDescriptor leaf) {
    if (leaf.getMaxRepetitionLevel() > 0) {
      return "it is inside a list or map";
    }
    if (OutputColumns.isMetaColumn(leaf, MetaColumns.FILE_NAME)) {
      return "a rewrite changes it";
    }
    return SortKey.supports(leaf.getPrimitiveType()) ? null : "its type has no order";
  }
}
