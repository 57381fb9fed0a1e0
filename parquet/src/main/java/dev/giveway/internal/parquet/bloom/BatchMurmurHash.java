package dev.giveway.internal.parquet.bloom;

import java.util.Arrays;

/**
 * Computes the {@link MurmurHashChain} of many keys at once. Each multiplication of one chain
 * depends on the previous one, whereas loops over many chains are vectorized. Not thread-safe.
 */
final class BatchMurmurHash {
  static final int BATCH_SIZE = 512;

  /** The longest key of a batch determines the step count of all its keys. */
  static final int MAX_KEY_LENGTH = 255;

  /** Each step multiplies by a factor and XORs a word. After a key's end these are 1 and 0. */
  private final int[][] factors = new int[MAX_KEY_LENGTH / 4 + 1][];

  private final int[][] words = new int[factors.length][];
  private final int[] initialWords = new int[BATCH_SIZE];
  private final int[] hashes = new int[BATCH_SIZE];
  private int stepCount;
  private int size;

  int size() {
    return size;
  }

  void add(byte[] key, int offset, int length) {
    int count = length >> 2;
    boolean hasTail = (length & 3) != 0;
    while (stepCount < count + (hasTail ? 1 : 0)) {
      factors[stepCount] = new int[BATCH_SIZE];
      Arrays.fill(factors[stepCount], 1);
      words[stepCount++] = new int[BATCH_SIZE];
    }
    for (int i = 0; i < count; i++) {
      factors[i][size] = MurmurHashChain.MULTIPLIER;
      words[i][size] = MurmurHashChain.mixWord(key, offset + 4 * i);
    }
    for (int i = count; i < stepCount; i++) {
      factors[i][size] = 1;
      words[i][size] = 0;
    }
    initialWords[size] = length;
    if (hasTail) {
      // The tail is XORed before its multiplication, so it is combined with the previous word.
      int[] before = count == 0 ? initialWords : words[count - 1];
      before[size] ^= MurmurHashChain.readTail(key, offset, length);
      factors[count][size] = MurmurHashChain.MULTIPLIER;
    }
    size++;
  }

  /** Computes the next hash of every chain. The first {@link #size} elements are valid. */
  int[] nextHashes() {
    xorWords(hashes, initialWords);
    for (int i = 0; i < stepCount; i++) {
      mixStep(hashes, factors[i], words[i]);
    }
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] = MurmurHashChain.finalizeHash(hashes[i]);
    }
    return hashes;
  }

  private static void xorWords(int[] hashes, int[] words) {
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] ^= words[i];
    }
  }

  private static void mixStep(int[] hashes, int[] factors, int[] words) {
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] = (hashes[i] * factors[i]) ^ words[i];
    }
  }

  void clear() {
    size = 0;
    Arrays.fill(hashes, 0);
  }
}
