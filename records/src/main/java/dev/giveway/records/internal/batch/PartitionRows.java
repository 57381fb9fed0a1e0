package dev.giveway.records.internal.batch;

import static java.util.Objects.requireNonNull;

import dev.giveway.records.internal.merge.RecordMerger;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * The input rows of one partition, numbered in the order given. They stay encoded, in chunks that
 * {@link SpillBuffer} keeps, and cost four bytes of memory each.
 */
public final class PartitionRows {
  private static final int CHUNK_BYTES = 64 * 1024;

  /** A reader that moves ahead by no more rows than this fetches a whole chunk at a time. */
  private static final int MAX_SEQUENTIAL_GAP = 8;

  @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to box.
  private record Chunk(int firstRow, int[] ends, SpillBuffer.Block block) {
    int getStartOffset(int row) {
      return row == firstRow ? 0 : ends[row - firstRow - 1];
    }
  }

  private final String partition;
  private final SpillBuffer spill;
  private final TreeMap<Integer, Chunk> chunks = new TreeMap<>();
  private ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private IntStream.Builder bufferEndOffsets = IntStream.builder();
  private int rowCount;

  PartitionRows(String partition, SpillBuffer spill) {
    this.partition = partition;
    this.spill = spill;
  }

  public String getPartition() {
    return partition;
  }

  public int getRowCount() {
    return rowCount;
  }

  /**
   * Adds an Avro-encoded entry: the key, a delete flag, an unconditional delete flag, and the row
   * unless the latter is set.
   */
  void addEntry(ByteBuffer entry) {
    buffer.write(entry.array(), entry.arrayOffset() + entry.position(), entry.remaining());
    bufferEndOffsets.add(buffer.size());
    rowCount++;
    if (buffer.size() >= CHUNK_BYTES) {
      flush();
    }
  }

  /** Moves the buffered rows to the spill buffer, which makes them readable. */
  void flush() {
    if (buffer.size() > 0) {
      int[] ends = bufferEndOffsets.build().toArray();
      chunks.put(
          rowCount - ends.length,
          new Chunk(rowCount - ends.length, ends, spill.addBlock(buffer.toByteArray())));
      buffer = new ByteArrayOutputStream();
      bufferEndOffsets = IntStream.builder();
    }
  }

  /** What was added and flushed, in order. */
  public Iterator<ByteBuffer> iterateEntries() {
    return chunks.values().stream()
        .flatMap(chunk -> {
          byte[] bytes = chunk.block.read(0, chunk.ends[chunk.ends.length - 1]);
          return IntStream.range(chunk.firstRow, chunk.firstRow + chunk.ends.length)
              .mapToObj(row ->
                  ByteBuffer.wrap(
                      bytes,
                      chunk.getStartOffset(row),
                      chunk.getStartOffset(row + 1) - chunk.getStartOffset(row)));
        })
        .iterator();
  }

  /** A position among the rows, for one thread. */
  public final class Cursor implements RecordMerger.Change {
    private final DatumReader<GenericRecord> reader;
    private final UnaryOperator<GenericRecord> convert;
    private @Nullable BinaryDecoder decoder;
    private @Nullable Chunk loaded;
    private byte[] loadedBytes = new byte[0];
    private int position = -1;
    private Utf8 key = new Utf8();
    private boolean delete;
    private boolean unconditionalDelete;

    Cursor(DatumReader<GenericRecord> reader, UnaryOperator<GenericRecord> convert) {
      this.reader = reader;
      this.convert = convert;
    }

    public Cursor seek(int row) {
      Chunk chunk = loaded;
      if (chunk == null || row < chunk.firstRow || row >= chunk.firstRow + chunk.ends.length) {
        chunk = requireNonNull(chunks.floorEntry(row)).getValue();
        if (row > position && row - position <= MAX_SEQUENTIAL_GAP) {
          loadedBytes = chunk.block.read(0, chunk.ends[chunk.ends.length - 1]);
          loaded = chunk;
        }
      }
      position = row;
      int start = chunk.getStartOffset(row);
      int end = chunk.getStartOffset(row + 1);
      decoder =
          loaded != null && loaded.firstRow == chunk.firstRow
              ? DecoderFactory.get().binaryDecoder(loadedBytes, start, end - start, decoder)
              : DecoderFactory.get().binaryDecoder(chunk.block.read(start, end), decoder);
      try {
        key = decoder.readString(null);
        delete = decoder.readBoolean();
        unconditionalDelete = decoder.readBoolean();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return this;
    }

    /** The record key, which is empty in a table without one. */
    public Utf8 getKey() {
      return key;
    }

    @Override
    public boolean isDelete() {
      return delete;
    }

    @Override
    public boolean isUnconditionalDelete() {
      return unconditionalDelete;
    }

    /** Decodes the row, which can be done once after each seek. */
    @Override
    public GenericRecord readRow() {
      try {
        return convert.apply(reader.read(null, decoder));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
