package dev.giveway.records.internal.write;

import dev.giveway.files.BaseFile;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.parquet.bloom.KeyFooter;
import dev.giveway.records.internal.batch.Batch;
import dev.giveway.records.internal.batch.PartitionRows;
import dev.giveway.records.internal.key.KeyGeneratorResolver;
import dev.giveway.records.internal.merge.RecordMerger;
import dev.giveway.records.internal.read.BaseFileReader;
import dev.giveway.records.internal.schema.ColumnPath;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.Scalars;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import dev.giveway.table.Table;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Finds the stored rows that have the keys of one partition's input. Thread-safe. */
public final class KeyLookup {
  /** Probing a bloom filter for this many keys is cheaper than fetching any column. */
  private static final int MAX_BLOOM_PROBES = 10_000;

  /** Receives each stored row whose key is in the input. */
  interface Visitor {
    /**
     * Receives one match.
     *
     * @param position the stored row's index in its file
     * @param row the winning input row of the key
     * @param newerValues the stored row's ordering values if they exceed the input row's, or else
     *     null
     */
    void visitMatch(int position, int row, @Nullable List<@Nullable Object> newerValues);
  }

  private final Table table;
  private final Batch batch;
  private final ColumnType rowType;
  private final PartitionRows input;
  private final Supplier<PartitionRows.Cursor> cursors;
  private final RecordMerger.Ordering ordering;
  private final KeyIndex index;

  public KeyLookup(Table table, Batch batch, PartitionRows input, ColumnType rowType) {
    this.table = table;
    this.batch = batch;
    this.rowType = rowType;
    this.input = input;
    this.cursors = batch.createCursorFactory(input, rowType);
    this.ordering = batch.merger().bindOrdering(rowType);
    this.index = new KeyIndex(input.getRowCount(), cursors, ordering);
  }

  public PartitionRows getInput() {
    return input;
  }

  BitSet copyUpserts() {
    return index.copyUpserts();
  }

  /** Visits a file's matches in order, reading at most its key and ordering columns. */
  void scanFile(BaseFile file, Visitor visitor) {
    TableConfig config = table.config();
    boolean keyIsStored = config.hasMetaColumns();
    if (keyIsStored && batch.keyGenerator().hasAmbiguousKeys()) {
      KeyGeneratorResolver.requireMatch(table, file, batch.keyGenerator(), rowType);
    }
    ColumnType type =
        ColumnPath.projectColumns(
            rowType,
            List.of(
                keyIsStored ? List.of(MetaColumns.RECORD_KEY) : config.keyFields(),
                keyIsStored ? List.of() : config.partitionFields(),
                batch.merger().orderingFields()));
    Function<GenericRecord, @Nullable Object> keyOf =
        keyIsStored ? row -> row.get(0) : batch.keyGenerator().bindTo(type)::getRecordKey;
    RecordMerger.Ordering storedOrdering = batch.merger().bindOrdering(type);
    PartitionRows.Cursor cursor = cursors.get();
    try (BaseFileReader rows = new BaseFileReader(table.storage(), file, type)) {
      if (!mightMatch(rows, cursor)) {
        return;
      }
      int position = 0;
      for (GenericRecord stored = rows.readRow();
          stored != null;
          stored = rows.readRow(), position++) {
        Object key = keyOf.apply(stored);
        if (key == null) {
          throw new SchemaMismatchException(
                  "it is null, although the table populates its meta columns")
              .withParentField(MetaColumns.RECORD_KEY);
        }
        int row = index.findRow(Scalars.toUtf8(key), cursor);
        if (row != KeyIndex.ABSENT) {
          List<@Nullable Object> values = storedOrdering.getOrderingValues(stored);
          boolean wins = index.isUnconditionallyDeleted(row) || ordering.supersedes(cursor, values);
          visitor.visitMatch(position, row, wins ? null : values);
        }
      }
    } catch (SchemaMismatchException e) {
      throw BaseFileReader.wrapMismatch(file.path(), e);
    }
  }

  private boolean mightMatch(BaseFileReader file, PartitionRows.Cursor cursor) {
    KeyFooter footer = file.readKeyFooter();
    return index.mightOverlap(footer)
        && (input.getRowCount() > Math.max(MAX_BLOOM_PROBES, file.getRowCount())
            || IntStream.range(0, input.getRowCount())
                .anyMatch(row -> footer.mightContain(cursor.seek(row).getKey().toString())));
  }
}
