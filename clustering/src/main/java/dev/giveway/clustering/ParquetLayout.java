package dev.giveway.clustering;

import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.records.columns.FileLayout;
import dev.giveway.records.columns.RowOrder;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.parquet.avro.AvroSchemaConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;

/** The Parquet footer metadata that the planner uses. */
record ParquetLayout(FileLayout layout) implements Rewriter.Layout {
  private static final List<String> SORTABLE_META_COLUMNS =
      List.of(MetaColumns.COMMIT_TIME, MetaColumns.RECORD_KEY);

  /** Rejects an {@code order} whose columns are missing from {@code schema} or are not sortable. */
  static void validateOrder(RowOrder order, Schema schema) {
    MessageType columns =
        new AvroSchemaConverter(ParquetFiles.createConfiguration()).convert(schema);
    for (String meta : SORTABLE_META_COLUMNS) {
      if (order.columns().contains(meta)) {
        columns =
            columns.union(
                new MessageType(
                    "meta",
                    Types.optional(PrimitiveTypeName.BINARY)
                        .as(LogicalTypeAnnotation.stringType())
                        .named(meta)));
      }
    }
    order.validate(columns);
  }

  @Override
  public long rows() {
    return layout.rows();
  }

  @Override
  public boolean isOrderedBy(RowOrder order) {
    return layout.order().equals(Optional.of(order));
  }

  @Override
  public Optional<String> obstacleToUnion(Rewriter.Layout other) {
    return layout.obstacleToUnion(((ParquetLayout) other).layout);
  }

  @Override
  public Rewriter.Layout union(Rewriter.Layout other) {
    return new ParquetLayout(layout.union(((ParquetLayout) other).layout));
  }
}
