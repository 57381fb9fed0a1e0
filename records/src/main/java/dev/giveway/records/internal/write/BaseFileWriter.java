package dev.giveway.records.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.bloom.KeyFooter;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** Writes one base file, filling in the meta columns and the key entries of the footer. */
public final class BaseFileWriter implements AutoCloseable {
  /** A row group is buffered in memory, so this bounds the memory of each open file. */
  private static final long ROW_GROUP_BYTES = 32L << 20;

  /** The leading meta columns, which a row keeps when its file is rewritten. */
  static final List<String> PRESERVED_META_COLUMNS =
      List.of(MetaColumns.COMMIT_TIME, MetaColumns.SEQUENCE_NUMBER, MetaColumns.RECORD_KEY);

  private final StoragePath path;
  private final ParquetWriter<@Nullable Object[]> parquet;
  private final KeyFooter.@Nullable Builder keys;
  private final @Nullable Object[] values;
  private final Utf8 time;
  private final String sequencePrefix;
  private long rowCount;

  /**
   * Creates the file.
   *
   * @param fileType the row type with the meta columns, which stay null in a table that has none
   * @param fileIndex distinguishes this file's sequence numbers from those of the commit's other
   *     files
   */
  public BaseFileWriter(
      Table table,
      Storage storage,
      StoragePath path,
      String partition,
      ColumnType fileType,
      OutputFormat format,
      InstantTime time,
      long fileIndex) {
    this.path = path;
    this.time = new Utf8(time.toString());
    this.sequencePrefix = time + "_" + fileIndex + "_";
    this.values = new Object[fileType.children().size()];
    this.keys = table.config().hasMetaColumns() ? KeyFooter.builder(format.keyFilter()) : null;
    if (keys != null) {
      values[MetaColumns.NAMES.indexOf(MetaColumns.PARTITION_PATH)] = new Utf8(partition);
      values[MetaColumns.NAMES.indexOf(MetaColumns.FILE_NAME)] = new Utf8(path.name());
    }
    NanBoundsRemover file = new NanBoundsRemover(() -> storage.create(path));
    Builder builder =
        new Builder(
            ParquetFiles.toOutputFile(path, file::open),
            new RowWriteSupport(
                fileType, keys == null ? Map::of : keys::buildEntries, file::bufferTail));
    format.bloomFilterColumns().forEach(column -> builder.withBloomFilterEnabled(column, true));
    try {
      parquet =
          builder
              .withConf(ParquetFiles.createConfiguration())
              .withCodecFactory(ParquetFiles.createCodecFactory())
              .withCompressionCodec(format.codec())
              .withAdaptiveBloomFilterEnabled(true)
              .withStatisticsTruncateLength(ParquetFiles.MAX_BOUND_BYTES)
              .withRowGroupSize(ROW_GROUP_BYTES)
              .withMinRowCountForPageSizeCheck(10)
              .withSizeStatisticsEnabled(false)
              .withDictionaryEncoding(MetaColumns.SEQUENCE_NUMBER, false)
              .withDictionaryEncoding(MetaColumns.RECORD_KEY, false)
              .build();
    } catch (IOException e) {
      throw wrapFailure(e);
    }
  }

  /**
   * Adds a row of this commit. One without a key gets its sequence number for a key, as in Hudi.
   */
  public void writeNewRow(Utf8 key, GenericRecord row) {
    if (keys != null) {
      Utf8 sequence = new Utf8((sequencePrefix + rowCount).getBytes(UTF_8));
      values[0] = time;
      values[1] = sequence;
      values[2] = key.getByteLength() == 0 ? sequence : key;
    }
    writeRow(row, 0);
  }

  /** Adds an unchanged row, which starts with the {@link #PRESERVED_META_COLUMNS} columns. */
  void writeExistingRow(GenericRecord stored) {
    for (int i = 0; i < PRESERVED_META_COLUMNS.size(); i++) {
      values[i] = stored.get(i);
    }
    writeRow(stored, PRESERVED_META_COLUMNS.size());
  }

  private void writeRow(GenericRecord row, int firstColumn) {
    for (int i = MetaColumns.COUNT; i < values.length; i++) {
      values[i] = row.get(firstColumn + i - MetaColumns.COUNT);
    }
    if (keys != null && values[2] instanceof Utf8 key) {
      keys.add(key.getBytes(), 0, key.getByteLength());
    }
    try {
      parquet.write(values);
    } catch (IOException e) {
      throw wrapFailure(e);
    }
    rowCount++;
  }

  long getRowCount() {
    return rowCount;
  }

  long estimateSizeInBytes() {
    return parquet.getDataSize();
  }

  private GivewayException wrapFailure(IOException cause) {
    return new StorageException(
        "The file " + path + " cannot be written: " + cause.getMessage(), cause);
  }

  @Override
  public void close() {
    try {
      parquet.close();
    } catch (IOException e) {
      throw wrapFailure(e);
    }
  }

  private static final class Builder extends ParquetWriter.Builder<@Nullable Object[], Builder> {
    private final RowWriteSupport support;

    Builder(OutputFile file, RowWriteSupport support) {
      super(file);
      this.support = support;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    protected WriteSupport<@Nullable Object[]> getWriteSupport(ParquetConfiguration configuration) {
      return support;
    }

    @Override
    @SuppressWarnings("deprecation") // Abstract, though deprecated.
    protected WriteSupport<@Nullable Object[]> getWriteSupport(Configuration configuration) {
      return support;
    }
  }
}
