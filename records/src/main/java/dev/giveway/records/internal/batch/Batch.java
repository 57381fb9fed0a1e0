package dev.giveway.records.internal.batch;

import dev.giveway.GivewayException;
import dev.giveway.records.internal.input.InputPart;
import dev.giveway.records.internal.key.KeyGenerator;
import dev.giveway.records.internal.merge.RecordMerger;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.RecordConverter;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DatumReader;

/** A commit's whole input, checked, keyed and sorted into partitions. It can be read many times. */
public record Batch(
    ColumnType type,
    KeyGenerator keyGenerator,
    RecordMerger merger,
    List<PartitionRows> partitions,
    DatumReader<GenericRecord> reader) {
  public static final String SCHEMA_CHANGED_MESSAGE =
      "The input does not fit the schema that another writer just gave the table";

  /** Creates cursors that convert a partition's rows to the type {@code target}. */
  public Supplier<PartitionRows.Cursor> createCursorFactory(PartitionRows rows, ColumnType target) {
    UnaryOperator<GenericRecord> convert =
        type.isStoredLike(target) ? row -> row : createConverter(target);
    return () -> rows.new Cursor(reader, convert);
  }

  private UnaryOperator<GenericRecord> createConverter(ColumnType target) {
    RecordConverter converter = RecordConverter.forInput(type, target);
    return row -> {
      try {
        return converter.convertRow(row);
      } catch (SchemaMismatchException e) {
        throw createSchemaChangedException(e);
      }
    };
  }

  /** A row that passed the checks can stop fitting only if another writer changes the schema. */
  public static GivewayException createSchemaChangedException(SchemaMismatchException mismatch) {
    return InputPart.createRejection(SCHEMA_CHANGED_MESSAGE, String.valueOf(mismatch.getMessage()));
  }

  public List<String> listPartitionPaths() {
    return partitions.stream().map(PartitionRows::getPartition).toList();
  }
}
