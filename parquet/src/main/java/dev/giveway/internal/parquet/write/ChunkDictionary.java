package dev.giveway.internal.parquet.write;

import dev.giveway.internal.parquet.column.ByteArrayBuilder;
import dev.giveway.internal.parquet.column.ColumnVector;
import dev.giveway.internal.parquet.column.RadixSort;
import dev.giveway.internal.parquet.column.RleBitPackingCodec;
import dev.giveway.internal.parquet.column.SortKey;
import dev.giveway.internal.parquet.column.ValueBuffer;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * The dictionary of an output chunk. It adds all of a batch's values before any page is written, in
 * memory order and once per slot, so the inputs' dictionaries are merged and not rebuilt row by
 * row.
 */
final class ChunkDictionary {
  /** Each value needs several times its size in memory during lookup and sorting. */
  private static final int MAX_VALUES = 1 << 18;

  private static final int MIN_SAMPLE = 2048;

  /**
   * A sample of this factor times sqrt(row count) has dozens of duplicates if a dictionary reduces
   * the size.
   */
  private static final int SAMPLE_FACTOR = 8;

  /** The assumed compression ratio of repeated plain values. That of dictionary ids is 1. */
  private static final double COMPRESSION_RATIO = 2.0 / 3;

  /** Values are looked up this many at a time, so that their cache misses overlap. */
  private static final int BLOCK_SIZE = 64;

  private static final int SLOTS_PER_CHECK = 1 << 15;

  private final int maxBytes;
  private final Runnable cancellationCheck;
  private final ValueSet values = new ValueSet();

  /** The values that each batch added ascend, from one of these ids to the next. */
  private final BitSet runStarts = new BitSet();

  private final int[] blockSlots = new int[BLOCK_SIZE];
  private final int[] blockIds = new int[BLOCK_SIZE];

  ChunkDictionary(int maxBytes, Runnable cancellationCheck) {
    this.maxBytes = maxBytes;
    this.cancellationCheck = cancellationCheck;
  }

  int size() {
    return values.size();
  }

  ByteArrayBuilder getPlainValues() {
    return values.getPlainValues();
  }

  /**
   * Adds the values of a range of rows, and stores their ids in {@code page}.
   *
   * @param chunkRows about how many rows the chunk will have in the end
   * @return false if the dictionary would grow too large or not reduce the size. It then has its
   *     previous content, and accepts no more values
   */
  boolean addRows(PageBuilder page, int[] order, int from, int to, long chunkRows) {
    int before = size();

    if (before == 0 && !isSampleCompressible(page, order, from, to, chunkRows)) {
      values.truncate(0);
      return false;
    }
    ColumnVector column = page.column;
    long[] marks = new long[column.values.size() / Long.SIZE + 1];
    long nonNullCount = column.markSlots(order, from, to, marks);
    int[] ids = page.getIds();
    lookUpIds(column.values, marks, ids);
    // A range of only nulls neither enables nor disables the dictionary.
    if (exceedsLimit()
        || hasNegativeZero(column.values.type, before)
        || (before == 0 && nonNullCount > 0 && !reducesSize(nonNullCount, to - from, chunkRows))) {
      values.truncate(before);
      return false;
    }
    if (size() > before) {
      runStarts.set(before);
      remapIds(marks, ids, values.reorder(before, sortValues(column, before)));
    }
    return true;
  }

  /**
   * Whether a value from {@code firstId} on is -0.0. Readers skip a row group whose dictionary
   * lacks the filter's literal, and do not know that in SQL -0.0 equals 0.0.
   */
  private boolean hasNegativeZero(PrimitiveTypeName type, int firstId) {
    IntStream offsets = IntStream.range(firstId, size()).map(values::getStartOffset);
    return switch (type) {
      case FLOAT ->
          offsets.anyMatch(
              at -> ByteArrayBuilder.readInt(getPlainValues().array, at) == Integer.MIN_VALUE);
      case DOUBLE ->
          offsets.anyMatch(
              at -> ByteArrayBuilder.readLong(getPlainValues().array, at) == Long.MIN_VALUE);
      default -> false;
    };
  }

  private boolean exceedsLimit() {
    return getPlainValues().size > maxBytes || size() > MAX_VALUES;
  }

  /** Finds the ids of the marked slots, unless the dictionary grows too large first. */
  private void lookUpIds(ValueBuffer source, long[] marks, int[] ids) {
    int block = getBlockSize(source);
    int count = 0;
    for (int word = 0; word < marks.length; word++) {
      if (word % (SLOTS_PER_CHECK / Long.SIZE) == 0) {
        cancellationCheck.run();
      }
      for (long bits = marks[word]; bits != 0; bits &= bits - 1) {
        blockSlots[count++] = word * Long.SIZE + Long.numberOfTrailingZeros(bits);
        if (count == block) {
          lookUpBlock(source, count, ids);
          count = 0;
          if (exceedsLimit()) {
            return;
          }
        }
      }
    }
    lookUpBlock(source, count, ids);
  }

  private void lookUpBlock(ValueBuffer source, int count, int[] ids) {
    values.addValues(source, blockSlots, 0, count, blockIds);
    for (int i = 0; i < count; i++) {
      ids[blockSlots[i]] = blockIds[i];
    }
  }

