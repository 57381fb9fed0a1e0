package dev.giveway.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.Environment;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.records.internal.batch.Batch;
import dev.giveway.records.internal.batch.PartitionRows;
import dev.giveway.records.internal.input.InputPart;
import dev.giveway.records.internal.input.TypedSource;
import dev.giveway.records.internal.read.BaseFileReader;
import dev.giveway.records.internal.schema.AvroSchemas;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.SchemaEvolution;
import dev.giveway.records.internal.write.BaseFileWriter;
import dev.giveway.records.internal.write.BatchFileWriter;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import dev.giveway.timeline.InstantTime;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.avro.Schema;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;

/**
 * The staged file of an insert: a base file in all but the three meta columns that name its commit.
 * The commit writes those, and copies the other columns' bytes.
 */
final class StagedParquet {
  private static final ParquetProperties PROPERTIES =
      ParquetProperties.builder()
          .withSizeStatisticsEnabled(false)
          .withDictionaryEncoding(MetaColumns.SEQUENCE_NUMBER, false)
          .build();

  private StagedParquet() {}

  static void write(
      Table table, StoragePath path, OutputFormat format, Batch batch, PartitionRows rows) {
    ColumnType rowType = ColumnType.of(SchemaEvolution.withFixedDecimals(batch.type()));
    Environment environment = table.store().getEnvironment();
    PartitionRows.Cursor cursor = batch.createCursorFactory(rows, rowType).get();
    // Rows without a key keep the sequence numbers that they get here for keys, hence a random one.
    try (BaseFileWriter out =
        new BaseFileWriter(
            table,
            table.storage(),
            path,
            rows.getPartition(),
            ColumnType.of(AvroSchemas.addMetaColumns(rowType.schema())),
            format,
            InstantTime.at(environment.now(), ZoneOffset.UTC),
            environment.randomUuid().getLeastSignificantBits() & Long.MAX_VALUE)) {
      for (int row = 0; row < rows.getRowCount(); row++) {
        out.writeNewRow(cursor.seek(row).getKey(), cursor.readRow());
      }
    }
  }

  static Schema readSchema(Storage storage, StagedFile file) {
    String schema =
        ParquetFiles.readFooter(storage, file.path(), file.bytes())
            .getFileMetaData()
            .getKeyValueMetaData()
            .get("parquet.avro.schema");
    return AvroSchemas.removeMetaColumns(new Schema.Parser().parse(schema));
  }

  /** The rows of a file, for a table whose types have changed since it was staged. */
  static InputPart toInputPart(Storage storage, StagedFile file) {
    Schema schema = readSchema(storage, file);
    return new InputPart(
        "The staged file " + file.path(),
        schema,
        type -> {
          ColumnType staged = ColumnType.of(schema);
          BaseFileReader rows = new BaseFileReader(storage, file.path(), file.bytes(), staged);
          return new TypedSource(
              staged,
              type,
              rows::readConvertedRow,
              read -> read / (double) file.rows(),
              rows::close);
        });
  }

  /**
   * Makes a new base file of a staged one.
   *
   * @param fileIndex distinguishes its sequence numbers from those of the commit's other files
   */
  static WrittenFile copyFile(Table table, Write write, StagedFile file, int fileIndex) {
    Storage storage = table.storage();
    StoragePath path = write.newFile(file.partitions().get(0));
    Binary time = toBinary(write.instant().toString());
    Binary name = toBinary(path.name());
    String sequencePrefix = write.instant() + "_" + fileIndex + "_";
    Map<String, LongFunction<Binary>> metaValuesByColumn =
        table.config().hasMetaColumns()
            ? Map.of(
                MetaColumns.COMMIT_TIME, row -> time,
                MetaColumns.SEQUENCE_NUMBER, row -> toBinary(sequencePrefix + row),
                MetaColumns.FILE_NAME, row -> name)
            : Map.of();
    try (ParquetFileReader staged = ParquetFiles.openReader(storage, file.path(), file.bytes());
        SeekableInputStream in =
            ParquetFiles.toInputFile(storage, file.path(), file.bytes()).newStream();
        ParquetFileWriter out =
            ParquetFiles.create(storage, path, staged.getFileMetaData().getSchema())) {
      MessageType schema = staged.getFileMetaData().getSchema();
      out.start();
      long first = 0;
      for (BlockMetaData group : staged.getRowGroups()) {
        out.startBlock(group.getRowCount());
        for (ColumnChunkMetaData chunk : group.getColumns()) {
          ColumnDescriptor column = schema.getColumnDescription(chunk.getPath().toArray());
          LongFunction<Binary> metaValues = metaValuesByColumn.get(chunk.getPath().toDotString());
          if (metaValues == null) {
            out.appendColumnChunk(
                column,
                in,
                chunk,
                staged.readBloomFilter(chunk),
                staged.readColumnIndex(chunk),
                staged.readOffsetIndex(chunk));
          } else {
            writeColumn(out, column, chunk.getCodec(), metaValues, first, group.getRowCount());
          }
        }
        out.endBlock();
        first += group.getRowCount();
      }
      out.end(staged.getFileMetaData().getKeyValueMetaData());
    } catch (IOException e) {
      throw new StorageException(
          "The file " + file.path() + " cannot be copied to " + path + ": " + e.getMessage(), e);
    }
    return WrittenFile.created(path, BatchFileWriter.getFileSize(table, path), file.rows());
  }

  private static void writeColumn(
      ParquetFileWriter out,
      ColumnDescriptor column,
      CompressionCodecName codec,
      LongFunction<Binary> values,
      long first,
      long rows)
      throws IOException {
    MessageType singleColumnSchema = new MessageType("stamp", column.getPrimitiveType());
    try (ColumnChunkPageWriteStore pages =
            new ColumnChunkPageWriteStore(
                ParquetFiles.createCodecFactory().getCompressor(codec),
                singleColumnSchema,
                PROPERTIES.getAllocator(),
                PROPERTIES.getColumnIndexTruncateLength());
        ColumnWriteStore store = PROPERTIES.newColumnWriteStore(singleColumnSchema, pages)) {
      ColumnWriter writer = store.getColumnWriter(column);
      for (long row = first; row < first + rows; row++) {
        writer.write(values.apply(row), 0, column.getMaxDefinitionLevel());
        store.endRecord();
      }
      store.flush();
      pages.flushToFileWriter(out);
    }
  }

  private static Binary toBinary(String text) {
    return Binary.fromConstantByteArray(text.getBytes(UTF_8));
  }
}
