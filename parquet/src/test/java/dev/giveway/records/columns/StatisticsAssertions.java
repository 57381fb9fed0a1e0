package dev.giveway.records.columns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Checks a file's statistics and page indexes against its values. */
public final class StatisticsAssertions {
  private StatisticsAssertions() {}

  public static void assertStatisticsCorrect(TestFiles files, StoragePath path) throws IOException {
    try (ParquetFileReader reader =
        ParquetFiles.openReader(files.storage, path, files.getFileSize(path))) {
      MessageType schema = reader.getFileMetaData().getSchema();
      for (BlockMetaData block : reader.getRowGroups()) {
        var store =
            new ColumnReadStoreImpl(
                reader.readNextRowGroup(),
                new DummyRecordConverter(schema).getRootConverter(),
                schema,
                null);
        for (ColumnChunkMetaData chunk : block.getColumns()) {
          ColumnReader values =
              store.getColumnReader(schema.getColumnDescription(chunk.getPath().toArray()));
          check(chunk, values, reader.readOffsetIndex(chunk), reader.readColumnIndex(chunk));
        }
      }
    }
  }

  private static void check(
      ColumnChunkMetaData chunk, ColumnReader values, OffsetIndex offsets, ColumnIndex index) {
    PrimitiveType type = chunk.getPrimitiveType();
    List<Statistics<?>> pages = new ArrayList<>();
    long row = -1;
    for (long i = 0; i < chunk.getValueCount(); i++, values.consume()) {
      row += values.getCurrentRepetitionLevel() == 0 ? 1 : 0;
      if (pages.size() < offsets.getPageCount() && offsets.getFirstRowIndex(pages.size()) == row) {
        pages.add(Statistics.createStats(type));
      }
      addValue(values, pages.get(pages.size() - 1));
    }
    assertThat(pages).hasSize(offsets.getPageCount());
    Statistics<?> all = Statistics.createStats(type);
    pages.forEach(all::mergeStatistics);
    if (type.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
      return; // Parquet defines no order for it.
    }
    assertThat(chunk.getStatistics().getNumNulls()).isEqualTo(all.getNumNulls());
    if (all.getNanCount() > 0) {
      assertThat(chunk.getStatistics().getNanCount()).isEqualTo(all.getNanCount());
      // A bound that left NaN out would make Spark, which sorts it last, skip those rows.
      assertThat(chunk.getStatistics().hasNonNullValue()).isFalse();
      assertThat(index).isNull();
      return;
    }
    assertThat(chunk.getStatistics().hasNonNullValue()).isEqualTo(all.hasNonNullValue());
    if (all.hasNonNullValue()) {
      assertSame(all, chunk.getStatistics().getMinBytes(), chunk.getStatistics().getMaxBytes());
    }
    for (int i = 0; i < pages.size(); i++) {
      Statistics<?> page = pages.get(i);
      assertThat(index.getNullCounts().get(i)).isEqualTo(page.getNumNulls());
      assertThat(index.getNullPages().get(i)).isEqualTo(!page.hasNonNullValue());
      if (page.hasNonNullValue()) {
        assertSame(
            page, toBytes(index.getMinValues().get(i)), toBytes(index.getMaxValues().get(i)));
      }
    }
  }

  private static byte[] toBytes(ByteBuffer buffer) {
    return Binary.fromConstantByteBuffer(buffer).getBytes();
  }

  private static void assertSame(Statistics<?> expected, byte[] min, byte[] max) {
    assertSame(expected.type(), expected.getMinBytes(), min);
    assertSame(expected.type(), expected.getMaxBytes(), max);
  }

  /** One decimal has encodings of several lengths. */
  private static void assertSame(PrimitiveType type, byte[] expected, byte[] actual) {
    if (type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY) {
      assertThat(Binary.fromConstantByteArray(actual))
          .usingComparator(type.<Binary>comparator())
          .isEqualTo(Binary.fromConstantByteArray(expected));
    } else {
      assertThat(actual).isEqualTo(expected);
    }
  }

  private static void addValue(ColumnReader values, Statistics<?> page) {
    if (values.getCurrentDefinitionLevel() < values.getDescriptor().getMaxDefinitionLevel()) {
      page.incrementNumNulls();
      return;
    }
    switch (page.type().getPrimitiveTypeName()) {
      case BOOLEAN -> page.updateStats(values.getBoolean());
      case INT32 -> page.updateStats(values.getInteger());
      case INT64 -> page.updateStats(values.getLong());
      case FLOAT -> page.updateStats(values.getFloat());
      case DOUBLE -> page.updateStats(values.getDouble());
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> page.updateStats(values.getBinary());
    }
  }
}
