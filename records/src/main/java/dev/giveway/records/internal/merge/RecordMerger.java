package dev.giveway.records.internal.merge;

import dev.giveway.format.TableConfig;
import dev.giveway.internal.HudiKeys;
import dev.giveway.records.internal.schema.ColumnPath;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.Scalars;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Chooses between two versions of one record key, by the table's Hudi merge mode. It is independent
 * of where the rows are stored.
 *
 * @param orderingFields empty if the later row always wins
 * @param deleteMarkers the columns that turn a row into a deletion, each with the value that does
 */
public record RecordMerger(List<String> orderingFields, Map<String, String> deleteMarkers) {
  /** The later row always wins. The delete operation uses this whatever the table's merge mode. */
  public static final RecordMerger COMMIT_TIME_ORDERING = new RecordMerger(List.of(), Map.of());

  private static final String DELETE_PROPERTY =
      "hoodie.record.merge.property.hoodie.payload.delete.";

  /** The merger of a table whose capabilities allow writing rows. */
  public static RecordMerger of(TableConfig config) {
    boolean eventTimeOrdering =
        config
            .property(HudiKeys.RECORD_MERGE_MODE)
            .map("EVENT_TIME_ORDERING"::equals)
            .orElseGet(() ->
                !config
                    .property(HudiKeys.PAYLOAD_CLASS)
                    .orElse("")
                    .endsWith(".OverwriteWithLatestAvroPayload"));
    Map<String, String> markers = new HashMap<>(Map.of("_hoodie_is_deleted", "true"));
    config
        .property(DELETE_PROPERTY + "field")
        .ifPresent(field ->
            config
                .property(DELETE_PROPERTY + "marker")
                .ifPresent(marker -> markers.put(field, marker)));
    return new RecordMerger(eventTimeOrdering ? config.orderingFields() : List.of(), markers);
  }

  /** Creates a predicate for the rows of {@code type} that carry a delete marker. */
  public Predicate<GenericRecord> createDeletePredicate(ColumnType type) {
    Predicate<GenericRecord> any = row -> false;
    for (Map.Entry<String, String> marker : deleteMarkers.entrySet()) {
      Schema.Field field = type.schema().getField(marker.getKey());
      if (field != null) {
        any = any.or(row -> marker.getValue().equals(String.valueOf(row.get(field.pos()))));
      }
    }
    return any;
  }

  public Ordering bindOrdering(ColumnType type) {
    return new Ordering(ColumnPath.findColumns(type, orderingFields, "ordering"));
  }

  /** An upsert or a delete of one key, from any source. */
  public interface Change {
    boolean isDelete();

    /** Whether it deletes the key regardless of ordering values, and so has no row. */
    boolean isUnconditionalDelete();

    /** Decodes the row. A comparison calls this at most once, and only if it needs the values. */
    GenericRecord readRow();
  }

  /** The ordering columns within rows of one type. */
  public record Ordering(List<ColumnPath> columns) {
    /** Hudi fails an upsert of a row with a null ordering value. */
    public void requireValues(GenericRecord row) {
      for (ColumnPath column : columns) {
        if (column.getValue(row) == null) {
          throw new SchemaMismatchException(
                  "it orders the table's rows, so an upsert needs a value")
              .withParentField(column.name());
        }
      }
    }

    /** A row's ordering values. Text compares by its UTF-8 bytes, as in Spark. */
    public List<@Nullable Object> getOrderingValues(GenericRecord row) {
      List<@Nullable Object> values = new ArrayList<>(columns.size());
      for (ColumnPath column : columns) {
        Object value = column.getValue(row);
        values.add(
            value == null
                ? null
                : switch (column.type().kind()) {
                  case STRING, ENUM -> Scalars.toUtf8(value);
                  case DECIMAL -> Scalars.decodeValue(value, column.type());
                  default -> value;
                });
      }
      return values;
    }

    /** Whether {@code later} replaces {@code earlier}. It may read the row of each. */
    public boolean supersedes(Change later, Change earlier) {
      if (columns.isEmpty() || later.isUnconditionalDelete() || earlier.isUnconditionalDelete()) {
        return true;
      }
      List<@Nullable Object> before = getOrderingValues(earlier.readRow());
      return isUnconditional(earlier, before) || supersedes(later, before);
    }

    /**
     * Whether {@code later} replaces a row with the ordering values {@code before}. It wins a tie.
     */
    public boolean supersedes(Change later, List<@Nullable Object> before) {
      if (columns.isEmpty()) {
        return true;
      }
      List<@Nullable Object> after = getOrderingValues(later.readRow());
      return isUnconditional(later, after) || compareValues(after, before) >= 0;
    }

    /** To Hudi a deletion ordered by the int 0, though not the long, has no ordering value. */
    private static boolean isUnconditional(Change row, List<@Nullable Object> values) {
      return row.isDelete() && values.equals(List.of(0));
    }

    /** Compares column by column. A null, which an insert can leave, is older than any value. */
    @SuppressWarnings("unchecked") // Both values come from one column.
    public static int compareValues(List<@Nullable Object> left, List<@Nullable Object> right) {
      int order = 0;
      for (int i = 0; i < left.size() && order == 0; i++) {
        Object a = left.get(i);
        Object b = right.get(i);
        order =
            a == null || b == null
                ? Boolean.compare(a != null, b != null)
                : ((Comparable<Object>) a).compareTo(b);
      }
      return order;
    }
  }
}