  /** Long values use smaller blocks, which bounds the overshoot of {@code maxBytes}. */
  private int getBlockSize(ValueBuffer source) {
    return Math.max(1, Math.min(BLOCK_SIZE, maxBytes / Math.max(1, source.getMaxPlainLength())));
  }

  private static void remapIds(long[] marks, int[] ids, int[] newIds) {
    for (int word = 0; word < marks.length; word++) {
      for (long bits = marks[word]; bits != 0; bits &= bits - 1) {
        int slot = word * Long.SIZE + Long.numberOfTrailingZeros(bits);
        ids[slot] = newIds[ids[slot]];
      }
    }
  }

  /** Tests a sample first, to avoid building a dictionary of mostly distinct values. */
  private boolean isSampleCompressible(
      PageBuilder page, int[] order, int from, int to, long chunkRows) {
    int rows = (int) Math.max(MIN_SAMPLE, SAMPLE_FACTOR * Math.sqrt((double) chunkRows));
    if (to - from <= rows) {
      return true;
    }
    page.fillPage(order, from, from + rows, Long.MAX_VALUE);
    int seen = 0;
    while (seen < page.nonNullCount && !exceedsLimit()) {
      int count = Math.min(getBlockSize(page.column.values), page.nonNullCount - seen);
      values.addValues(page.column.values, page.slots, seen, count, blockIds);
      seen += count;
    }
    return seen < MIN_SAMPLE / 2 || reducesSize(seen, page.rowCount, chunkRows);
  }

  /** Extrapolates from the values seen so far whether a dictionary makes the chunk smaller. */
  private boolean reducesSize(long seen, long rows, long chunkRows) {
    double count = (double) seen * Math.max(rows, chunkRows) / (double) rows;
    double distinct = estimateDistinctCount(seen, count);
    double valueBytes = (double) getPlainValues().size / size();
    double idBytes = count * RleBitPackingCodec.getBitWidth((int) distinct - 1) / Byte.SIZE;
    return distinct <= MAX_VALUES
        && distinct * valueBytes <= maxBytes
        && idBytes < (count - distinct) * valueBytes * COMPRESSION_RATIO;
  }

  /** Assumes uniform draws from a population whose size is fitted to the duplicates so far. */
  private double estimateDistinctCount(long seen, double count) {
    if (count <= seen) {
      return size();
    }
    double populationSize = size();
    while (computeExpectedDistinct(populationSize, (double) seen) < size() - 0.5) {
      populationSize *= 1.05;
    }
    return size() == seen
        ? count
        : Math.max(size(), computeExpectedDistinct(populationSize, count));
  }

  private static double computeExpectedDistinct(double populationSize, double draws) {
    return -populationSize * Math.expm1(-draws / populationSize);
  }

  /**
   * The sort order of the values from the id {@code first} on. Sorted values compress better, and
   * give a page's bounds.
   */
  private int[] sortValues(ColumnVector template, int first) {
    int count = size() - first;
    ColumnVector added = new ColumnVector(template.leaf, count, count);
    int start = values.getStartOffset(first);
    added.values.addPlain(
        ByteBuffer.wrap(getPlainValues().array, start, getPlainValues().size - start), count);
    int[] order = RadixSort.createIdentityOrder(count);
    added.addRows(order, 0, count);
    return RadixSort.sort(order, SortKey.of(added), cancellationCheck);
  }

  /** Writes the ids of a page's values to its body, and returns the set of them. */
  BitSet encodePage(PageBuilder page) {
    int[] ids = page.getIds();
    int[] slots = page.slots;
    int[] numbers = page.numbers;
    int nonNullCount = page.nonNullCount;
    for (int i = 0; i < nonNullCount; i++) {
      numbers[i] = ids[slots[i]];
    }
    long[] marks = new long[size() / Long.SIZE + 1];
    for (int i = 0; i < nonNullCount; i++) {
      marks[numbers[i] >>> 6] |= 1L << numbers[i];
    }
    BitSet used = BitSet.valueOf(marks);
    int width = RleBitPackingCodec.getBitWidth(Math.max(0, used.length() - 1));
    page.body.putByte(width);
    RleBitPackingCodec.encode(numbers, nonNullCount, width, page.body);
    return used;
  }

  /** A small subset of {@code ids} that includes those of the minimum and maximum value. */
  BitSet findBoundCandidates(BitSet ids) {
    BitSet extremes = new BitSet();
    for (int minId = ids.nextSetBit(0); minId >= 0; ) {
      int nextRun = runStarts.nextSetBit(minId + 1);
      int end = nextRun < 0 ? size() : nextRun;
      extremes.set(minId);
      extremes.set(ids.previousSetBit(end - 1));
      minId = ids.nextSetBit(end);
    }
    return extremes;
  }

  /** Replaces a buffer's content with the values of some ids, and counts them. */
  int copyValues(BitSet ids, ByteArrayBuilder out) {
    out.size = 0;
    ids.stream()
        .forEach(id ->
            out.put(
                getPlainValues().array,
                values.getStartOffset(id),
                values.getStartOffset(id + 1) - values.getStartOffset(id)));
    return ids.cardinality();
  }
}
