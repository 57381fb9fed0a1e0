package dev.giveway.internal.parquet.column;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * The values that a column's entries point to: every input's dictionary, and every value of its
 * other pages. A number is held as its bits. Bytes stay in the page that they were read from.
 *
 * <p>The plain encoding here is Parquet's, except that a boolean takes a whole byte.
 */
public final class ValueBuffer {

  public final PrimitiveTypeName type;

  /** The size of a value in plain encoding, or 0 if each starts with its length. */
  public final int width;

  public final boolean numeric;

  /** The size of the largest value in plain encoding. */
  private int maxPlainLength;

  private final int expectedCount;
  private final BufferPool bufferPool;

  /** A number's bits, or the page and offset of a value's plain encoding. */
  private long[] items;

  private int size;
  private byte[][] pages = new byte[16][];
  private int pageCount;

  ValueBuffer(PrimitiveType leaf, int expectedCount, BufferPool bufferPool) {
    this.bufferPool = bufferPool;
    items = bufferPool.getItems();
    this.expectedCount = expectedCount;
    type = leaf.getPrimitiveTypeName();
    width = getWidth(leaf);
    maxPlainLength = width;
    numeric = type.javaType != Binary.class;
  }

  public static int getWidth(PrimitiveType leaf) {
    return switch (leaf.getPrimitiveTypeName()) {
      case BOOLEAN -> 1;
      case INT32, FLOAT -> 4;
      case INT64, DOUBLE -> 8;
      case INT96 -> 12;
      case FIXED_LEN_BYTE_ARRAY -> leaf.getTypeLength();
      case BINARY -> 0;
    };
  }

  public int size() {
    return size;
  }

  /**
   * Adds values in plain encoding, which may keep the buffer's array, and returns the first's slot.
   */
  public int addPlain(ByteBuffer plain, int count) {
    requireComplete(
        count >= 0 && (long) count * (width == 0 ? Integer.BYTES : width) <= plain.remaining());
    ensureCapacity(count);
    byte[] bytes = plain.array();
    int at = plain.arrayOffset() + plain.position();
    if (!numeric) {
      addBytes(bytes, at, at + plain.remaining(), count);
    } else if (width == Long.BYTES) {
      plain.slice().order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(items, size, count);
    } else {
      for (int i = 0; i < count; i++) {
        items[size + i] =
            width == 1 ? bytes[at + i] : ByteArrayBuilder.readInt(bytes, at + width * i);
      }
    }
    size += count;
    return size - count;
  }

  private void addBytes(byte[] bytes, int at, int end, int count) {
    if (pageCount == pages.length) {
      pages = Arrays.copyOf(pages, 2 * pageCount);
    }
    long page = (long) pageCount << Integer.SIZE;
    pages[pageCount++] = bytes;
    for (int i = 0; i < count; i++) {
      items[size + i] = page | at;
      int length = width == 0 ? ByteArrayBuilder.readInt(bytes, at) : width;
      at += width == 0 ? Integer.BYTES : 0;
      requireComplete(length >= 0 && length <= end - at);
      at += length;
      maxPlainLength = Math.max(maxPlainLength, length + (width == 0 ? Integer.BYTES : 0));
    }
  }

  private void ensureCapacity(int additionalCount) {
    int needed = size + additionalCount;
    if (needed > items.length) {
      long capacity =
          needed <= expectedCount ? Math.min(expectedCount, 16L * needed) : needed + needed / 4L;
      items = bufferPool.growItems(Math.toIntExact(capacity));
    }
  }

  private static void requireComplete(boolean condition) {
    if (!condition) {
      throw new ParquetDecodingException("a page ends before its last value");
    }
  }

  /** The bits of a number, with the sign of a 32-bit one extended. */
  public long getNumber(int slot) {
    return items[slot];
  }

  /** The array that holds a value of bytes. */
  public byte[] getArray(int slot) {
    return pages[(int) (items[slot] >>> Integer.SIZE)];
  }

  int getOffset(int slot) {
    return (int) items[slot] + (width == 0 ? Integer.BYTES : 0);
  }

  int getLength(int slot) {
    return width == 0 ? ByteArrayBuilder.readInt(getArray(slot), (int) items[slot]) : width;
  }

  public int getPlainOffset(int slot) {
    return (int) items[slot];
  }

  public int getPlainLength(int slot) {
    return width == 0 ? Integer.BYTES + getLength(slot) : width;
  }

  public int getMaxPlainLength() {
    return maxPlainLength;
  }

  public void writePlain(int slot, ByteArrayBuilder out) {
    long item = items[slot];
    if (!numeric) {
      out.put(getArray(slot), getPlainOffset(slot), getPlainLength(slot));
    } else if (width == Long.BYTES) {
      out.putLong(item);
    } else if (width == Integer.BYTES) {
      out.putInt((int) item);
    } else {
      out.putByte((int) item);
    }
  }

  /** The loop bodies are minimal so that the processor overlaps their cache misses. */
  public void writePlain(int[] slots, int count, ByteArrayBuilder out) {
    if (numeric && width > 1) {
      out.ensureCapacity(count * width);
      int at = out.size;
      if (width == Long.BYTES) {
        for (int i = 0; i < count; i++) {
          out.setLong(at + Long.BYTES * i, items[slots[i]]);
        }
      } else {
        for (int i = 0; i < count; i++) {
          out.setInt(at + Integer.BYTES * i, (int) items[slots[i]]);
        }
      }
      out.size += count * width;
      return;
    }
    for (int i = 0; i < count; i++) {
      writePlain(slots[i], out);
    }
  }
}
