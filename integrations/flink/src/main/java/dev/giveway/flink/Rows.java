package dev.giveway.flink;

import java.io.Serializable;
import org.apache.avro.Schema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.Row;
import org.apache.flink.util.function.SerializableFunction;

/**
 * How a stream's elements become rows.
 *
 * @param toRow gives a {@link Row} or a {@link RowData}
 */
record Rows<T>(LogicalType type, SerializableFunction<T, ?> toRow) implements Serializable {
  Schema toSchema() {
    return AvroTypes.toRowSchema(type);
  }

  /**
   * Whether {@code row} deletes its key. UPDATE_BEFORE does, since the update may change the key.
   */
  static boolean isRetraction(Object row) {
    return switch (row instanceof RowData data ? data.getRowKind() : ((Row) row).getKind()) {
      case INSERT, UPDATE_AFTER -> false;
      case DELETE, UPDATE_BEFORE -> true;
    };
  }
}
