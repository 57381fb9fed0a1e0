package dev.giveway.records.internal.write;

import dev.giveway.files.WrittenFile;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.internal.parquet.patch.FilePatch;
import dev.giveway.internal.parquet.read.InputChunk;
import dev.giveway.records.internal.batch.Batch;
import dev.giveway.records.internal.batch.PartitionRows;
import dev.giveway.records.internal.read.BaseFileReader;
import dev.giveway.records.internal.schema.AvroSchemas;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.SchemaEvolution;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.avro.generic.GenericRecord;

/** Writes the files of one attempt to commit a batch. Thread-safe. */
public final class BatchFileWriter {
  private static final int SIZE_CHECK_ROWS = 64;

  /** More new rows than this are unlikely to fit a patch's memory. */
  private static final int MAX_PATCHED_ROWS = 200_000;

  /** The row count and size at which a new file is closed. */
  public record Limits(long maxRowCount, long maxSizeInBytes) {
    public static final Limits DEFAULT = new Limits(Integer.MAX_VALUE, 120L << 20);
  }

  private final Table table;
  private final Write write;
  private final Batch batch;
  private final ColumnType rowType;
  private final ColumnType fileType;
  private final ColumnType preservedType;
  private final Limits limits;
  private final OutputFormat format;
  private final AtomicInteger nextFileIndex = new AtomicInteger();

  public BatchFileWriter(Table table, Write write, Batch batch, ColumnType rowType, Limits limits) {
    this.table = table;
    this.write = write;
    this.batch = batch;
    this.rowType = ColumnType.of(SchemaEvolution.withFixedDecimals(rowType));
    this.fileType = ColumnType.of(AvroSchemas.addMetaColumns(this.rowType.schema()));
    this.preservedType =
        ColumnType.of(
            AvroSchemas.selectFields(
                fileType.schema(),
                name ->
                    !MetaColumns.isMetaColumn(name)
                        || BaseFileWriter.PRESERVED_META_COLUMNS.contains(name)));
    this.limits = limits;
    this.format = TableFormat.resolve(table, write.snapshot());
  }

  /** The independent tasks that put some of a partition's input rows in new files. */
  public List<Supplier<List<WrittenFile>>> createInsertTasks(PartitionRows input, BitSet rows) {
    List<Supplier<List<WrittenFile>>> tasks = new ArrayList<>();
    for (int row = rows.nextSetBit(0); row >= 0; ) {
      int first = row;
      for (long rowCount = 0; rowCount < limits.maxRowCount && row >= 0; rowCount++) {
        row = rows.nextSetBit(row + 1);
      }
      BitSet taskRows = rows.get(first, row < 0 ? input.getRowCount() : row);
      tasks.add(() -> writeNewFiles(input, first, taskRows));
    }
    return tasks;
  }

  private List<WrittenFile> writeNewFiles(PartitionRows input, int offset, BitSet rows) {
    List<WrittenFile> files = new ArrayList<>();
    PartitionRows.Cursor cursor = batch.createCursorFactory(input, rowType).get();
    for (int row = 0; row >= 0; ) {
      StoragePath path = write.newFile(input.getPartition());
      BaseFileWriter out = openWriter(table.storage(), path, path, format);
      try (out) {
        do {
          out.writeNewRow(cursor.seek(offset + row).getKey(), cursor.readRow());
          row = rows.nextSetBit(row + 1);
        } while (row >= 0
            && (out.getRowCount() % SIZE_CHECK_ROWS != 0
                || out.estimateSizeInBytes() < limits.maxSizeInBytes));
      } catch (SchemaMismatchException e) {
        throw Batch.createSchemaChangedException(e);
      }
      files.add(WrittenFile.created(path, getFileSize(table, path), out.getRowCount()));
    }
    return files;
  }

  /** Writes a file's next version. One that loses every row is written empty, as in Hudi. */
  public WrittenFile rewriteFile(FileEdit edit) {
    StoragePath path = write.newVersion(edit.file().group());
    boolean patchable =
        table.config().hasMetaColumns() && edit.positions().length <= MAX_PATCHED_ROWS;
    return (patchable ? patchFile(edit, path) : Optional.<WrittenFile>empty())
        .orElseGet(() -> convertFile(edit, path));
  }

  /** Copies the unchanged rows a column at a time, if they are stored in the table's own types. */
  private Optional<WrittenFile> patchFile(FileEdit edit, StoragePath path) {
    PartitionRows.Cursor cursor = batch.createCursorFactory(edit.input(), rowType).get();
    BitSet dropped = new BitSet();
    try (FilePatch patch = FilePatch.create()) {
      try (BaseFileWriter out =
          openWriter(patch.getScratchStorage(), FilePatch.REPLACEMENTS, path, format)) {
        for (int i = 0; i < edit.rows().length; i++) {
          if (edit.rows()[i] == FileEdit.DROP) {
            dropped.set(i);
          } else {
            out.writeNewRow(cursor.seek(edit.rows()[i]).getKey(), cursor.readRow());
          }
        }
      } catch (SchemaMismatchException e) {
        throw BaseFileReader.wrapMismatch(edit.file().path(), e);
      }
      int deleted = dropped.cardinality();
      return patch
          .apply(
              new InputChunk.File(table.storage(), edit.file().path(), edit.file().bytes()),
              edit.positions(),
              dropped,
              path,
              format)
          .map(file ->
              WrittenFile.rewritten(
                  edit.file(),
                  path,
                  file.sizeInBytes(),
                  file.rowCount(),
                  edit.rows().length - deleted,
                  deleted));
    }
  }

  /** Reads and writes every row, which converts old types to the table's. */
  private WrittenFile convertFile(FileEdit edit, StoragePath path) {
    PartitionRows.Cursor cursor = batch.createCursorFactory(edit.input(), rowType).get();
    int next = 0;
    long updated = 0;
    OutputFormat merged =
        OutputFormat.read(table.storage(), edit.file().path(), edit.file().bytes())
            .map(format::mergeInput)
            .orElse(format);
    BaseFileWriter out = openWriter(table.storage(), path, path, merged);
    try (out;
        BaseFileReader stored = new BaseFileReader(table.storage(), edit.file(), preservedType)) {
      int position = 0;
      for (GenericRecord row = stored.readRow(); row != null; row = stored.readRow(), position++) {
        if (next == edit.positions().length || edit.positions()[next] != position) {
          out.writeExistingRow(row);
        } else if (edit.rows()[next++] != FileEdit.DROP) {
          out.writeNewRow(cursor.seek(edit.rows()[next - 1]).getKey(), cursor.readRow());
          updated++;
        }
      }
    } catch (SchemaMismatchException e) {
      throw BaseFileReader.wrapMismatch(edit.file().path(), e);
    }
    return WrittenFile.rewritten(
        edit.file(), path, getFileSize(table, path), out.getRowCount(), updated, next - updated);
  }

  private BaseFileWriter openWriter(
      Storage storage, StoragePath path, StoragePath destination, OutputFormat fileFormat) {
    return new BaseFileWriter(
        table,
        storage,
        path,
        destination.parent().value(),
        fileType,
        fileFormat,
        write.instant(),
        nextFileIndex.getAndIncrement());
  }

  public static long getFileSize(Table table, StoragePath path) {
    return table.storage().stat(path).orElseThrow(() -> new MissingFileException(path)).bytes();
  }
}
