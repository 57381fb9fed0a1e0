package dev.giveway.internal.parquet.write;

import dev.giveway.internal.parquet.column.ByteArrayBuilder;
import dev.giveway.internal.parquet.column.ColumnVector;
import dev.giveway.internal.parquet.column.RleBitPackingCodec;
import dev.giveway.internal.parquet.column.StoredPage;
import java.util.Arrays;

/** Builds successive pages from a column, reusing its arrays and buffers. */
public final class PageBuilder {
  private static final int MAX_ROWS = StoredPage.MAX_ROWS;
  private static final int MAX_ENTRIES = 128 * 1024;

  /** Up to 128 KiB zstd uses tables that stay in the processor's cache, and is a quarter faster. */
  private static final int SHORT_PAGE_BYTES = 120_000;

  /** A page with fewer values compresses poorly, so long values use {@link #LONG_PAGE_BYTES}. */
  private static final int SHORT_PAGE_ENTRIES = 1000;

  private static final int LONG_PAGE_BYTES = 1_000_000;

  public final ColumnVector column;
  final ByteArrayBuilder body = new ByteArrayBuilder();
  final ByteArrayBuilder scratch = new ByteArrayBuilder();

  int rowCount;
  int entryCount;

  /** Whether the column's stored pages may be written without a test of their size. */
  public boolean trustsStoredPages;

  /**
   * The non-null entry count. After {@link #fillPage} their slots are a prefix of {@link #slots}.
   */
  int nonNullCount;

  int[] slots = new int[0];

  /** Holds repetition levels, then definition levels, then dictionary ids. */
  int[] numbers = new int[0];

  /**
   * Slightly above the row count of the last plain page, so that few gathered rows are discarded.
   */
  private int expectedRowCount = MAX_ROWS;

  public PageBuilder(ColumnVector column) {
    this.column = column;
  }

  /** The id of each slot, in the dictionary to which rows of this column were last added. */
  int[] getIds() {
    return column.bufferPool.getIds(column.values.size());
  }

  /** Fills a plain page of the target size from the start of a range. */
  void fillPlainPage(int[] order, int from, int to) {
    int offered = Math.min(expectedRowCount, to - from);
    fillPage(order, from, from + offered, SHORT_PAGE_BYTES, LONG_PAGE_BYTES);
    expectedRowCount =
        Math.min(MAX_ROWS, rowCount < offered ? rowCount + rowCount / 8 + 1 : 2 * expectedRowCount);
  }

  /**
   * Fills a page with as many rows as possible from the start of a range, and writes their levels.
   *
   * @param maxBytes the page ends at the first row that starts after this many bytes of values
   */
  void fillPage(int[] order, int from, int to, long maxBytes) {
    fillPage(order, from, to, maxBytes, maxBytes);
  }

  private void fillPage(int[] order, int from, int to, long targetBytes, long maxBytes) {
    int maxValue = Math.min(MAX_ROWS, to - from);
    boolean hasLevels = true;
    if (column.flat) {
      ensureCapacity(maxValue);
      hasLevels = column.gatherSlots(order, from, maxValue, slots);
      rowCount = maxValue;
      entryCount = maxValue;
    } else {
      gatherLists(order, from, maxValue);
    }
    if ((long) entryCount * column.values.getMaxPlainLength() > targetBytes) {
      limitBytes(targetBytes, maxBytes);
    }
    body.size = 0;
    if (hasLevels) {
      separateLevels();
    } else {
      nonNullCount = entryCount;
      Arrays.fill(numbers, 0, entryCount, column.leaf.getMaxDefinitionLevel());
    }
    writeLevels(column.leaf.getMaxDefinitionLevel());
  }

  /** Writes the repetition levels, and leaves the definition levels in {@link #numbers}. */
  private void separateLevels() {
    writeLevels(column.leaf.getMaxRepetitionLevel());
    nonNullCount = 0;
    for (int i = 0; i < entryCount; i++) {
      int slot = slots[i];
      numbers[i] = column.getDefinitionLevel(slot);
      slots[nonNullCount] = slot;
      nonNullCount += slot < 0 ? 0 : 1;
    }
  }

  private void gatherLists(int[] order, int from, int maxValue) {
    entryCount = 0;
    for (rowCount = 0; rowCount < maxValue && entryCount < MAX_ENTRIES; rowCount++) {
      int start = column.getFirstEntry(order[from + rowCount]);
      int end = column.getFirstEntry(order[from + rowCount] + 1);
      ensureCapacity(entryCount + end - start);
      for (int entry = start; entry < end; entry++) {
        numbers[entryCount] = column.getRepetitionLevel(entry);
        slots[entryCount++] = column.getSlot(entry);
      }
    }
  }

  /**
   * Ends the page at {@code targetBytes} if it has enough entries, and otherwise at {@code
   * maxBytes}.
   */
  private void limitBytes(long targetBytes, long maxBytes) {
    long limit = targetBytes;
    long bytes = 0;
    int started = 0;
    for (int i = 0; i < entryCount; i++) {
      if (column.flat || numbers[i] == 0) {
        if (bytes >= limit && i < SHORT_PAGE_ENTRIES) {
          limit = maxBytes;
        }
        if (bytes >= limit) {
          entryCount = i;
          break;
        }
        started++;
      }
      bytes += slots[i] < 0 ? 0 : column.values.getPlainLength(slots[i]);
    }
    rowCount = started;
  }

  private void writeLevels(int maxValue) {
    if (maxValue > 0) {
      int start = body.size;
      body.putInt(0);
      RleBitPackingCodec.encode(
          numbers, entryCount, RleBitPackingCodec.getBitWidth(maxValue), body);
      body.setInt(start, body.size - start - Integer.BYTES);
    }
  }

  private void ensureCapacity(int needed) {
    if (needed > slots.length) {
      slots = Arrays.copyOf(slots, Math.max(needed, 2 * slots.length));
      numbers = Arrays.copyOf(numbers, slots.length);
    }
  }
}
