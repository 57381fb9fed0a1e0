package dev.giveway.internal.parquet.sort;

import dev.giveway.GivewayException;
import dev.giveway.internal.parquet.column.ColumnVector;
import dev.giveway.internal.parquet.read.RowRange;
import dev.giveway.internal.parquet.rewrite.RewriteContext;
import dev.giveway.internal.parquet.rewrite.RollingFileWriter;
import dev.giveway.internal.parquet.rewrite.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Sorts rows that do not fit in memory. Each batch is sorted and spilled as a run of blocks. The
 * blocks of all runs are then ranked by their first rows and loaded in that order, a batch at a
 * time. Every row that sorts before the first row of the next block is in the batch by then, so
 * those rows are written, and the rest of each run's last block is loaded again.
 */
public final class ExternalSort {
  /** The block count is quadratic in the run count. */
  private static final int MAX_RUNS = 1000;

  /** With this many blocks in a batch for each run, at most a quarter is loaded twice. */
  private static final int BLOCKS_PER_RUN = 4;

  private final RewriteContext context;
  private final RowSorter sorter;
  private final List<SortedRuns.Run> runs = new ArrayList<>();

  /** The sort columns of the first row of every block, run by run. */
  private final List<ColumnVector> firstRows;

  private ExternalSort(RewriteContext context, RowSorter sorter) {
    this.context = context;
    this.sorter = sorter;
    firstRows = context.columns().createEmptySortColumns();
  }

  public static void run(
      RewriteContext context,
      Supplier<RowSorter> sorter,
      List<List<RowRange>> batches,
      RollingFileWriter out)
      throws IOException {
    if (batches.size() > MAX_RUNS) {
      throw GivewayException.refused(
          "Sorting these files takes more than %d times the memory budget of %d bytes. Sort fewer at once, or give the rewrite more memory."
              .formatted(MAX_RUNS, context.options().memoryBytes()));
    }
    try (SortedRuns spill = new SortedRuns(context)) {
      ExternalSort sort = new ExternalSort(context, sorter.get());
      long done = 0;
      for (List<RowRange> ranges : batches) {
        done +=
            sort.spillBatch(
                RowBatch.fetch(context, ranges), BLOCKS_PER_RUN * batches.size(), spill);
        context.progress().report("Sorting", done, context.rowCount());
      }
      sort.mergeRuns(out);
    }
  }

  private int spillBatch(RowBatch batch, int blocks, SortedRuns spill) {
    int blockRows = (batch.getRowCount() - 1) / blocks + 1;
    runs.add(spill.writeRun(batch, sortAndCollectFirstRows(batch, blockRows), blockRows));
    return batch.getRowCount();
  }

  private int[] sortAndCollectFirstRows(RowBatch batch, int blockRows) {
    List<ColumnVector> columns = batch.readSortColumns();
    int[] order = sorter.sort(columns);
    int[] firsts = new int[(order.length - 1) / blockRows + 1];
    Arrays.setAll(firsts, block -> order[block * blockRows]);
    for (int i = 0; i < columns.size(); i++) {
      firstRows.get(i).copyRows(columns.get(i), firsts);
    }
    return order;
  }

  private void mergeRuns(RollingFileWriter out) throws IOException {
    int[] runOfBlock =
        IntStream.range(0, runs.size())
            .flatMap(run -> Arrays.stream(runs.get(run).blockCosts()).mapToInt(cost -> run))
            .toArray();
    // A run's blocks are sorted, so the queue needs only the run index of each block.
    int[] queue = Arrays.stream(sorter.sort(firstRows)).map(block -> runOfBlock[block]).toArray();
    int[] blocksLoaded = new int[runs.size()];
    int[] rowsWritten = new int[runs.size()];
    for (int next = 0; next < queue.length; ) {
      long cost = 0;
      for (int run = 0; run < runs.size(); run++) {
        cost += estimateMemoryBytes(runs.get(run), rowsWritten[run], blocksLoaded[run]);
      }
      // Loading at least a quarter batch of new blocks keeps the time linear if many rows are
      // reloaded.
      long limit =
          Math.max(
              context.getMemoryBudget().getBatchBytes(),
              cost + context.getMemoryBudget().getBatchBytes() / 4);
      do {
        int run = queue[next++];
        cost += runs.get(run).blockCosts()[blocksLoaded[run]++];
      } while (next < queue.length && cost < limit);
      writeBatch(blocksLoaded, rowsWritten, next < queue.length ? queue[next] : -1, out);
    }
  }

  private static long estimateMemoryBytes(SortedRuns.Run run, int rowsWritten, int blocksLoaded) {
    return rowsWritten == run.segment().rowCount()
        ? 0
        : Arrays.stream(run.blockCosts(), rowsWritten / run.blockRows(), blocksLoaded).sum();
  }

  /** Writes the loaded rows that come before the next block of {@code nextRun}, or all for -1. */
  private void writeBatch(int[] blocksLoaded, int[] rowsWritten, int nextRun, RollingFileWriter out)
      throws IOException {
    List<RowRange> ranges = new ArrayList<>();
    int[] starts = new int[runs.size() + 1];
    for (int i = 0; i < runs.size(); i++) {
      SortedRuns.Run run = runs.get(i);
      long end = Math.min(run.segment().rowCount(), (long) blocksLoaded[i] * run.blockRows());
      int rows = (int) end - rowsWritten[i] + (i == nextRun ? 1 : 0);
      starts[i + 1] = starts[i] + rows;
      if (rows > 0) {
        ranges.add(new RowRange(run.segment(), rowsWritten[i], rows));
      }
    }
    RowBatch batch = RowBatch.of(context, ranges);
    int[] order = sorter.sort(batch.readSortColumns());
    int stop = nextRun < 0 ? -1 : starts[nextRun + 1] - 1;
    BitSet written = new BitSet(order.length);
    int count = 0;
    while (count < order.length && order[count] != stop) {
      written.set(order[count++]);
    }
    for (int i = 0; i < runs.size(); i++) {
      rowsWritten[i] += written.get(starts[i], starts[i + 1]).cardinality();
    }
    out.writeBatch(batch, Arrays.copyOf(order, count));
  }
}
