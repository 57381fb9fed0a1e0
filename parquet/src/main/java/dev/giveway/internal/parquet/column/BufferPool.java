package dev.giveway.internal.parquet.column;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Reuses large arrays across columns, which reduces garbage collection and heap growth. Not
 * thread-safe.
 */
public final class BufferPool {
  /** With the array header, a multiple of the garbage collector's region size. */
  private static final int SLAB_BYTES = (4 << 20) - 64;

  private final List<byte[]> slabs = new ArrayList<>();
  private int nextSlab;
  private ByteBuffer slab = ByteBuffer.allocate(0);
  private long bytesExpected;
  private int[] slots = new int[0];
  private int[] ids = new int[0];
  private long[] items = new long[0];

  /** Reclaims all buffers, and frees those that a column of this size does not need. */
  public void reset(int entries, long bytes) {
    long kept = 0;
    for (int i = 0; i < slabs.size(); i++) {
      if (kept >= bytes) {
        slabs.subList(i, slabs.size()).clear();
      } else {
        kept += slabs.get(i).length;
      }
    }
    nextSlab = 0;
    slab = ByteBuffer.allocate(0);
    bytesExpected = bytes;
    slots = slots.length > entries ? new int[0] : slots;
    ids = ids.length > entries ? new int[0] : ids;
    items = items.length > entries ? new long[0] : items;
  }

  /** Allocates a page buffer, which is valid until the next {@link #reset}. */
  public ByteBuffer allocatePage(int size) {
    if (size > slab.remaining() && size <= SLAB_BYTES / 3) {
      if (nextSlab == slabs.size()) {
        slabs.add(new byte[(int) Math.min(SLAB_BYTES, Math.max(size, bytesExpected))]);
      }
      slab = ByteBuffer.wrap(slabs.get(nextSlab++));
    }
    bytesExpected -= size;
    if (size > slab.remaining()) {
      return ByteBuffer.allocate(size);
    }
    slab.position(slab.position() + size);
    return slab.slice(slab.position() - size, size);
  }

  /** Returns an uninitialized array of at least {@code length} elements. */
  int[] getSlots(int length) {
    slots = slots.length < length ? new int[length] : slots;
    return slots;
  }

  /** Returns the dictionary id array, which is reallocated only if {@code length} grows. */
  public int[] getIds(int length) {
    ids = ids.length < length ? new int[length] : ids;
    return ids;
  }

  long[] getItems() {
    return items;
  }

  /** Grows {@link #items} to {@code length}, and keeps its content. */
  long[] growItems(int length) {
    items = Arrays.copyOf(items, length);
    return items;
  }
}
