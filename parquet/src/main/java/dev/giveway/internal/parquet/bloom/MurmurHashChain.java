package dev.giveway.internal.parquet.bloom;

import dev.giveway.internal.parquet.column.ByteArrayBuilder;

/**
 * The chain of hashes that Hudi's bloom filter takes of a key: MurmurHash2, each seeded with the
 * one before. The key's words are mixed once for the whole chain. Not thread-safe.
 */
final class MurmurHashChain {
  static final int MULTIPLIER = 0x5bd1e995;

  private int[] words = new int[16];
  private int length;
  private int tail;
  private int hash;

  /** Starts the chain of a key. */
  void startChain(byte[] key, int offset, int length) {
    int count = length >> 2;
    if (count > words.length) {
      words = new int[count];
    }
    for (int i = 0; i < count; i++) {
      words[i] = mixWord(key, offset + 4 * i);
    }
    tail = readTail(key, offset, length);
    this.length = length;
    hash = 0;
  }

  static int mixWord(byte[] key, int at) {
    int word = ByteArrayBuilder.readInt(key, at) * MULTIPLIER;
    return (word ^ (word >>> 24)) * MULTIPLIER;
  }

  /** Hudi takes the bytes after the last word in big-endian order, and extends their signs. */
  static int readTail(byte[] key, int offset, int length) {
    int tail = 0;
    for (int i = length & ~3; i < length; i++) {
      tail = (tail << 8) ^ key[offset + i];
    }
    return tail;
  }

  static int finalizeHash(int h) {
    h = (h ^ (h >>> 13)) * MULTIPLIER;
    return h ^ (h >>> 15);
  }

  int nextHash() {
    int h = hash ^ length;
    for (int i = 0; i < length >> 2; i++) {
      h = (h * MULTIPLIER) ^ words[i];
    }
    if ((length & 3) != 0) {
      h = (h ^ tail) * MULTIPLIER;
    }
    hash = finalizeHash(h);
    return hash;
  }
}
