package dev.giveway.internal.parquet.rewrite;

import dev.giveway.internal.parquet.read.RowRange;
import dev.giveway.internal.parquet.read.Segment;
import dev.giveway.internal.parquet.schema.OutputColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Divides a rewrite's memory: a third for the open row group, and the rest for one batch. */
public record MemoryBudget(
    OutputColumns outputColumns, RewriteOptions options, CompressionCodecName codec) {
  /** Keeps a batch's rows and entries countable in an int. */
  private static final long MAX_BATCH_BYTES = 16L << 30;

  /** Without a sort nothing is gained from larger batches. */
  private static final long MAX_UNSORTED_BATCH_BYTES = 96L << 20;

  private static final int SORT_BYTES_PER_ROW = 32;
  private static final int MAX_DICTIONARY_BYTES = 8 << 20;
  private static final int MIN_DICTIONARY_BYTES = 1 << 12;

  long getRowGroupBytes() {
    return Math.min(options.rowGroupBytes(), options.memoryBytes() / 3);
  }

  /** Every column of the open row group can hold a dictionary, with a hash table beside it. */
  int getDictionaryBytes() {
    long share = options.memoryBytes() / 16 / outputColumns.leaves.size();
    return (int) Math.max(MIN_DICTIONARY_BYTES, Math.min(MAX_DICTIONARY_BYTES, share));
  }

  public long getBatchBytes() {
    long maxBytes =
        outputColumns.sortLeaves.length == 0 ? MAX_UNSORTED_BATCH_BYTES : MAX_BATCH_BYTES;
    return Math.min(maxBytes, options.memoryBytes() / 3 * 2);
  }

  /** Estimates the peak memory of a segment's rows while their batch is sorted or written. */
  public long estimateMemoryBytes(Segment segment) {
    long[] columns =
        IntStream.range(0, outputColumns.leaves.size())
            .mapToLong(segment::estimateDecodedBytes)
            .sorted()
            .toArray();
    int idle = Math.max(0, columns.length - options.threadCount());
    long encoded =
        codec == CompressionCodecName.UNCOMPRESSED
            ? segment.chunks().stream().mapToLong(chunk -> chunk.uncompressedBytes).sum()
            : segment.getCompressedBytes();
    long writing =
        Arrays.stream(columns, idle, columns.length).sum() + encoded + 4 * segment.rowCount();
    long sorting =
        Arrays.stream(outputColumns.sortLeaves).mapToLong(segment::estimateDecodedBytes).sum()
            + SORT_BYTES_PER_ROW * segment.rowCount();
    boolean holdsInput = outputColumns.sortLeaves.length == 0 || RowBatch.fetchesWhole(segment);
    return Math.max(writing, sorting) + (holdsInput ? segment.getCompressedBytes() : 0);
  }

  /**
   * Groups the segments, in order, into batches within the budget. Only a segment that exceeds a
   * whole batch is split.
   */
  public List<List<RowRange>> splitIntoBatches(List<Segment> segments) {
    List<List<RowRange>> batches = new ArrayList<>();
    long remainingBytes = 0;
    for (Segment segment : segments) {
      long cost = estimateMemoryBytes(segment);
      long parts = Math.min(segment.rowCount(), (cost - 1) / getBatchBytes() + 1);
      long rowsEach = (segment.rowCount() - 1) / parts + 1;
      for (long from = 0; from < segment.rowCount(); from += rowsEach) {
        RowRange range =
            new RowRange(segment, from, (int) Math.min(rowsEach, segment.rowCount() - from));
        if (range.prorateSize(cost) > remainingBytes) {
          batches.add(new ArrayList<>());
          remainingBytes = getBatchBytes();
        }
        batches.get(batches.size() - 1).add(range);
        remainingBytes -= range.prorateSize(cost);
      }
    }
    return batches;
  }
}
