package dev.giveway.internal.parquet.sort;

import dev.giveway.internal.parquet.column.ColumnVector;
import dev.giveway.internal.parquet.column.RadixSort;
import dev.giveway.internal.parquet.column.SortKey;
import dev.giveway.internal.parquet.rewrite.RewriteContext;
import java.util.List;

/** Orders rows by their sort columns, in the same way for every batch of a rewrite. */
@FunctionalInterface
public interface RowSorter {
  /** Returns the row indexes in stable sorted order. It may append rows to {@code columns}. */
  int[] sort(List<ColumnVector> columns);

  static RowSorter createLinear(RewriteContext context) {
    return columns -> {
      List<SortKey> keys = columns.stream().flatMap(column -> SortKey.of(column).stream()).toList();
      return RadixSort.sort(
          RadixSort.createIdentityOrder(columns.get(0).getRowCount()),
          keys,
          context::checkCancelled);
    };
  }
}
