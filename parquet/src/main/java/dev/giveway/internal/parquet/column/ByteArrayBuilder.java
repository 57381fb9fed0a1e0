package dev.giveway.internal.parquet.column;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growable byte array. Numbers are little-endian, as in Parquet. */
public final class ByteArrayBuilder {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  public byte[] array = new byte[64];
  public int size;

  public static int readInt(byte[] bytes, int offset) {
    return (int) INT.get(bytes, offset);
  }

  public static long readLong(byte[] bytes, int offset) {
    return (long) LONG.get(bytes, offset);
  }

  public void ensureCapacity(int additionalCount) {
    if (additionalCount > array.length - size) {
      array =
          Arrays.copyOf(array, Math.max(Math.addExact(size, additionalCount), 2 * array.length));
    }
  }

  public void putByte(int value) {
    ensureCapacity(1);
    array[size++] = (byte) value;
  }

  public void putInt(int value) {
    ensureCapacity(Integer.BYTES);
    setInt(size, value);
    size += Integer.BYTES;
  }

  public void setInt(int offset, int value) {
    INT.set(array, offset, value);
  }

  public void putLong(long value) {
    ensureCapacity(Long.BYTES);
    setLong(size, value);
    size += Long.BYTES;
  }

  void setLong(int offset, long value) {
    LONG.set(array, offset, value);
  }

  public void put(byte[] bytes, int offset, int length) {
    ensureCapacity(length);
    System.arraycopy(bytes, offset, array, size, length);
    size += length;
  }

  public byte[] toArray() {
    return Arrays.copyOf(array, size);
  }
}
