package dev.giveway.internal.parquet.sort;

import dev.giveway.internal.parquet.column.ColumnVector;
import dev.giveway.internal.parquet.column.RadixSort;
import dev.giveway.internal.parquet.column.SortKey;
import dev.giveway.internal.parquet.read.RowRange;
import dev.giveway.internal.parquet.rewrite.RewriteContext;
import dev.giveway.internal.parquet.rewrite.RowBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Orders rows along a space-filling curve. A row's coordinates are the ranks of its values in a
 * sample of the whole rewrite, so columns of any type and skew weigh the same.
 */
public final class CurveSorter implements RowSorter {
  private static final int MAX_BITS = 16;
  private static final int ROWS_PER_CHECK = 1 << 14;

  private final RewriteContext context;
  private final boolean hilbert;
  private final List<ColumnVector> samples;
  private final int bits;

  private CurveSorter(RewriteContext context, boolean hilbert, List<ColumnVector> samples) {
    this.context = context;
    this.hilbert = hilbert;
    this.samples = samples;
    bits = Math.min(MAX_BITS, Long.SIZE / samples.size());
  }

  public static CurveSorter fromSample(
      RewriteContext context, boolean hilbert, List<List<RowRange>> batches) {
    // The sample stays in memory beside every batch, so it is kept well below the size of one.
    long sampleSize = Math.min(1 << MAX_BITS, context.rowCount() / (4L * batches.size() - 3) + 1);
    double rate = (double) sampleSize / context.rowCount();
    List<ColumnVector> samples = context.columns().createEmptySortColumns();
    long seen = 0;
    for (List<RowRange> ranges : batches) {
      RowBatch batch = RowBatch.of(context, ranges);
      long first = seen;
      int[] sampledRows =
          IntStream.range(0, batch.getRowCount())
              .filter(row -> hashRowIndex(first + row) < rate)
              .toArray();
      List<ColumnVector> columns = batch.readSortColumns();
      for (int i = 0; i < columns.size(); i++) {
        samples.get(i).copyRows(columns.get(i), sampledRows);
      }
      seen += batch.getRowCount();
      context.progress().report("Sampling", seen, context.rowCount());
    }
    return new CurveSorter(context, hilbert, samples);
  }

  /** Golden ratio hashing: uniform in [0, 1), and uncorrelated with periodic data. */
  private static double hashRowIndex(long row) {
    return ((row * 0x9e3779b97f4a7c15L) >>> 11) * 0x1p-53;
  }

  @Override
  public int[] sort(List<ColumnVector> columns) {
    int rows = columns.get(0).getRowCount();
    List<char[]> coordinates = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      coordinates.add(computeCoordinates(columns.get(i), samples.get(i)));
    }
    long[] positions = new long[rows];
    context
        .workers()
        .runTasks(
            (rows + ROWS_PER_CHECK - 1) / ROWS_PER_CHECK,
            part -> {
              int[] point = new int[coordinates.size()];
              int end = Math.min(rows, (part + 1) * ROWS_PER_CHECK);
              for (int row = part * ROWS_PER_CHECK; row < end; row++) {
                for (int i = 0; i < point.length; i++) {
                  point[i] = coordinates.get(i)[row];
                }
                positions[row] = computeCurveIndex(point) ^ Long.MIN_VALUE;
              }
            });
    SortKey key = (row, depth) -> positions[row];
    return RadixSort.sort(
        RadixSort.createIdentityOrder(rows), List.of(key), context::checkCancelled);
  }

  /** Computes each row's rank in {@code sample} by sorting both together, sample first on ties. */
  private char[] computeCoordinates(ColumnVector column, ColumnVector sample) {
    int rows = column.getRowCount();
    column.copyRows(sample, RadixSort.createIdentityOrder(sample.getRowCount()));
    int[] order = new int[column.getRowCount()];
    Arrays.setAll(order, i -> i < sample.getRowCount() ? rows + i : i - sample.getRowCount());
    char[] coordinates = new char[rows];
    long rank = 0;
    char coordinate = 0;
    for (int row : RadixSort.sort(order, SortKey.of(column), context::checkCancelled)) {
      if (row >= rows) {
        coordinate = (char) ((++rank << bits) / (sample.getRowCount() + 1));
      } else {
        coordinates[row] = coordinate;
      }
    }
    return coordinates;
  }

  private long computeCurveIndex(int[] point) {
    if (hilbert) {
      toHilbertAxes(point);
    }
    long position = 0;
    for (int bit = bits - 1; bit >= 0; bit--) {
      for (int coordinate : point) {
        position = (position << 1) | ((coordinate >>> bit) & 1);
      }
    }
    return position;
  }

  /**
   * Skilling's algorithm: transforms {@code point} so that its interleaved bits are its Hilbert
   * index.
   */
  private void toHilbertAxes(int[] point) {
    for (int bit = bits - 1; bit > 0; bit--) {
      int below = (1 << bit) - 1;
      for (int i = 0; i < point.length; i++) {
        int set = -((point[i] >>> bit) & 1);
        int exchange = (point[0] ^ point[i]) & below & ~set;
        point[0] ^= exchange | (below & set);
        point[i] ^= exchange;
      }
    }
    for (int i = 1; i < point.length; i++) {
      point[i] ^= point[i - 1];
    }
    int parity = 0;
    for (int last = point[point.length - 1] >>> 1; last != 0; last >>>= 1) {
      parity ^= last;
    }
    for (int i = 0; i < point.length; i++) {
      point[i] ^= parity;
    }
  }
}
