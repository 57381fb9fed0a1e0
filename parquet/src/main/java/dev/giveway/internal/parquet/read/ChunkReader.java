package dev.giveway.internal.parquet.read;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.column.ColumnVector;
import dev.giveway.internal.parquet.column.StoredPage;
import dev.giveway.internal.parquet.schema.LeafSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** Appends ranges of rows to a column, a page at a time, so no chunk need fit in memory. */
public final class ChunkReader {
  /** A page may decompress to this size even if the footer gives a smaller size for its chunk. */
  private static final long MIN_PAGE_SIZE_LIMIT = 16L << 20;

  private final ColumnVector column;
  private final Runnable cancellationCheck;
  private final PageDecoder page;

  private final @Nullable CompressionCodecName reusableCodec;

  /** Plain pages in {@code reusableCodec} are also kept as they are stored. */
  public ChunkReader(
      ColumnVector column,
      @Nullable CompressionCodecName reusableCodec,
      Runnable cancellationCheck) {
    this.column = column;
    this.reusableCodec = reusableCodec;
    this.cancellationCheck = cancellationCheck;
    page = new PageDecoder(column.values);
  }

  public void read(
      InputChunk chunk, LeafSource source, ChunkInputStream.Window fetched, long from, long to) {
    page.startChunk(chunk.leaf, source);
    try (ChunkInputStream in = new ChunkInputStream(chunk, fetched)) {
      Cursor cursor = new Cursor(chunk, source, in, from, to);
      do {
        cancellationCheck.run(); // Outside the try block: a cancellation is not a read failure.
        try {
          cursor.readNextPage();
        } catch (IOException | RuntimeException e) {
          throw ParquetFiles.toReadFailure(chunk.file.path(), e);
        }
      } while (!cursor.done);
    }
  }

  private final class Cursor {
    private final InputChunk chunk;
    private final LeafSource source;
    private final ChunkInputStream in;
    private final long from;
    private final long to;
    private final boolean flat;
    private InputChunk.PagePosition first;
    private long rowCount;
    private long entryCount;
    private boolean done;

    Cursor(InputChunk chunk, LeafSource source, ChunkInputStream in, long from, long to) {
      this.chunk = chunk;
      this.source = source;
      this.in = in;
      this.from = from;
      this.to = to;
      flat = chunk.leaf.getMaxRepetitionLevel() == 0;
      first = chunk.findPageBefore(from);
    }

    void readNextPage() throws IOException {
      InputChunk.PagePosition here =
          new InputChunk.PagePosition(in.getPosition(), rowCount, entryCount);
      PageHeader header = Util.readPageHeader(in);
      if (header.getType() == PageType.DICTIONARY_PAGE && source.hasValues()) {
        ByteBuffer body =
            decompressPage(readCompressedPage(header), header.getUncompressed_page_size());
        page.readDictionary(body, header.getDictionary_page_header().getNum_values());
      } else if (here.offset() < first.offset()) {
        // The first page header was read only to find a dictionary page.
        in.skipTo(first.offset());
        rowCount = first.rowCount();
        entryCount = first.entryCount();
      } else if (header.getType() == PageType.DATA_PAGE
          || header.getType() == PageType.DATA_PAGE_V2) {
        readDataPage(header, here);
      } else {
        in.skipTo(in.getPosition() + header.getCompressed_page_size());
      }
    }

