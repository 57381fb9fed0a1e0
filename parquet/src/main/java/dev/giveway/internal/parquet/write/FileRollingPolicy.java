package dev.giveway.internal.parquet.write;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * Decides where row groups and files end, from the size that a row is expected to take.
 *
 * @param keyFilterBytes the size of the key filter in the footer, given a file's row count
 */
public record FileRollingPolicy(
    long targetFileBytes, long rowGroupBytes, LongUnaryOperator keyFilterBytes) {
  /** Exceeding the target by 10% is preferred to one more file or row group. */
  private static final double SIZE_TOLERANCE = 0.1;

  /** The next rows to write, and what ends after them. A file's end is also its row group's. */
  public record Split(int rowCount, long rowsToEndOfGroup, boolean endsFile) {
    public boolean endsGroup() {
      return rowCount == rowsToEndOfGroup;
    }
  }

  /**
   * Splits a batch so that the remaining rows fill files, and their row groups, evenly.
   *
   * @param remainingRowCount the rows of this batch and of all after it
   * @param fileBytes the size of the open file's finished row groups
   * @param groupBytes the size of the open row group
   */
  public List<Split> splitBatch(
      int rows, long remainingRowCount, double bytesPerRow, double fileBytes, double groupBytes) {
    long filter = keyFilterBytes.applyAsLong((long) (targetFileBytes / (bytesPerRow + 8)));
    double target = Math.max(targetFileBytes / 2.0, (double) (targetFileBytes - filter));
    List<Split> splits = new ArrayList<>();
    while (rows > 0) {
      long fileRows =
          computeRowCount(remainingRowCount, bytesPerRow, fileBytes + groupBytes, target);
      long groupRows = computeRowCount(fileRows, bytesPerRow, groupBytes, (double) rowGroupBytes);
      int taken = (int) Math.min(rows, groupRows);
      Split split = new Split(taken, groupRows, taken == fileRows);
      splits.add(split);
      fileBytes = split.endsFile ? 0 : fileBytes + groupBytes + taken * bytesPerRow;
      groupBytes = 0;
      rows -= taken;
      remainingRowCount -= taken;
    }
    return splits;
  }

  /**
   * The row count to add to a file or row group that has {@code filled} bytes; at least 1 if it is
   * empty.
   */
  private static long computeRowCount(long rows, double bytesPerRow, double filled, double target) {
    double total = filled + rows * bytesPerRow;
    double partCount = Math.ceil(total / target - SIZE_TOLERANCE);
    if (partCount <= 1) {
      return rows;
    }
    long targetRowCount = Math.round((total / partCount - filled) / bytesPerRow);
    return Math.min(rows, Math.max(filled > 0 ? 0 : 1, targetRowCount));
  }
}
