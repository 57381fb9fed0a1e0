package dev.giveway.internal.parquet.column;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.io.ParquetDecodingException;

/** Parquet's RLE and bit-packing hybrid encoding, for a whole page of levels or dictionary ids. */
public final class RleBitPackingCodec {
  private static final int GROUP_SIZE = 8;

  private RleBitPackingCodec() {}

  /** The bit width of values up to {@code maxValue}. */
  public static int getBitWidth(int maxValue) {
    return Math.max(1, Integer.SIZE - Integer.numberOfLeadingZeros(maxValue));
  }

  /**
   * Reads {@code count} values, and throws if one is above {@code maxValue} or the buffer runs out.
   *
   * @return true if they were all in runs of {@code maxValue}
   */
  public static boolean decode(ByteBuffer in, int width, int maxValue, int[] out, int count) {
    boolean allMax = true;
    requireValid(width >= 0 && width <= Integer.SIZE);
    for (int done = 0; done < count; ) {
      long header = 0;
      for (int shift = 0, part = -1; part < 0; shift += 7) {
        requireValid(shift < Integer.SIZE);
        part = in.get();
        header |= (long) (part & 0x7f) << shift;
      }
      boolean packed = (header & 1) != 0;
      int end = (int) Math.min(count, done + (header >>> 1) * (packed ? GROUP_SIZE : 1));
      if (packed) {
        requireValid(unpackValues(in, width, out, done, end) <= maxValue);
        allMax = false;
      } else {
        long value = 0;
        for (int shift = 0; shift < width; shift += Byte.SIZE) {
          value |= (in.get() & 0xffL) << shift;
        }
        requireValid(value <= maxValue);
        allMax &= value == maxValue;
        Arrays.fill(out, done, end, (int) value);
      }
      done = end;
    }
    return allMax;
  }

  /** Returns the greatest value. */
  private static long unpackValues(ByteBuffer in, int width, int[] out, int from, int to) {
    long bytes = ((long) (to - from) * width + 7) / Byte.SIZE;
    requireValid(bytes <= in.remaining());
    byte[] array = in.array();
    int at = in.arrayOffset() + in.position();
    long mask = (1L << width) - 1;
    long maxUnpacked = 0;
    // Each value is read as an 8-byte word, so the end of the array needs a padded copy.
    if (at + bytes + Long.BYTES > array.length) {
      array = Arrays.copyOfRange(array, at, at + (int) bytes + Long.BYTES);
      at = 0;
    }
    long bit = 0;
    for (int i = from; i < to; i++, bit += width) {
      long value = (ByteArrayBuilder.readLong(array, at + (int) (bit >>> 3)) >>> (bit & 7)) & mask;
      out[i] = (int) value;
      maxUnpacked = Math.max(maxUnpacked, value);
    }
    in.position(in.position() + (int) bytes);
    return maxUnpacked;
  }

  private static void requireValid(boolean condition) {
    if (!condition) {
      throw new ParquetDecodingException("a page has corrupt levels or dictionary ids");
    }
  }

  public static void encode(int[] values, int count, int width, ByteArrayBuilder out) {
    int unwritten = 0;
    for (int at = 0; at + GROUP_SIZE <= count; ) {
      int end = at + 1;
      while (end < count && values[end] == values[at]) {
        end++;
      }
      if (end - at < GROUP_SIZE) {
        at += GROUP_SIZE;
        continue;
      }
      packValues(values, unwritten, at, width, out);
      writeHeader((end - at) << 1, out);
      for (int shift = 0; shift < width; shift += Byte.SIZE) {
        out.putByte(values[at] >>> shift);
      }
      at = end;
      unwritten = end;
    }
    packValues(values, unwritten, count, width, out);
  }

  private static void packValues(int[] values, int from, int to, int width, ByteArrayBuilder out) {
    if (from == to) {
      return;
    }
    int groups = (to - from + GROUP_SIZE - 1) / GROUP_SIZE;
    writeHeader((groups << 1) | 1, out);
    int end = out.size + groups * width;
    long bitBuffer = 0;
    int bits = 0;
    for (int i = from; i < to; i++) {
      bitBuffer |= (long) values[i] << bits;
      bits += width;
      if (bits >= Integer.SIZE) {
        out.putInt((int) bitBuffer);
        bitBuffer >>>= Integer.SIZE;
        bits -= Integer.SIZE;
      }
    }
    for (; out.size < end; bitBuffer >>>= Byte.SIZE) {
      out.putByte((int) bitBuffer);
    }
  }

  private static void writeHeader(int value, ByteArrayBuilder out) {
    for (; value >= 0x80; value >>>= 7) {
      out.putByte(value | 0x80);
    }
    out.putByte(value);
  }
}
