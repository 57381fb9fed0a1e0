package dev.giveway.records;

import dev.giveway.files.BaseFile;
import dev.giveway.internal.table.TableOperation;
import dev.giveway.records.internal.read.BaseFileReader;
import dev.giveway.records.internal.schema.AvroSchemas;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.storage.Storage;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import java.util.Iterator;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of one snapshot, file by file, under that snapshot's schema. Values are as Avro
 * stores them: text is a {@link CharSequence}, and a date is its day number.
 */
public final class TableReader {
  private final Table table;
  private final Snapshot snapshot;
  private final @Nullable Schema schema;

  private TableReader(Table table, Snapshot snapshot, @Nullable Schema schema) {
    this.table = table;
    this.snapshot = snapshot;
    this.schema = schema;
  }

  /** Reads the table as it is now. */
  public static TableReader on(Table table) {
    return on(table, table.snapshot());
  }

  /** Reads {@code snapshot}. Rejects a table whose features do not support reading rows. */
  public static TableReader on(Table table, Snapshot snapshot) {
    snapshot.getCapabilities().requireSupported(TableOperation.READ_ROWS);
    Schema schema = BaseFileReader.readTableSchema(table, snapshot);
    return new TableReader(
        table, snapshot, schema == null ? null : AvroSchemas.getRowType(schema).schema());
  }

  /** Puts Hudi's five meta columns first. They are null in a table that does not fill them. */
  public TableReader withMetaColumns() {
    return new TableReader(
        table, snapshot, schema == null ? null : AvroSchemas.addMetaColumns(schema));
  }

  /** The schema of the rows. An empty table can lack one. */
  public Optional<Schema> schema() {
    return Optional.ofNullable(schema);
  }

  /** Passes every row to {@code action}. */
  public void forEach(Consumer<? super GenericRecord> action) {
    try (Stream<GenericRecord> rows = rows()) {
      rows.forEach(action);
    }
  }

  /** The rows, fetched as they are used. Close the stream unless it is read to its end. */
  public Stream<GenericRecord> rows() {
    if (schema == null) {
      return Stream.empty();
    }
    RowSpliterator rows =
        new RowSpliterator(table.storage(), snapshot.files().iterator(), ColumnType.of(schema));
    return StreamSupport.stream(rows, false).onClose(rows::closeFile);
  }

  private static final class RowSpliterator
      extends Spliterators.AbstractSpliterator<GenericRecord> {
    private final Storage storage;
    private final Iterator<BaseFile> files;
    private final ColumnType type;
    private @Nullable BaseFileReader reader;

    RowSpliterator(Storage storage, Iterator<BaseFile> files, ColumnType type) {
      super(Long.MAX_VALUE, Spliterator.ORDERED | Spliterator.NONNULL);
      this.storage = storage;
      this.files = files;
      this.type = type;
    }

    @Override
    public boolean tryAdvance(Consumer<? super GenericRecord> action) {
      while (reader != null || files.hasNext()) {
        if (reader == null) {
          reader = new BaseFileReader(storage, files.next(), type);
        }
        GenericRecord row = reader.readConvertedRow();
        if (row != null) {
          action.accept(row);
          return true;
        }
        closeFile();
      }
      return false;
    }

    void closeFile() {
      if (reader != null) {
        reader.close();
        reader = null;
      }
    }
  }
}
