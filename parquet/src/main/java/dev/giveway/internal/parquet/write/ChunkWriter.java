package dev.giveway.internal.parquet.write;

import dev.giveway.internal.parquet.column.ByteArrayBuilder;
import dev.giveway.internal.parquet.column.ColumnVector;
import dev.giveway.internal.parquet.column.StoredPage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one column chunk, and buffers its compressed pages until they are written to the file. It
 * writes version 1 pages, which every reader supports: dictionary-encoded while that reduces the
 * size, and plain after that.
 */
public final class ChunkWriter {
  /**
   * Receives the plain-encoded values of each page; for a dictionary-encoded page, the distinct
   * ones.
   */
  public interface Observer {
    Observer NONE = (plain, from, count, nulls) -> {};

    void visitPage(byte[] plain, int from, int count, int nulls);
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Page(
      byte[] stored,
      int size,
      int entryCount,
      int rowCount,
      Statistics<?> bounds,
      Encoding encoding) {}

  @SuppressWarnings("deprecation") // Version 1 pages use this name for the encoding.
  private static final Encoding DICTIONARY = Encoding.PLAIN_DICTIONARY;

  /** A page's header and its entries in the indexes, roughly. */
  private static final int PAGE_OVERHEAD = 64;

  private final ColumnDescriptor leaf;
  private final CompressionCodecFactory.BytesInputCompressor compressor;
  private final Runnable cancellationCheck;
  private final List<Page> pages = new ArrayList<>();
  private @Nullable ChunkDictionary dictionary;
  private @Nullable DictionaryPage dictionaryPage;
  private @Nullable ColumnBloomFilter bloomFilter;
  private long storedBytes;
  private int pagesBeforeRange;

  public ChunkWriter(
      ColumnDescriptor leaf,
      CompressionCodecFactory.BytesInputCompressor compressor,
      int dictionaryBytes,
      Runnable cancellationCheck) {
    this.leaf = leaf;
    this.compressor = compressor;
    this.cancellationCheck = cancellationCheck;
    if (leaf.getPrimitiveType().getPrimitiveTypeName() != PrimitiveTypeName.BOOLEAN) {
      dictionary = new ChunkDictionary(dictionaryBytes, cancellationCheck);
    }
  }

  /** Call it before the first row. Parquet has no bloom filter for booleans. */
  public void enableBloomFilter() {
    if (leaf.getPrimitiveType().getPrimitiveTypeName() != PrimitiveTypeName.BOOLEAN) {
      bloomFilter = new ColumnBloomFilter(leaf.getPrimitiveType());
    }
  }

  /** Estimates the size of the chunk in the file. */
  public long estimateSizeInBytes() {
    return storedBytes + (dictionary == null ? 0 : dictionary.getPlainValues().size / 2);
  }

  /**
   * Chooses the encoding of a range of {@code order}. Append those rows before {@code pageBuilder}
   * is prepared for another range.
   *
   * @param chunkRows about how many rows the chunk will have in the end
   */
  public void prepareRows(PageBuilder pageBuilder, int[] order, int from, int to, long chunkRows) {
    pagesBeforeRange = pages.size();
    if (dictionary != null && !dictionary.addRows(pageBuilder, order, from, to, chunkRows)) {
      if (bloomFilter != null) {
        bloomFilter.expectValues(
            chunkRows
                * Math.max(1, pageBuilder.column.values.size() / pageBuilder.column.getRowCount()));
      }
      closeDictionary();
    }
  }

  /** Appends prepared rows, and returns their decoded size in bytes. */
  public long appendRows(
      PageBuilder pageBuilder, int[] order, int from, int to, Observer observer) {
    long decodedBytes = 0;
    for (int at = from; at < to; at += pageBuilder.rowCount) {
      cancellationCheck.run();
      if (dictionary != null && dictionary.size() > 0) {
        pageBuilder.fillPage(order, at, to, Long.MAX_VALUE);
        addDictionaryEncodedPage(pageBuilder, dictionary, observer);
      } else {
        StoredPage original = fillPlainPage(pageBuilder, order, at, to);
        addPlainPage(pageBuilder, original, observer);
      }
      decodedBytes +=
          pageBuilder.body.size + (long) ColumnVector.BYTES_PER_ENTRY * pageBuilder.entryCount;
    }
    return decodedBytes;
  }

