package dev.giveway.internal.parquet.column;

import java.util.Arrays;
import java.util.List;

/**
 * A stable radix sort of row indexes, linear in the length of the distinguishing key prefixes. It
 * sorts by one word of one key, and then sorts each run of equal words by the next word.
 */
public final class RadixSort {
  private static final int MAX_BITS = 11;
  private static final int INSERTION_LIMIT = 40;
  private static final int STEPS_PER_CHECK = 1 << 16;

  private final List<SortKey> keys;
  private final Runnable cancellationCheck;
  private final int[] rows;
  private final long[] words;
  private final int[] movedRows;
  private final long[] movedWords;
  private int steps;

  /** Ranges yet to sort: from, to, key and depth. Long common prefixes would overflow recursion. */
  private int[] pending = new int[64];

  private int pendingSize;

  private RadixSort(int[] rows, List<SortKey> keys, Runnable cancellationCheck) {
    this.rows = rows;
    this.keys = keys;
    this.cancellationCheck = cancellationCheck;
    words = new long[rows.length];
    movedRows = new int[rows.length];
    movedWords = new long[rows.length];
  }

  public static int[] createIdentityOrder(int count) {
    int[] rows = new int[count];
    Arrays.setAll(rows, row -> row);
    return rows;
  }

  /** Sorts the array and returns it. */
  public static int[] sort(int[] rows, List<SortKey> keys, Runnable check) {
    new RadixSort(rows, keys, check).run();
    return rows;
  }

  private void run() {
    pushRange(0, rows.length, 0, 0);
    while (pendingSize > 0) {
      pendingSize -= 4;
      int at = pendingSize;
      sortRange(pending[at], pending[at + 1], pending[at + 2], pending[at + 3]);
    }
  }

  private void pushRange(int from, int to, int key, int depth) {
    if (to - from > 1 && key < keys.size()) {
      if (pendingSize == pending.length) {
        pending = Arrays.copyOf(pending, 2 * pendingSize);
      }
      pending[pendingSize++] = from;
      pending[pendingSize++] = to;
      pending[pendingSize++] = key;
      pending[pendingSize++] = depth;
    }
  }

  private void sortRange(int from, int to, int keyIndex, int depth) {
    SortKey key = keys.get(keyIndex);
    for (int i = from; i < to; i++) {
      countStep();
      words[i] = key.getWord(rows[i], depth);
    }
    sortWords(from, to);
    int start = from;
    for (int i = from + 1; i <= to; i++) {
      if (i == to || words[i] != words[start]) {
        boolean deeper = key.hasNextWord(words[start]);
        pushRange(start, i, deeper ? keyIndex : keyIndex + 1, deeper ? depth + 1 : 0);
        start = i;
      }
    }
  }

  /** Distributes by the highest bits in which the words differ, and then each bucket likewise. */
  private void sortWords(int from, int to) {
    if (to - from <= INSERTION_LIMIT) {
      insertionSort(from, to);
      return;
    }
    long min = words[from];
    long max = min;
    boolean sorted = true;
    for (int i = from + 1; i < to; i++) {
      sorted &= words[i] >= max;
      min = Math.min(min, words[i]);
      max = Math.max(max, words[i]);
    }
    if (sorted) {
      return;
    }
    int bits = Math.min(MAX_BITS, Integer.SIZE - 1 - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(max - min) - bits);
    int[] ends = new int[(int) ((max - min) >>> shift) + 2];
    for (int i = from; i < to; i++) {
      ends[(int) ((words[i] - min) >>> shift) + 1]++;
    }
    ends[0] = from;
    for (int bucket = 1; bucket < ends.length; bucket++) {
      ends[bucket] += ends[bucket - 1];
    }
    for (int i = from; i < to; i++) {
      countStep();
      int index = ends[(int) ((words[i] - min) >>> shift)]++;
      movedWords[index] = words[i];
      movedRows[index] = rows[i];
    }
    System.arraycopy(movedWords, from, words, from, to - from);
    System.arraycopy(movedRows, from, rows, from, to - from);
    for (int bucket = 0; shift > 0 && bucket < ends.length - 1; bucket++) {
      sortWords(bucket == 0 ? from : ends[bucket - 1], ends[bucket]);
    }
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      countStep();
      long word = words[i];
      int row = rows[i];
      int index = i;
      for (; index > from && words[index - 1] > word; index--) {
        words[index] = words[index - 1];
        rows[index] = rows[index - 1];
      }
      words[index] = word;
      rows[index] = row;
    }
  }

  private void countStep() {
    if (++steps == STEPS_PER_CHECK) {
      steps = 0;
      cancellationCheck.run();
    }
  }
}
