package dev.giveway.records.internal.write;

import dev.giveway.files.BaseFile;
import dev.giveway.records.internal.batch.PartitionRows;

/**
 * What changes in one base file.
 *
 * @param positions the rows that change, ascending
 * @param rows for each, the input row that replaces it, or {@link #DROP}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to box.
public record FileEdit(BaseFile file, PartitionRows input, int[] positions, int[] rows) {
  static final int DROP = -1;
}
