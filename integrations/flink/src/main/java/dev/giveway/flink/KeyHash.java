package dev.giveway.flink;

import dev.giveway.records.Schemas;
import java.math.BigDecimal;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** Hashes an element's key columns, consistently across processes and numeric representations. */
final class KeyHash<T> implements KeySelector<T, Integer> {
  private static final long serialVersionUID = 1;

  private final Rows<T> rows;
  private final List<String> key;
  private transient @Nullable KeyExtractor keyExtractor;

  private record KeyExtractor(AvroValues values, List<List<Integer>> paths) {}

  KeyHash(Rows<T> rows, List<String> key) {
    this.rows = rows;
    this.key = key;
    createKeyExtractor();
  }

  @Override
  public Integer getKey(T element) {
    if (keyExtractor == null) {
      keyExtractor = createKeyExtractor();
    }
    GenericRecord row = keyExtractor.values.convert(rows.toRow().apply(element));
    int hash = 0;
    for (List<Integer> path : keyExtractor.paths) {
      Object value = row;
      for (int position : path) {
        value = value instanceof GenericRecord record ? record.get(position) : null;
      }
      hash =
          31 * hash
              + String.valueOf(
                      value instanceof BigDecimal decimal ? decimal.stripTrailingZeros() : value)
                  .hashCode();
    }
    return hash;
  }

  private KeyExtractor createKeyExtractor() {
    Schema schema = rows.toSchema();
    return new KeyExtractor(
        new AvroValues(rows.type(), schema),
        key.stream().map(column -> Schemas.keyPositions(schema, column)).toList());
  }
}
