package dev.giveway.records.internal.read;

import static java.util.Objects.requireNonNull;

import dev.giveway.records.internal.schema.ColumnType;
import java.io.IOException;
import java.util.function.Predicate;
import org.apache.avro.generic.GenericRecord;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads some columns of an open Parquet file as rows of the file's own types. */
public final class ParquetRowReader extends RecordMaterializer<GenericRecord> {
  private final ParquetFileReader file;
  private final MessageType columns;
  private final ColumnType type;
  private final GroupConverter converter;
  private @Nullable RecordReader<GenericRecord> rowGroup;
  private @Nullable PageReadStore pages;
  private @Nullable GenericRecord current;
  private long remainingRowCount;

  public ParquetRowReader(ParquetFileReader file, Predicate<String> columnFilter) {
    MessageType all = file.getFileMetaData().getSchema();
    this.file = file;
    this.columns =
        new MessageType(
            all.getName(),
            all.getFields().stream().filter(field -> columnFilter.test(field.getName())).toList());
    ParquetColumn row = ParquetColumn.ofRow(columns);
    this.type = ColumnType.of(row.schema());
    this.converter =
        row.converter().apply(value -> current = (GenericRecord) value).asGroupConverter();
    file.setRequestedSchema(columns);
  }

  public ColumnType getType() {
    return type;
  }

  /** The next row, or null at the end. */
  public @Nullable GenericRecord readRow() throws IOException {
    while (remainingRowCount == 0) {
      if (pages != null) {
        pages.close();
      }
      pages = file.readNextRowGroup();
      if (pages == null) {
        return null;
      }
      remainingRowCount = pages.getRowCount();
      rowGroup =
          new ColumnIOFactory(file.getFileMetaData().getCreatedBy())
              .getColumnIO(columns)
              .getRecordReader(pages, this);
    }
    remainingRowCount--;
    return requireNonNull(rowGroup).read();
  }

  @Override
  public @Nullable GenericRecord getCurrentRecord() {
    return current;
  }

  @Override
  public GroupConverter getRootConverter() {
    return converter;
  }
}
