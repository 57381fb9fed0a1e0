package dev.giveway.internal.parquet.bloom;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One bloom filter in Hudi's layout. Hudi's dynamic form is a list of these. */
public final class BloomFilter {
  private static final int VERSION = -1;
  private static final byte MURMUR = 1;
  private static final int HEADER_BYTES = 13;

  /** A filter's header, then the keys per filter, the keys in the last, and the filter count. */
  static final int DYNAMIC_HEADER_BYTES = HEADER_BYTES + 3 * Integer.BYTES;

  private static final int MAX_HASHES_READ = 1024;

  private static final int DEFAULT_HASH_COUNT = 8;
  private static final int MIN_BITS_PER_KEY = 32;
  private static final int MIN_BYTES = 256;
  // Every query reads the whole footer, so a larger filter would cost more than it saves.
  private static final int MAX_BYTES = 1 << 20;

  private final int hashCount;
  private final int bitCount;
  private final byte[] bits;

  private BloomFilter(int hashCount, int bitCount, byte[] bits) {
    this.hashCount = hashCount;
    this.bitCount = bitCount;
    this.bits = bits;
  }

  /** An empty filter of the largest size, which {@link #shrinkFor} shrinks. */
  static BloomFilter createEmpty() {
    return new BloomFilter(DEFAULT_HASH_COUNT, 8 * MAX_BYTES, new byte[MAX_BYTES]);
  }

  static BloomFilter createEmpty(BloomFilterFormat format) {
    return new BloomFilter(
        format.hashCount(), format.bitCount(), new byte[(format.bitCount() - 1) / 8 + 1]);
  }

  /** Estimates the bytes that a filter of {@code keys} keys adds to a footer. */
  public static long estimateFooterBytes(@Nullable BloomFilterFormat format, long keys) {
    if (format == null) {
      return 4L * (HEADER_BYTES + computeSizeInBytes(keys)) / 3;
    }
    long filterCount =
        Math.min(format.getMaxFilterCount(), keys / Math.max(1, format.keysPerFilter()) + 1);
    return 4L * filterCount * (HEADER_BYTES + format.bitCount() / 8) / 3;
  }

  /**
   * Reads the parameters from the start of a serialized filter. Returns null for a filter from
   * {@link #shrinkFor}, whose size depends on the key count and not on a setting.
   *
   * @throws IllegalArgumentException or {@link BufferUnderflowException} if it is malformed
   */
  static @Nullable BloomFilterFormat parseFormat(String text, boolean dynamic) {
    int prefixLength = 4 * (DYNAMIC_HEADER_BYTES / 3 + 1);
    ByteBuffer in =
        ByteBuffer.wrap(
            Base64.getDecoder().decode(text.substring(0, Math.min(text.length(), prefixLength))));
    int hashCount = readHashCount(in);
    int bitCount = in.getInt();
    requireValid(bitCount > 0 && bitCount <= 6L * text.length());
    if (!dynamic) {
      return hashCount == DEFAULT_HASH_COUNT && Integer.bitCount(bitCount) == 1
          ? null
          : new BloomFilterFormat(hashCount, bitCount, 0, 1, false);
    }
    int keysPerFilter = in.getInt();
    int keysInLast = in.getInt();
    int filterCount = in.getInt();
    requireValid(keysPerFilter > 0 && filterCount > 0);
    return new BloomFilterFormat(
        hashCount, bitCount, keysPerFilter, filterCount, keysInLast > keysPerFilter);
  }

  /** Reads a header up to the filter's size. */
  private static int readHashCount(ByteBuffer in) {
    requireValid(in.getInt() == VERSION);
    int hashCount = in.getInt();
    requireValid(hashCount > 0 && hashCount <= MAX_HASHES_READ && in.get() == MURMUR);
    return hashCount;
  }

  private static int computeSizeInBytes(long keys) {
    long requiredBytes = Math.max(MIN_BYTES, keys * MIN_BITS_PER_KEY / 8);
    return (int) Math.min(MAX_BYTES, Long.highestOneBit(requiredBytes - 1) << 1);
  }

  /**
   * Reads the plain or the dynamic form.
   *
   * @throws IllegalArgumentException or {@link BufferUnderflowException} if it is not of that form
   */
  static List<BloomFilter> parse(String text, boolean dynamic) {
    ByteBuffer in = ByteBuffer.wrap(Base64.getDecoder().decode(text));
    int count = 1;
    if (dynamic) {
      in.position(HEADER_BYTES + 8); // Then the keys per filter, and the keys in the last.
      count = in.getInt();
    }
    List<BloomFilter> filters = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int hashes = readHashCount(in);
      int size = in.getInt();
      requireValid(size > 0 && size <= 8L * in.remaining());
      byte[] bits = new byte[(size - 1) / 8 + 1];
      in.get(bits);
      filters.add(new BloomFilter(hashes, size, bits));
    }
    requireValid(count > 0 && !in.hasRemaining());
    return filters;
  }

  private static void requireValid(boolean condition) {
    if (!condition) {
      throw new IllegalArgumentException("malformed Hudi bloom filter");
    }
  }

  void add(MurmurHashChain key) {
    for (int i = 0; i < hashCount; i++) {
      setBit(key.nextHash());
    }
  }

  /** Adds a batch of keys, and clears the batch. */
  void add(BatchMurmurHash keys) {
    for (int i = 0; i < hashCount; i++) {
      setBits(keys.nextHashes(), keys.size());
    }
    keys.clear();
  }

  private void setBits(int[] hashes, int count) {
    for (int i = 0; i < count; i++) {
      setBit(hashes[i]);
    }
  }

  private void setBit(int hash) {
    // For a power of two the mask gives the same bit as the slower division.
    int bit =
        (bitCount & (bitCount - 1)) == 0
            ? Math.abs(hash) & (bitCount - 1)
            : Math.abs(hash % bitCount);
    bits[bit >>> 3] |= (byte) (1 << (bit & 7));
  }

  boolean mightContain(MurmurHashChain key) {
    for (int i = 0; i < hashCount; i++) {
      int bit = Math.abs(key.nextHash() % bitCount);
      if ((bits[bit >>> 3] & (1 << (bit & 7))) == 0) {
        return false;
      }
    }
    return true;
  }

  /**
   * Sizes a filter from {@link #createEmpty()} for the keys added. A bit's index is a remainder, so
   * folding the filter onto a divisor of its size gives exactly the filter of that size.
   */
  BloomFilter shrinkFor(long keyCount) {
    int bytes = computeSizeInBytes(keyCount);
    ByteBuffer out = ByteBuffer.allocate(bytes);
    ByteBuffer whole = ByteBuffer.wrap(bits);
    for (int at = 0; at < bytes; at += Long.BYTES) {
      long folded = 0;
      for (int from = at; from < bits.length; from += bytes) {
        folded |= whole.getLong(from);
      }
      out.putLong(folded);
    }
    return new BloomFilter(hashCount, 8 * bytes, out.array());
  }

  int getSizeInBytes() {
    return HEADER_BYTES + bits.length;
  }

  void writeHeader(ByteBuffer out) {
    out.putInt(VERSION).putInt(hashCount).put(MURMUR).putInt(bitCount);
  }

  void write(ByteBuffer out) {
    writeHeader(out);
    out.put(bits);
  }
}
