package dev.giveway.internal.parquet.rewrite;

import static java.util.Objects.requireNonNull;

import dev.giveway.internal.parquet.column.BufferPool;
import dev.giveway.internal.parquet.column.ColumnVector;
import dev.giveway.internal.parquet.read.ChunkInputStream;
import dev.giveway.internal.parquet.read.ChunkReader;
import dev.giveway.internal.parquet.read.InputChunk;
import dev.giveway.internal.parquet.read.RowRange;
import dev.giveway.internal.parquet.read.Segment;
import dev.giveway.internal.parquet.schema.LeafSource;
import dev.giveway.internal.parquet.schema.OutputColumns;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/**
 * Row ranges that fit in memory together, read a column at a time. Rows are indexed from zero
 * across all ranges, so an array of indexes selects and orders them.
 */
public final class RowBatch {
  private static final long MAX_FETCH_BYTES = 8L << 20;

  private final RewriteContext context;
  private final List<RowRange> ranges;
  private final List<ChunkInputStream.Window> fetched;
  private final int rowCount;

  private RowBatch(
      RewriteContext context, List<RowRange> ranges, List<ChunkInputStream.Window> fetched) {
    this.context = context;
    this.ranges = ranges;
    this.fetched = fetched;
    rowCount = ranges.stream().mapToInt(RowRange::rowCount).sum();
  }

  /** Creates a batch that reads each column from storage separately. */
  public static RowBatch of(RewriteContext context, List<RowRange> ranges) {
    return new RowBatch(
        context, ranges, Collections.nCopies(ranges.size(), ChunkInputStream.Window.EMPTY));
  }

  /** Creates a batch that prefetches each small row group in one request. */
  public static RowBatch fetch(RewriteContext context, List<RowRange> ranges) {
    return new RowBatch(
        context, ranges, context.workers().mapTasks(ranges.size(), i -> fetch(ranges.get(i))));
  }

  private static ChunkInputStream.Window fetch(RowRange range) {
    return range.isWhole() && fetchesWhole(range.segment())
        ? ChunkInputStream.Window.readChunks(range.segment().chunks())
        : ChunkInputStream.Window.EMPTY;
  }

  /** Whether a segment is small, and its chunks follow one another in one file. */
  static boolean fetchesWhole(Segment segment) {
    List<InputChunk> chunks = segment.chunks();
    for (int i = 1; i < chunks.size(); i++) {
      if (chunks.get(i).start < chunks.get(i - 1).end
          || !chunks.get(i).file.path().equals(chunks.get(0).file.path())) {
        return false;
      }
    }
    return !chunks.isEmpty()
        && chunks.get(chunks.size() - 1).end - chunks.get(0).start <= MAX_FETCH_BYTES;
  }

  public int getRowCount() {
    return rowCount;
  }

  long getCompressedBytes() {
    return ranges.stream()
        .mapToLong(range -> range.prorateSize(range.segment().getCompressedBytes()))
        .sum();
  }

  ColumnVector readColumn(int leaf) {
    return readColumn(leaf, new BufferPool());
  }

  private ColumnVector readColumn(int leaf, BufferPool bufferPool) {
    long entries = 0;
    long bytes = 0;
    for (RowRange range : ranges) {
      entries += range.prorateSize(range.segment().getEntryCount(leaf));
      bytes += range.prorateSize(range.segment().getUncompressedBytes(leaf));
    }
    bufferPool.reset(Math.toIntExact(entries), bytes);
    ColumnVector column =
        new ColumnVector(context.columns().leaves.get(leaf), rowCount, (int) entries, bufferPool);
    ChunkReader reader =
        new ChunkReader(column, context.getReusableCodec(), context::checkCancelled);
    for (int i = 0; i < ranges.size(); i++) {
      RowRange range = ranges.get(i);
      InputChunk chunk = range.segment().findChunk(leaf);
      LeafSource source = range.segment().sources().get(leaf);
      if (chunk == null) {
        column.addRows(ColumnVector.toNullSlot(source.mapDefinitionLevel(0)), range.rowCount());
      } else {
        reader.read(chunk, source, fetched.get(i), range.from(), range.from() + range.rowCount());
      }
    }
    if (column.getRowCount() != rowCount) {
      throw new IllegalStateException("Read " + column.getRowCount() + " rows of " + rowCount);
    }
    return column;
  }

  public List<ColumnVector> readSortColumns() {
    int[] leaves = context.columns().sortLeaves;
    return context.workers().mapTasks(leaves.length, i -> readColumn(leaves[i]));
  }

  /**
   * The index of a leaf that is byte-identical to the record key in every range, or -1. A table
   * with one string key has such a duplicate, and it is often the largest column.
   */
  public int findKeyDuplicate() {
    OutputColumns columns = context.columns();
    int key = columns.recordKeyLeaf;
    for (int leaf = 0; key >= 0 && leaf < columns.leaves.size(); leaf++) {
      if (leaf != key
          && leaf != columns.fileNameLeaf
          && columns.haveSameType(key, leaf)
          && areDuplicates(key, leaf)) {
        return leaf;
      }
    }
    return -1;
  }

  private boolean areDuplicates(int one, int other) {
    return ranges.stream().allMatch(range -> range.segment().mayBeDuplicates(one, other))
        && !context
            .workers()
            .mapTasks(
                ranges.size(),
                i -> {
                  Segment segment = ranges.get(i).segment();
                  return requireNonNull(segment.findChunk(one))
                      .hasSameBytesAs(
                          requireNonNull(segment.findChunk(other)),
                          fetched.get(i),
                          context::checkCancelled);
                })
            .contains(false);
  }

  /**
   * Reads every leaf except the file name and {@code duplicateLeaf}, largest first to balance the
   * threads. A column is valid only until {@code task} returns.
   */
  public void forEachLeaf(int duplicateLeaf, ObjIntConsumer<ColumnVector> task) {
    OutputColumns columns = context.columns();
    long[] weights = new long[columns.leaves.size()];
    for (RowRange range : ranges) {
      for (int leaf = 0; leaf < weights.length; leaf++) {
        int hashing = leaf == columns.recordKeyLeaf ? 2 : 1;
        weights[leaf] += hashing * range.prorateSize(range.segment().estimateDecodedBytes(leaf));
      }
    }
    List<Integer> leaves =
        IntStream.range(0, weights.length)
            .filter(leaf -> leaf != columns.fileNameLeaf && leaf != duplicateLeaf)
            .boxed()
            .sorted(Comparator.comparingLong(leaf -> -weights[leaf]))
            .toList();
    Queue<BufferPool> idle = new ConcurrentLinkedQueue<>();
    context
        .workers()
        .runTasks(
            leaves.size(),
            i -> {
              BufferPool bufferPool = Objects.requireNonNullElseGet(idle.poll(), BufferPool::new);
              task.accept(readColumn(leaves.get(i), bufferPool), leaves.get(i));
              idle.add(bufferPool);
            });
  }
}
