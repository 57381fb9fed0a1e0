package dev.giveway.internal.parquet.schema;

import dev.giveway.GivewayException;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.parquet.column.ColumnVector;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The leaf columns of a rewrite's output, with the indexes of its sort and meta columns. */
public final class OutputColumns {

  /** Levels are held in bytes. */
  private static final int MAX_PATH_DEPTH = 120;

  public final MessageType schema;
  public final List<ColumnDescriptor> leaves;

  /** The leaves that the rows are sorted by. */
  public final int[] sortLeaves;

  /** The leaf index of that meta column, or -1. */
  public final int fileNameLeaf;

  public final int recordKeyLeaf;

  public OutputColumns(MessageType schema, List<String> sortColumns) {
    this.schema = schema;
    leaves = schema.getColumns();
    for (ColumnDescriptor leaf : leaves) {
      if (leaf.getPath().length > MAX_PATH_DEPTH) {
        throw GivewayException.refused(
            "The column '%s' is nested more than %d levels deep, which is the limit."
                .formatted(leaf.getPath()[0], MAX_PATH_DEPTH));
      }
    }
    sortLeaves = SortColumns.findLeafIndexes(sortColumns, schema);
    fileNameLeaf = findMetaColumn(MetaColumns.FILE_NAME);
    recordKeyLeaf = findMetaColumn(MetaColumns.RECORD_KEY);
  }

  /** A new column with no rows for each of {@link #sortLeaves}. */
  public List<ColumnVector> createEmptySortColumns() {
    return Arrays.stream(sortLeaves)
        .mapToObj(leaf -> new ColumnVector(leaves.get(leaf), 0, 0))
        .toList();
  }

  /** Whether one page could serve both leaves, with its statistics. */
  public boolean haveSameType(int one, int other) {
    ColumnDescriptor first = leaves.get(one);
    ColumnDescriptor second = leaves.get(other);
    PrimitiveType type = second.getPrimitiveType();
    return first.getPath().length == 1
        && second.getPath().length == 1
        && first.getPrimitiveType().getPrimitiveTypeName() == type.getPrimitiveTypeName()
        && first.getPrimitiveType().getRepetition() == type.getRepetition()
        && Objects.equals(
            first.getPrimitiveType().getLogicalTypeAnnotation(), type.getLogicalTypeAnnotation());
  }

  private int findMetaColumn(String name) {
    return IntStream.range(0, leaves.size())
        .filter(leaf -> isMetaColumn(leaves.get(leaf), name))
        .findFirst()
        .orElse(-1);
  }

  static boolean isMetaColumn(ColumnDescriptor leaf, String name) {
    return Arrays.equals(leaf.getPath(), new String[] {name})
        && leaf.getMaxRepetitionLevel() == 0
        && leaf.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BINARY;
  }
}
