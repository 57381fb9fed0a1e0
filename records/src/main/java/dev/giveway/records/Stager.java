package dev.giveway.records;

import dev.giveway.GivewayException;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.records.internal.batch.Batch;
import dev.giveway.records.internal.batch.BatchBuilder;
import dev.giveway.records.internal.batch.PartitionRows;
import dev.giveway.records.internal.batch.SpillBuffer;
import dev.giveway.records.internal.input.InputPart;
import dev.giveway.records.internal.input.InputSchema;
import dev.giveway.records.internal.key.KeyGenerator;
import dev.giveway.records.internal.key.KeyGeneratorResolver;
import dev.giveway.records.internal.merge.RecordMerger;
import dev.giveway.records.internal.read.BaseFileReader;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.RecordConverter;
import dev.giveway.records.internal.schema.SchemaCompatibility;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import dev.giveway.records.internal.write.BatchFileWriter;
import dev.giveway.records.internal.write.TableFormat;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;

/**
 * Checks and encodes rows ahead of their commit, so that many processes can share the work of one
 * {@link TableWriter#commit}. Inserted rows are staged as Parquet, which the commit only copies.
 * Not thread-safe.
 */
public final class Stager implements AutoCloseable {
  private static final long MAX_FILE_ROWS = 1 << 20;
  private static final long MAX_FILE_BYTES = 128L << 20;

  /** Small, since one process can hold a stager for each core. */
  private static final long SPILL_THRESHOLD_BYTES = 8L << 20;

  private final Table table;
  private final Operation operation;
  private final ColumnType type;
  private final KeyGenerator keyGenerator;
  private final RecordMerger merger;
  private final StoragePath directory;
  private final OutputFormat format;
  private final RecordConverter rowConverter;
  private final RecordConverter deleteConverter;
  private final List<StagedFile> staged = new ArrayList<>();
  private final List<StoragePath> created = new ArrayList<>();
  private SpillBuffer spill = SpillBuffer.inTemporaryDirectory(SPILL_THRESHOLD_BYTES);
  private BatchBuilder batch;

  Stager(
      Table table, Snapshot snapshot, Operation operation, Schema schema, StoragePath directory) {
    this.table = table;
    this.operation = operation;
    this.directory = directory;
    this.format = TableFormat.resolve(table, snapshot);
    this.merger = RecordMerger.of(table.config());
    this.type =
        InputSchema.forWriting(BaseFileReader.readTableSchema(table, snapshot), schema, List.of());
    this.keyGenerator = KeyGeneratorResolver.resolve(table, snapshot, type);
    try {
      ColumnType given = ColumnType.of(schema);
      SchemaCompatibility.requireAssignable(given, type);
      this.rowConverter = RecordConverter.forInput(given, type);
      this.deleteConverter =
          RecordConverter.forInput(given, InputSchema.forDeleting(type, table.config()));
    } catch (SchemaMismatchException e) {
      throw InputPart.createRejection(
          "The rows do not fit the table", String.valueOf(e.getMessage()));
    }
    this.batch = new BatchBuilder(operation, type, keyGenerator, merger, spill);
  }

  /** Validates and buffers a row to insert or upsert. {@code row} is not retained. */
  public void add(GenericRecord row) {
    bufferRow(() -> batch.addRow(rowConverter.convertRow(row)));
  }

  /**
   * Removes the row's key whatever its ordering value, so that a later row with that key is new.
   * Only the key and partition columns need values.
   */
  public void delete(GenericRecord row) {
    if (operation != Operation.UPSERT) {
      throw GivewayException.refused(
          "An append to "
              + table.storage().location()
              + " cannot update or delete rows. Use an upsert.");
    }
    bufferRow(() -> batch.addUnconditionalDelete(deleteConverter.convertRow(row)));
  }

  private void bufferRow(Runnable step) {
    try {
      step.run();
    } catch (SchemaMismatchException e) {
      throw GivewayException.refused(
          SchemaMismatchException.escapeControlCharacters(
              "A row does not fit the table: " + e.getMessage() + "."));
    }
    if (batch.getRowCount() >= MAX_FILE_ROWS || batch.getSizeInBytes() >= MAX_FILE_BYTES) {
      writeStagedFiles();
    }
  }

  /**
   * Returns the files of all rows added since the last call, oldest first. The caller owns them.
   */
  public List<StagedFile> flush() {
    writeStagedFiles();
    table.storage().sync(created);
    List<StagedFile> files = List.copyOf(staged);
    staged.clear();
    created.clear();
    return files;
  }

  private void writeStagedFiles() {
    Batch full = batch.build();
    if (operation == Operation.INSERT) {
      for (PartitionRows partition : full.partitions()) {
        StoragePath path = newPath(".rows");
        StagedParquet.write(table, path, format, full, partition);
        addStagedFile(path, List.of(partition));
      }
    } else if (!full.partitions().isEmpty()) {
      StoragePath path = newPath(".changes");
      StagedChanges.write(table.storage(), path, full);
      addStagedFile(path, full.partitions());
    }
    spill.close();
    spill = SpillBuffer.inTemporaryDirectory(SPILL_THRESHOLD_BYTES);
    batch = new BatchBuilder(operation, type, keyGenerator, merger, spill);
  }

  private StoragePath newPath(String extension) {
    StoragePath path = directory.resolve(table.store().getEnvironment().randomUuid() + extension);
    created.add(path);
    return path;
  }

  private void addStagedFile(StoragePath path, List<PartitionRows> content) {
    staged.add(
        new StagedFile(
            operation,
            path,
            BatchFileWriter.getFileSize(table, path),
            content.stream().mapToLong(PartitionRows::getRowCount).sum(),
            content.stream().map(PartitionRows::getPartition).toList()));
  }

  /** Discards the rows that {@link #flush} has not returned. */
  @Override
  public void close() {
    spill.close();
    table.storage().deleteAll(created);
  }
}
