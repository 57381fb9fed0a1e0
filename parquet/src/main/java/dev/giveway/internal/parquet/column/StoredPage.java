package dev.giveway.internal.parquet.column;

import java.nio.ByteBuffer;

/**
 * A plain page of an input, kept so that an output page with the same content need not be
 * compressed again.
 *
 * @param firstRow where it starts in its {@link ColumnVector}
 */
public record StoredPage(int firstRow, int rowCount, ByteBuffer body, ByteBuffer stored) {
  /** The maximum row count of an output page. */
  public static final int MAX_ROWS = 20_000;

  /** Smaller pages are merged with adjacent ones. */
  private static final int MIN_BYTES = 64 * 1024;

  private static final int MAX_BYTES = 2 << 20;

  public static boolean isReusable(int bodyBytes, long rows) {
    return bodyBytes >= MIN_BYTES && bodyBytes <= MAX_BYTES && rows <= MAX_ROWS;
  }

  public boolean hasContent(ByteArrayBuilder content) {
    return body.equals(ByteBuffer.wrap(content.array, 0, content.size));
  }

  /** A copy, since the original is part of a much larger array. */
  public byte[] copyStored() {
    byte[] copy = new byte[stored.remaining()];
    stored.duplicate().get(copy);
    return copy;
  }
}