    private void readDataPage(PageHeader header, InputChunk.PagePosition here) throws IOException {
      int count =
          header.getType() == PageType.DATA_PAGE
              ? header.getData_page_header().getNum_values()
              : header.getData_page_header_v2().getNum_values();
      entryCount += count;
      if (count < 0 || entryCount > chunk.entryCount) {
        throw new IOException(
            "the column "
                + chunk.getQuotedName()
                + " has more values than the "
                + chunk.entryCount
                + " in its footer");
      }
      first = rowCount <= from ? here : first;
      if (count == 0 || (flat && entryCount <= from)) {
        in.skipTo(in.getPosition() + header.getCompressed_page_size());
        rowCount += count;
      } else {
        int firstRow = column.getRowCount();
        ByteBuffer stored = readCompressedPage(header);
        ByteBuffer body = decodePage(header, stored.duplicate(), count);
        appendEntries(count);
        int added = column.getRowCount() - firstRow;
        if (chunk.codec == reusableCodec
            && header.getType() == PageType.DATA_PAGE
            && header.getData_page_header().getEncoding()
                == org.apache.parquet.format.Encoding.PLAIN
            && added > 0
            && StoredPage.isReusable(body.remaining(), added)) {
          column.storedPages.put(firstRow, new StoredPage(firstRow, added, body, stored));
        }
      }
      boolean atEnd = entryCount == chunk.entryCount;
      if (rowCount > chunk.rowCount || (atEnd && rowCount < chunk.rowCount)) {
        throw chunk.createRowCountException(rowCount);
      }
      // A repeated row can continue in the next page, so it ends only when the next row starts.
      done = atEnd || rowCount > to || (flat && rowCount == to);
      if (done) {
        chunk.cachePagePositions(first, here);
      }
    }

    /** Decodes a data page, and returns its decompressed body. */
    private ByteBuffer decodePage(PageHeader header, ByteBuffer stored, int count)
        throws IOException {
      int size = header.getUncompressed_page_size();
      if (header.getType() == PageType.DATA_PAGE) {
        DataPageHeader v1 = header.getData_page_header();
        ByteBuffer body = decompressPage(stored, size);
        ByteBuffer rest = body.duplicate();
        page.readLevelsV1(
            rest,
            count,
            Encoding.valueOf(v1.getRepetition_level_encoding().name()),
            Encoding.valueOf(v1.getDefinition_level_encoding().name()));
        page.values(rest, count, Encoding.valueOf(v1.getEncoding().name()));
        return body;
      }
      DataPageHeaderV2 v2 = header.getData_page_header_v2();
      page.readLevelsV2(
          stored,
          count,
          v2.getRepetition_levels_byte_length(),
          v2.getDefinition_levels_byte_length());
      ByteBuffer body =
          v2.isIs_compressed() ? decompressPage(stored, size - stored.position()) : stored;
      page.values(body.duplicate(), count, Encoding.valueOf(v2.getEncoding().name()));
      return body;
    }

    private void appendEntries(int count) throws IOException {
      int[] slots = page.getSlots();
      if (flat) {
        column.addRows(
            slots, (int) Math.max(0, from - rowCount), (int) Math.min(count, to - rowCount));
        rowCount += count;
        return;
      }
      int[] repetitions = page.getRepetitions();
      if (rowCount == 0 && repetitions[0] != 0) {
        throw new IOException("the column " + chunk.getQuotedName() + " starts inside a row");
      }
      for (int i = 0; i < count; i++) {
        rowCount += repetitions[i] == 0 ? 1 : 0;
        if (rowCount > from && rowCount <= to && repetitions[i] <= source.maxRepetitionLevel()) {
          column.addEntry(slots[i], repetitions[i]);
        }
      }
    }

    private ByteBuffer readCompressedPage(PageHeader header) throws IOException {
      ByteBuffer stored = in.readBuffer(header.getCompressed_page_size());
      if (header.isSetCrc()) {
        CRC32 crc = new CRC32();
        crc.update(stored.duplicate());
        if ((int) crc.getValue() != header.getCrc()) {
          throw new IOException(
              "a page of the column " + chunk.getQuotedName() + " fails its checksum");
        }
      }
      return stored;
    }

    private ByteBuffer decompressPage(ByteBuffer stored, int size) throws IOException {
      if (size < 0 || size > Math.max(MIN_PAGE_SIZE_LIMIT, chunk.uncompressedBytes)) {
        throw new IOException(
            "a page of the column "
                + chunk.getQuotedName()
                + " has the invalid uncompressed size "
                + size);
      }
      if (chunk.codec == CompressionCodecName.UNCOMPRESSED) {
        return stored;
      }
      ByteBuffer body = column.bufferPool.allocatePage(size);
      ParquetFiles.createCodecFactory()
          .getDecompressor(chunk.codec)
          .decompress(stored, stored.remaining(), body, size);
      return body.flip();
    }
  }
}
