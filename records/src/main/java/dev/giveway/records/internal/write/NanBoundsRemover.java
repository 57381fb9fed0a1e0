package dev.giveway.records.internal.write;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Supplier;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.jspecify.annotations.Nullable;

/**
 * Passes a Parquet file through, and removes from its footer the bounds of each column chunk that
 * contains NaN. parquet-java excludes NaN from the bounds and has no option to omit them. Spark
 * orders NaN above every number, so with those bounds it would skip rows that match a filter.
 */
final class NanBoundsRemover extends OutputStream {
  private static final int TRAILER_BYTES = Integer.BYTES + ParquetFileWriter.MAGIC.length;

  private final Supplier<OutputStream> opener;
  private OutputStream file = nullOutputStream();
  private @Nullable ByteArrayOutputStream tail;

  NanBoundsRemover(Supplier<OutputStream> opener) {
    this.opener = opener;
  }

  /** Creates the file, which parquet-java asks for only after it has accepted the schema. */
  OutputStream open() {
    file = opener.get();
    return this;
  }

  /** Buffers the rest of the file. Call it before the footer is written, if a NaN was. */
  void bufferTail() {
    tail = new ByteArrayOutputStream();
  }

  @Override
  public void write(int value) throws IOException {
    (tail == null ? file : tail).write(value);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    (tail == null ? file : tail).write(bytes, offset, length);
  }

  @Override
  public void close() throws IOException {
    try (OutputStream out = file) {
      if (tail != null) {
        byte[] bytes = tail.toByteArray();
        tail = null;
        writeTail(bytes, out);
      }
    }
  }

  private static void writeTail(byte[] bytes, OutputStream file) throws IOException {
    int footerEnd = bytes.length - TRAILER_BYTES;
    int footerLength = BytesUtils.readIntLittleEndian(bytes, footerEnd);
    int footerStart = footerEnd - footerLength;
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(bytes, footerStart, footerLength));
    for (RowGroup group : footer.getRow_groups()) {
      group.getColumns().forEach(NanBoundsRemover::removeBoundsIfNan);
    }
    ByteArrayOutputStream edited = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, edited);
    BytesUtils.writeIntLittleEndian(edited, edited.size());
    edited.write(ParquetFileWriter.MAGIC);
    file.write(bytes, 0, footerStart);
    edited.writeTo(file);
  }

  private static void removeBoundsIfNan(ColumnChunk chunk) {
    Statistics statistics = chunk.getMeta_data().getStatistics();
    if (statistics != null && statistics.getNan_count() > 0) {
      chunk
          .getMeta_data()
          .setStatistics(
              new Statistics()
                  .setNull_count(statistics.getNull_count())
                  .setNan_count(statistics.getNan_count()));
      chunk.unsetColumn_index_offset();
      chunk.unsetColumn_index_length();
    }
  }
}
