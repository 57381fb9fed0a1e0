package dev.giveway.records.internal.read;

import dev.giveway.GivewayException;
import dev.giveway.files.BaseFile;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.bloom.KeyFooter;
import dev.giveway.records.internal.schema.AvroSchemas;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.RecordConverter;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import java.io.IOException;
import java.util.Comparator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.jspecify.annotations.Nullable;

/** Reads one base file under the table's types. Only the columns asked for are fetched. */
public final class BaseFileReader implements AutoCloseable {
  private final StoragePath path;
  private final ParquetFileReader file;
  private final ParquetRowReader rows;
  private final RecordConverter converter;
  private final boolean hasSameLayout;

  public BaseFileReader(Storage storage, BaseFile base, ColumnType type) {
    this(storage, base.path(), base.bytes(), type);
  }

  public BaseFileReader(Storage storage, StoragePath path, long sizeInBytes, ColumnType type) {
    this.path = path;
    this.file = ParquetFiles.openReader(storage, path, sizeInBytes);
    try {
      this.rows = new ParquetRowReader(file, name -> type.findField(name) != null);
      this.converter = RecordConverter.forStored(rows.getType(), type);
      this.hasSameLayout = rows.getType().isStoredLike(type);
    } catch (RuntimeException e) {
      close();
      throw wrapFailure(e);
    }
  }

  /** A snapshot's schema, which is that of its newest file if no commit records one. */
  public static @Nullable Schema readTableSchema(Table table, Snapshot snapshot) {
    return snapshot
        .schema()
        .or(() ->
            snapshot.files().stream()
                .max(Comparator.comparing(BaseFile::time))
                .map(file -> readFileSchema(table.storage(), file)))
        .orElse(null);
  }

  /** A file's own schema, without the meta columns. */
  public static Schema readFileSchema(Storage storage, BaseFile file) {
    try {
      return AvroSchemas.removeMetaColumns(
          ParquetColumn.ofRow(
                  ParquetFiles.readFooter(storage, file.path(), file.bytes())
                      .getFileMetaData()
                      .getSchema())
              .schema());
    } catch (SchemaMismatchException e) {
      throw wrapMismatch(file.path(), e);
    }
  }

  public long getRowCount() {
    return file.getRecordCount();
  }

  public KeyFooter readKeyFooter() {
    return KeyFooter.read(file.getFileMetaData().getKeyValueMetaData());
  }

  /** The next row, or null at the end. Access fields by position: its schema may be the file's. */
  public @Nullable GenericRecord readRow() {
    return readNextRow(hasSameLayout);
  }

  /** The next row with exactly the requested schema, which can require a copy. */
  public @Nullable GenericRecord readConvertedRow() {
    return readNextRow(false);
  }

  private @Nullable GenericRecord readNextRow(boolean skipConversion) {
    try {
      GenericRecord row = rows.readRow();
      return row == null || skipConversion ? row : converter.convertRow(row);
    } catch (IOException | RuntimeException e) {
      throw wrapFailure(e);
    }
  }

  private GivewayException wrapFailure(Exception cause) {
    return cause instanceof SchemaMismatchException mismatch
        ? wrapMismatch(path, mismatch)
        : ParquetFiles.toReadFailure(path, cause);
  }

  public static GivewayException wrapMismatch(StoragePath file, SchemaMismatchException mismatch) {
    return new GivewayException(
        GivewayException.Code.FAILED,
        "The rows of %s do not fit the table's schema: %s. Rewrite the file with the engine that wrote it."
            .formatted(file, mismatch.getMessage()),
        mismatch);
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw ParquetFiles.toReadFailure(path, e);
    }
  }
}
