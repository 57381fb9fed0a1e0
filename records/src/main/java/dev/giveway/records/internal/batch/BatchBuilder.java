package dev.giveway.records.internal.batch;

import dev.giveway.GivewayException;
import dev.giveway.Progress;
import dev.giveway.files.FileGroupId;
import dev.giveway.records.internal.input.InputFiles;
import dev.giveway.records.internal.input.InputPart;
import dev.giveway.records.internal.input.RowSource;
import dev.giveway.records.internal.key.KeyGenerator;
import dev.giveway.records.internal.merge.RecordMerger;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.RowDecoders;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import dev.giveway.table.Operation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads and validates a whole input, before the table is modified. */
public final class BatchBuilder {
  private static final int MAX_UNFLUSHED_BYTES = 16 << 20;
  private static final int REPORT_EVERY_ROWS = 16_384;
  private static final int PROGRESS_STEPS = 1_000;

  /** The maximum heap per input row of an upsert, with a margin for the file buffers. */
  private static final int HEAP_BYTES_PER_ROW = 50;

  private static final long MAX_ROWS =
      Math.min(1 << 30, Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_ROW);

  private final Operation operation;
  private final ColumnType type;
  private final KeyGenerator keyGenerator;
  private final RecordMerger merger;
  private final RecordMerger.Ordering ordering;
  private final Predicate<GenericRecord> deletePredicate;
  private final SpillBuffer spill;
  private final Map<String, PartitionRows> partitions = new HashMap<>();
  private final ByteArrayOutputStream entry = new ByteArrayOutputStream();
  private final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(entry, null);
  private final GenericDatumWriter<GenericRecord> rowWriter;
  private long rowCount;
  private long sizeInBytes;
  private long flushedBytes;

  public BatchBuilder(
      Operation operation,
      ColumnType type,
      KeyGenerator keyGenerator,
      RecordMerger merger,
      SpillBuffer spill) {
    this.operation = operation;
    this.type = type;
    this.keyGenerator = keyGenerator;
    this.merger = merger;
    this.ordering = merger.bindOrdering(type);
    this.deletePredicate = merger.createDeletePredicate(type);
    this.spill = spill;
    this.rowWriter = new GenericDatumWriter<>(type.schema());
  }

  public Batch readInput(List<InputPart> parts, Progress progress) {
    long total = (long) parts.size() * PROGRESS_STEPS;
    for (int i = 0; i < parts.size(); i++) {
      long before = (long) i * PROGRESS_STEPS;
      readInput(parts.get(i), steps -> progress.report("Reading input", before + steps, total));
    }
    return build();
  }

  public Batch build() {
    partitions.values().forEach(PartitionRows::flush);
    return new Batch(
        type,
        keyGenerator,
        merger,
        List.copyOf(new TreeMap<>(partitions).values()),
        RowDecoders.createReader(type));
  }

  private void readInput(InputPart part, LongConsumer progress) {
    try (RowSource source = part.opener().open(type)) {
      try {
        long count = 0;
        for (GenericRecord row = source.readRow(); row != null; row = source.readRow()) {
          addRow(row);
          if (++count % REPORT_EVERY_ROWS == 0) {
            progress.accept((long) (source.getFractionRead() * (PROGRESS_STEPS - 1)));
          }
        }
      } catch (SchemaMismatchException e) {
        throw InputPart.createRejection(
            part.name() + ", " + source.describePosition(), String.valueOf(e.getMessage()));
      }
    } catch (IOException e) {
      throw InputPart.createRejection(part.name(), InputFiles.describeReadFailure(e));
    }
    progress.accept(PROGRESS_STEPS);
  }

  public void addRow(GenericRecord row) {
    if (operation == Operation.DELETE) {
      addUnconditionalDelete(row);
      return;
    }
    CharSequence key = keyGenerator.getRecordKey(row);
    boolean isDelete = deletePredicate.test(row);
    if (operation == Operation.UPSERT) {
      ordering.requireValues(row);
    } else if (isDelete) {
      return; // As in Hudi, a row marked as deleted is never stored.
    }
    addEntry(keyGenerator.getPartitionPath(row), key, isDelete, row);
  }

  /** Adds a delete of the row's key that ignores ordering values. */
  public void addUnconditionalDelete(GenericRecord row) {
    CharSequence key = keyGenerator.getRecordKey(row);
    addEntry(keyGenerator.getPartitionPath(row), key, true, null);
  }

  public void addEntry(
      String partition, CharSequence key, boolean isDelete, @Nullable GenericRecord row) {
    entry.reset();
    try {
      encoder.writeString(key);
      encoder.writeBoolean(isDelete);
      encoder.writeBoolean(row == null);
      if (row != null) {
        rowWriter.write(row, encoder);
      }
      encoder.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    addEncoded(partition, ByteBuffer.wrap(entry.toByteArray()));
  }

  /** Adds one of {@link PartitionRows#iterateEntries} from a batch of the same type. */
  public void addEncoded(String partition, ByteBuffer encoded) {
    if (++rowCount > MAX_ROWS) {
      throw new SchemaMismatchException(
          "one commit takes at most "
              + MAX_ROWS
              + " rows in this heap; split the input, or raise -Xmx");
    }
    partitions.computeIfAbsent(partition, this::newPartition).addEntry(encoded);
    sizeInBytes += encoded.remaining();
    if (sizeInBytes - flushedBytes > MAX_UNFLUSHED_BYTES) {
      partitions.values().forEach(PartitionRows::flush);
      flushedBytes = sizeInBytes;
    }
  }

  public long getRowCount() {
    return rowCount;
  }

  public long getSizeInBytes() {
    return sizeInBytes;
  }

  private PartitionRows newPartition(String path) {
    try {
      FileGroupId.requireValidPartition(path);
    } catch (GivewayException e) {
      throw new SchemaMismatchException(String.valueOf(e.getMessage()).replaceFirst("\\.$", ""));
    }
    return new PartitionRows(path, spill);
  }
}
