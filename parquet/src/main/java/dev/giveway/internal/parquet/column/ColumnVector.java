package dev.giveway.internal.parquet.column;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.parquet.column.ColumnDescriptor;

/**
 * One leaf column of a batch of rows, in memory. A row has one entry, or several if the leaf is
 * repeated. An entry's slot is its index in {@link #values}. A negative slot is a null, and encodes
 * the definition level.
 */
public final class ColumnVector {
  /** A slot, a value, a dictionary id, and a share of the arrays of a list. */
  public static final int BYTES_PER_ENTRY = 20;

  public final ColumnDescriptor leaf;
  public final ValueBuffer values;
  public final boolean flat;
  public final BufferPool bufferPool;

  /** Keyed by the index of each page's first row. */
  public final NavigableMap<Integer, StoredPage> storedPages = new TreeMap<>();

  private int[] slots;
  private byte[] repetitions;
  private int[] rowStarts;
  private int entryCount;
  private int rowCount;

  public ColumnVector(ColumnDescriptor leaf, int expectedRows, int expectedEntries) {
    this(leaf, expectedRows, expectedEntries, new BufferPool());
  }

  /** Creates a column that is valid until {@code bufferPool} is reset. */
  public ColumnVector(
      ColumnDescriptor leaf, int expectedRows, int expectedEntries, BufferPool bufferPool) {
    this.leaf = leaf;
    this.bufferPool = bufferPool;
    values = new ValueBuffer(leaf.getPrimitiveType(), expectedEntries, bufferPool);
    flat = leaf.getMaxRepetitionLevel() == 0;
    slots = bufferPool.getSlots(expectedEntries);
    repetitions = new byte[flat ? 0 : slots.length];
    rowStarts = new int[flat ? 0 : expectedRows];
  }

  public static int toNullSlot(int definition) {
    return ~definition;
  }

  public int getDefinitionLevel(int slot) {
    return slot < 0 ? ~slot : leaf.getMaxDefinitionLevel();
  }

  public int getRowCount() {
    return rowCount;
  }

  /** In a flat column the entry index equals the row index. */
  public int getSlot(int entry) {
    return slots[entry];
  }

  /** Copies the slots of {@code count} rows of a flat column, and returns whether any is null. */
  public boolean gatherSlots(int[] order, int from, int count, int[] into) {
    int[] all = slots;
    int signs = 0;
    for (int i = 0; i < count; i++) {
      int slot = all[order[from + i]];
      into[i] = slot;
      signs |= slot;
    }
    return signs < 0;
  }

  /** Sets the bit of each slot that a range of {@code order} uses, and counts the values. */
  public long markSlots(int[] order, int from, int to, long[] marks) {
    if (to - from == rowCount) {
      return markEntries(0, entryCount, marks);
    }
    long present = 0;
    for (int i = from; i < to; i++) {
      int row = order[i];
      present +=
          flat
              ? markSlot(slots[row], marks)
              : markEntries(getFirstEntry(row), getFirstEntry(row + 1), marks);
    }
    return present;
  }

  private int markEntries(int from, int to, long[] marks) {
    int present = 0;
    for (int entry = from; entry < to; entry++) {
      present += markSlot(slots[entry], marks);
    }
    return present;
  }

  private static int markSlot(int slot, long[] marks) {
    if (slot < 0) {
      return 0;
    }
    marks[slot >>> 6] |= 1L << slot;
    return 1;
  }

  public int getRepetitionLevel(int entry) {
    return repetitions[entry];
  }

  /** The first entry of a row of a column that is not flat, or the end after the last row. */
  public int getFirstEntry(int row) {
    return row == rowCount ? entryCount : rowStarts[row];
  }

  public void addEntry(int slot, int repetition) {
    ensureCapacity(1);
    if (!flat) {
      repetitions[entryCount] = (byte) repetition;
      if (repetition == 0) {
        rowStarts[rowCount] = entryCount;
      }
    }
    rowCount += repetition == 0 ? 1 : 0;
    slots[entryCount++] = slot;
  }

  /** Adds a row for each slot in a range. */
  public void addRows(int[] source, int from, int to) {
    if (flat) {
      ensureCapacity(to - from);
      System.arraycopy(source, from, slots, entryCount, to - from);
      entryCount += to - from;
      rowCount = entryCount;
    } else {
      for (int i = from; i < to; i++) {
        addEntry(source[i], 0);
      }
    }
  }

  /** Adds rows that all have one slot. */
  public void addRows(int slot, int count) {
    for (int i = 0; i < count; i++) {
      addEntry(slot, 0);
    }
  }

  /** Appends deep copies of the rows {@code sourceRows} of a flat column. */
  public void copyRows(ColumnVector source, int[] sourceRows) {
    ByteArrayBuilder plain = new ByteArrayBuilder();
    int count = 0;
    for (int row : sourceRows) {
      int slot = source.slots[row];
      if (slot >= 0) {
        source.values.writePlain(slot, plain);
        slot = values.size() + count++;
      }
      addEntry(slot, 0);
    }
    values.addPlain(ByteBuffer.wrap(plain.toArray()), count);
  }

  private void ensureCapacity(int additionalCount) {
    int needed = entryCount + additionalCount;
    if (needed > slots.length) {
      slots = Arrays.copyOf(slots, Math.addExact(needed, needed / 4));
      repetitions = flat ? repetitions : Arrays.copyOf(repetitions, slots.length);
    }
  }
}
