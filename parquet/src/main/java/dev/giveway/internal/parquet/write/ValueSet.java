package dev.giveway.internal.parquet.write;

import dev.giveway.internal.parquet.column.ByteArrayBuilder;
import dev.giveway.internal.parquet.column.RadixSort;
import dev.giveway.internal.parquet.column.ValueBuffer;
import java.util.Arrays;

/** Distinct values in plain encoding, numbered from zero as they are added. */
final class ValueSet {

  private static final long MIX = 0x9e3779b97f4a7c15L;

  private ByteArrayBuilder plainValues = new ByteArrayBuilder();
  private int size;

  /** Where each value starts in {@link #plainValues}, and then the end. */
  private int[] starts = new int[17];

  /** Open addressing: an id plus one, or zero. At most half full. */
  private int[] table = new int[32];

  private int shift = Long.SIZE - 5;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the reads.
  private int prefetchSink;

  int size() {
    return size;
  }

  ByteArrayBuilder getPlainValues() {
    return plainValues;
  }

  /** Where a value starts in {@link #plainValues}; for {@link #size}, where the last one ends. */
  int getStartOffset(int id) {
    return starts[id];
  }

  /** Finds the ids of a few slots' values, and adds those that are new. */
  void addValues(ValueBuffer values, int[] slots, int from, int count, int[] ids) {
    while (size + count >= starts.length) {
      growTable();
    }
    computeBuckets(values, slots, from, count, ids);
    prefetchValues(ids, count, values.width);
    for (int i = 0; i < count; i++) {
      int slot = slots[from + i];
      int at =
          values.numeric
              ? probeNumber(ids[i], values.getNumber(slot), values.width)
              : probeBytes(
                  ids[i],
                  values.getArray(slot),
                  values.getPlainOffset(slot),
                  values.getPlainLength(slot));
      ids[i] = getOrInsertId(at, values, slot);
    }
  }

  private void computeBuckets(ValueBuffer values, int[] slots, int from, int count, int[] buckets) {
    for (int i = 0; i < count; i++) {
      int slot = slots[from + i];
      buckets[i] =
          computeBucket(
              values.numeric
                  ? values.getNumber(slot)
                  : hashBytes(
                      values.getArray(slot),
                      values.getPlainOffset(slot),
                      values.getPlainLength(slot)));
    }
  }

  /** Prefetches the likely matches, so that their cache misses overlap. */
  private void prefetchValues(int[] buckets, int count, int width) {
    byte[] known = plainValues.array;
    int sum = 0;
    for (int i = 0; i < count; i++) {
      int id = Math.max(1, table[buckets[i]]) - 1;
      sum +=
          width > 0
              ? known[id * width]
              : known[starts[id]] + known[Math.max(0, starts[id + 1] - 1)];
    }
    prefetchSink = sum;
  }

  private int getOrInsertId(int at, ValueBuffer values, int slot) {
    if (table[at] == 0) {
      values.writePlain(slot, plainValues);
      table[at] = ++size;
      starts[size] = plainValues.size;
    }
    return table[at] - 1;
  }

  private int probeNumber(int at, long number, int width) {
    byte[] known = plainValues.array;
    while (table[at] != 0 && readNumber(known, (table[at] - 1) * width, width) != number) {
      at = (at + 1) & (table.length - 1);
    }
    return at;
  }

  private int probeBytes(int at, byte[] bytes, int from, int length) {
    byte[] known = plainValues.array;
    for (int id = table[at]; id != 0; id = table[at]) {
      if (Arrays.equals(known, starts[id - 1], starts[id], bytes, from, from + length)) {
        break;
      }
      at = (at + 1) & (table.length - 1);
    }
    return at;
  }

  private static long readNumber(byte[] bytes, int at, int width) {
    return width == Long.BYTES
        ? ByteArrayBuilder.readLong(bytes, at)
        : ByteArrayBuilder.readInt(bytes, at);
  }

  /** Hashes bytes to a word. The hash of a plain-encoded number is that number. */
  private static long hashBytes(byte[] bytes, int from, int length) {
    int last = from + length - Long.BYTES;
    long word = 0;
    if (length < Long.BYTES) {
      for (int i = from + length - 1; i >= from; i--) {
        word = (word << Byte.SIZE) | (bytes[i] & 0xff);
      }
      return length == Integer.BYTES ? (int) word : word;
    }
    for (; from < last; from += Long.BYTES) {
      word = Long.rotateLeft((word ^ ByteArrayBuilder.readLong(bytes, from)) * MIX, 29);
    }
    return word ^ ByteArrayBuilder.readLong(bytes, last);
  }

  private int computeBucket(long word) {
    word *= MIX;
    return (int) (((word ^ (word >>> Integer.SIZE)) * MIX) >>> shift);
  }

  private void growTable() {
    starts = Arrays.copyOf(starts, table.length + 1);
    table = new int[2 * table.length];
    shift--;
    for (int id = 0; id < size; id++) {
      int at = computeBucket(hashBytes(plainValues.array, starts[id], starts[id + 1] - starts[id]));
      while (table[at] != 0) {
        at = (at + 1) & (table.length - 1);
      }
      table[at] = id + 1;
    }
  }

  /** Removes the values from {@code id} on. No value may be added afterwards. */
  void truncate(int id) {
    size = id;
    plainValues.size = starts[id];
  }

  /**
   * Renumbers the values from an id on.
   *
   * @param order those values in their new order, counted from {@code first}
   * @return the new id of every old one
   */
  int[] reorder(int first, int[] order) {
    int[] ids = RadixSort.createIdentityOrder(size);
    int[] oldStarts = starts.clone();
    ByteArrayBuilder old = plainValues;
    plainValues = new ByteArrayBuilder();
    plainValues.ensureCapacity(old.size);
    plainValues.put(old.array, 0, starts[first]);
    for (int i = 0; i < order.length; i++) {
      int id = first + order[i];
      plainValues.put(old.array, oldStarts[id], oldStarts[id + 1] - oldStarts[id]);
      starts[first + i + 1] = plainValues.size;
      ids[id] = first + i;
    }
    for (int at = 0; at < table.length; at++) {
      table[at] = table[at] == 0 ? 0 : ids[table[at] - 1] + 1;
    }
    return ids;
  }
}
