package dev.giveway.internal.parquet.read;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** One column chunk of an input: its byte range, and the page positions of the last read. */
public final class InputChunk {
  /** The file that holds a chunk. */
  public record File(Storage storage, StoragePath path, long sizeInBytes) {
    SeekableInputStream open() throws IOException {
      return ParquetFiles.toInputFile(storage, path, sizeInBytes).newStream();
    }
  }

  /** The start of a page, and how many rows and entries begin before it. */
  record PagePosition(long offset, long rowCount, long entryCount) {}

  public final File file;
  final ColumnDescriptor leaf;
  final CompressionCodecName codec;
  public final long start;
  public final long end;
  public final long uncompressedBytes;
  final long entryCount;
  final long rowCount;

  // Two threads can read a chunk concurrently. The positions that either caches are valid.
  private volatile List<PagePosition> pagePositions = List.of();

  /** The last result of {@link #hasSameBytesAs}, which each batch of a large chunk requests. */
  private volatile @Nullable Comparison compared;

  private record Comparison(InputChunk other, boolean same) {}

  public static InputChunk of(File file, ColumnDescriptor leaf, ColumnChunk chunk, long rows) {
    if (!chunk.isSetMeta_data() || chunk.isSetCrypto_metadata()) {
      throw new ParquetDecodingException(
          "the column '%s' is encrypted, or missing from its footer"
              .formatted(String.join(".", leaf.getPath())));
    }
    return new InputChunk(file, leaf, chunk.getMeta_data(), rows);
  }

  private InputChunk(File file, ColumnDescriptor leaf, ColumnMetaData chunk, long rowCount) {
    this.file = file;
    this.leaf = leaf;
    this.rowCount = rowCount;
    codec = CompressionCodecName.fromParquet(chunk.getCodec());
    long dictionary = chunk.getDictionary_page_offset();
    long data = chunk.getData_page_offset();
    start = dictionary > 0 && dictionary < data ? dictionary : data;
    end = start + chunk.getTotal_compressed_size();
    uncompressedBytes = chunk.getTotal_uncompressed_size();
    entryCount = chunk.getNum_values();
    if (!chunk.getPath_in_schema().equals(Arrays.asList(leaf.getPath()))
        || start < 0
        || end < start
        || end > file.sizeInBytes
        || uncompressedBytes < 0) {
      throw new ParquetDecodingException(
          "its footer has an invalid path, size or byte range [%d, %d) for the column %s"
              .formatted(start, end, getQuotedName()));
    }
    if (entryCount < rowCount
        || (entryCount > rowCount && (rowCount == 0 || leaf.getMaxRepetitionLevel() == 0))) {
      throw createRowCountException(entryCount);
    }
  }

  /** Whether both chunks have the same size, codec and entry count. */
  boolean hasSameMetadata(InputChunk other) {
    return end - start == other.end - other.start
        && codec == other.codec
        && entryCount == other.entryCount;
  }

  /** Compares the stored bytes with those of a chunk that this {@link #hasSameMetadata}. */
  @SuppressWarnings("ReferenceEquality")
  public boolean hasSameBytesAs(
      InputChunk other, ChunkInputStream.Window fetched, Runnable cancellationCheck) {
    Comparison known = compared;
    if (known == null || known.other != other) {
      known =
          new Comparison(
              other,
              this == other || ChunkInputStream.areEqual(this, other, fetched, cancellationCheck));
      compared = known;
    }
    return known.same;
  }

  ParquetDecodingException createRowCountException(long actualRowCount) {
    return new ParquetDecodingException(
        "the column %s has %d rows where the footer counts %d"
            .formatted(getQuotedName(), actualRowCount, rowCount));
  }

  String getQuotedName() {
    return "'" + String.join(".", leaf.getPath()) + "'";
  }

  /** The last cached page position at or before {@code row}. */
  PagePosition findPageBefore(long row) {
    PagePosition best = new PagePosition(start, 0, 0);
    for (PagePosition position : pagePositions) {
      best = position.rowCount <= row ? position : best;
    }
    return best;
  }

  /** Caches the first and last page of a read, since the next read starts at or after the first. */
  void cachePagePositions(PagePosition first, PagePosition last) {
    pagePositions = List.of(first, last);
  }
}