  /**
   * Reuses the pages that {@code duplicate}, a writer of the same values, last appended, if they
   * are plain.
   */
  public boolean reusePages(ChunkWriter duplicate) {
    List<Page> added = duplicate.pages.subList(duplicate.pagesBeforeRange, duplicate.pages.size());
    if (duplicate.dictionary != null
        || bloomFilter != null
        || added.stream().anyMatch(page -> page.encoding != Encoding.PLAIN)) {
      return false;
    }
    closeDictionary();
    for (Page page : added) {
      Statistics<?> bounds = PageStatistics.copy(page.bounds, leaf.getPrimitiveType());
      addPage(
          new Page(page.stored, page.size, page.entryCount, page.rowCount, bounds, page.encoding));
    }
    return true;
  }

  /** Aligns the page with an input page if possible, and returns that input page. */
  private static @Nullable StoredPage fillPlainPage(
      PageBuilder pageBuilder, int[] order, int at, int to) {
    Map.Entry<Integer, StoredPage> next = pageBuilder.column.storedPages.ceilingEntry(order[at]);
    int gap = next == null ? to - at : next.getKey() - order[at];
    if (next == null || gap > 0) {
      pageBuilder.fillPlainPage(order, at, at + Math.min(gap, to - at));
      return null;
    }
    StoredPage page = next.getValue();
    pageBuilder.fillPage(
        order, at, at + Math.min(page.rowCount(), to - at), 2L * page.body().remaining());
    return page;
  }

  private void addDictionaryEncodedPage(
      PageBuilder pageBuilder, ChunkDictionary ids, Observer observer) {
    ByteArrayBuilder plain = pageBuilder.scratch;
    BitSet used = ids.encodePage(pageBuilder);
    int count =
        ids.copyValues(
            observer.equals(Observer.NONE) ? ids.findBoundCandidates(used) : used, plain);
    Statistics<?> bounds = computeStatistics(pageBuilder, plain, 0, count, observer);
    if (bounds.getNanCount() > 0) {
      // NaN sorts last. The bounds leave it out, and each one is counted.
      plain.size = 0;
      pageBuilder.column.values.writePlain(pageBuilder.slots, pageBuilder.nonNullCount, plain);
      bounds = computeStatistics(pageBuilder, plain, 0, pageBuilder.nonNullCount, Observer.NONE);
    }
    addPage(
        new Page(
            compress(pageBuilder.body),
            pageBuilder.body.size,
            pageBuilder.entryCount,
            pageBuilder.rowCount,
            bounds,
            DICTIONARY));
  }

  private void addPlainPage(
      PageBuilder pageBuilder, @Nullable StoredPage original, Observer observer) {
    ByteArrayBuilder body = pageBuilder.body;
    int levelBytes = body.size;
    pageBuilder.column.values.writePlain(pageBuilder.slots, pageBuilder.nonNullCount, body);
    Statistics<?> bounds =
        computeStatistics(pageBuilder, body, levelBytes, pageBuilder.nonNullCount, observer);
    if (bloomFilter != null && pageBuilder.nonNullCount > 0) {
      bloomFilter.addValues(body.array, levelBytes, pageBuilder.nonNullCount);
    }
    if (pageBuilder.column.values.type == PrimitiveTypeName.BOOLEAN) {
      packBooleans(body, levelBytes);
    }
    byte[] stored =
        original != null && original.hasContent(body)
            ? reuseOrCompress(original, pageBuilder)
            : compress(body);
    addPage(
        new Page(
            stored,
            body.size,
            pageBuilder.entryCount,
            pageBuilder.rowCount,
            bounds,
            Encoding.PLAIN));
  }

  /**
   * A file does not record its compression level. So input pages are reused only after
   * recompressing one has not made it smaller.
   */
  private byte[] reuseOrCompress(StoredPage original, PageBuilder pageBuilder) {
    if (pageBuilder.trustsStoredPages) {
      return original.copyStored();
    }
    byte[] recompressed = compress(pageBuilder.body);
    pageBuilder.trustsStoredPages =
        original.stored().remaining() <= recompressed.length + recompressed.length / 200;
    return recompressed;
  }

  private Statistics<?> computeStatistics(
      PageBuilder pageBuilder, ByteArrayBuilder plain, int from, int count, Observer observer) {
    int nulls = pageBuilder.entryCount - pageBuilder.nonNullCount;
    observer.visitPage(plain.array, from, count, nulls);
    return PageStatistics.of(leaf.getPrimitiveType(), plain.array, from, count, nulls);
  }

  private void addPage(Page page) {
    pages.add(page);
    storedBytes += page.stored.length + PAGE_OVERHEAD;
  }

  private static void packBooleans(ByteArrayBuilder body, int from) {
    int count = body.size - from;
    for (int i = 0; i < count; i++) {
      int bit = body.array[from + i] << (i % Byte.SIZE);
      int at = from + i / Byte.SIZE;
      body.array[at] = (byte) (i % Byte.SIZE == 0 ? bit : body.array[at] | bit);
    }
    body.size = from + (count + Byte.SIZE - 1) / Byte.SIZE;
  }

  /** Compresses the dictionary and frees its table. Any later page is plain. */
  public void closeDictionary() {
    if (dictionary != null && dictionary.size() > 0) {
      ByteArrayBuilder plain = dictionary.getPlainValues();
      if (bloomFilter != null) {
        bloomFilter.addValues(plain.array, 0, dictionary.size());
      }
      byte[] stored = compress(plain);
      storedBytes += stored.length + PAGE_OVERHEAD;
      dictionaryPage =
          new DictionaryPage(BytesInput.from(stored), plain.size, dictionary.size(), DICTIONARY);
    }
    dictionary = null;
  }

  /** Returns the compressed bytes in a new array of the exact length. */
  @SuppressWarnings("ReferenceEquality") // The uncompressed codec returns the page buffer itself.
  private byte[] compress(ByteArrayBuilder page) {
    try {
      BytesInput compressed = compressor.compress(BytesInput.from(page.array, 0, page.size));
      ByteBuffer stored = compressed.toInputStream().slice((int) compressed.size());
      byte[] array = stored.array();
      int from = stored.arrayOffset() + stored.position();
      return array != page.array && array.length == stored.remaining()
          ? array
          : Arrays.copyOfRange(array, from, from + stored.remaining());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void writeTo(ParquetFileWriter file) throws IOException {
    closeDictionary();
    file.startColumn(
        leaf, pages.stream().mapToLong(Page::entryCount).sum(), compressor.getCodecName());
    if (dictionaryPage != null) {
      file.writeDictionaryPage(dictionaryPage);
    }
    for (Page page : pages) {
      cancellationCheck.run();
      file.writeDataPage(
          page.entryCount,
          page.size,
          BytesInput.from(page.stored),
          page.bounds,
          page.rowCount,
          Encoding.RLE,
          Encoding.RLE,
          page.encoding);
    }
    if (bloomFilter != null) {
      file.addBloomFilterForPath(ColumnPath.get(leaf.getPath()), bloomFilter.build());
    }
    hideBoundsIfNaN(file);
    file.endColumn();
    pages.clear();
  }

  /**
   * parquet-java leaves NaN out of a chunk's bounds and counts it instead. Spark 3.5 knows no such
   * count and sorts NaN last, so with those bounds its filters would skip rows that match.
   */
  private void hideBoundsIfNaN(ParquetFileWriter file) {
    long nans = pages.stream().mapToLong(page -> Math.max(0, page.bounds.getNanCount())).sum();
    if (nans > 0) {
      file.invalidateStatistics(
          Statistics.getBuilderForReading(leaf.getPrimitiveType())
              .withNumNulls(pages.stream().mapToLong(page -> page.bounds.getNumNulls()).sum())
              .withNanCount(nans)
              .build());
    }
  }
}
