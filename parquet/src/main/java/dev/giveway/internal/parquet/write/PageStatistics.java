package dev.giveway.internal.parquet.write;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.column.ByteArrayBuilder;
import dev.giveway.internal.parquet.column.SortKey;
import dev.giveway.internal.parquet.column.ValueBuffer;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveComparator;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Finds the bounds of a page from its values in plain encoding. */
final class PageStatistics {
  private PageStatistics() {}

  static Statistics<?> of(PrimitiveType type, byte[] plain, int from, int count, int nullCount) {
    Statistics<?> statistics = Statistics.createStats(type);
    statistics.incrementNumNulls(nullCount);
    if (count == 0) {
      return statistics;
    }
    switch (type.getPrimitiveTypeName()) {
      case INT32, INT64 -> updateIntegerBounds(type, plain, from, count, statistics);
      case BOOLEAN -> {
        for (int i = 0; i < count; i++) {
          statistics.updateStats(plain[from + i] != 0);
        }
      }
      case FLOAT -> {
        for (int i = 0; i < count; i++) {
          statistics.updateStats(
              Float.intBitsToFloat(ByteArrayBuilder.readInt(plain, from + 4 * i)));
        }
      }
      case DOUBLE -> {
        for (int i = 0; i < count; i++) {
          statistics.updateStats(
              Double.longBitsToDouble(ByteArrayBuilder.readLong(plain, from + 8 * i)));
        }
      }
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 ->
          updateBinaryBounds(type, plain, from, count, statistics);
    }
    return statistics;
  }

  /** The bounds of a page of strings, for another column. */
  static Statistics<?> copy(Statistics<?> bounds, PrimitiveType type) {
    Statistics<?> copy = Statistics.createStats(type);
    copy.incrementNumNulls(bounds.getNumNulls());
    if (bounds.hasNonNullValue()) {
      copy.updateStats((Binary) bounds.genericGetMin());
      copy.updateStats((Binary) bounds.genericGetMax());
    }
    return copy;
  }

  private static void updateIntegerBounds(
      PrimitiveType type, byte[] plain, int from, int count, Statistics<?> statistics) {
    boolean wide = type.getPrimitiveTypeName() == PrimitiveTypeName.INT64;
    long flip = SortKey.isUnsigned(type) ? Long.MIN_VALUE : 0;
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      long value =
          wide
              ? ByteArrayBuilder.readLong(plain, from + 8 * i)
              : ByteArrayBuilder.readInt(plain, from + 4 * i);
      min = Math.min(min, value ^ flip);
      max = Math.max(max, value ^ flip);
    }
    for (long bound : new long[] {min ^ flip, max ^ flip}) {
      if (wide) {
        statistics.updateStats(bound);
      } else {
        statistics.updateStats((int) bound);
      }
    }
  }

  private static void updateBinaryBounds(
      PrimitiveType type, byte[] plain, int at, int count, Statistics<?> statistics) {
    int width = ValueBuffer.getWidth(type);
    boolean bytewise =
        PrimitiveComparator.UNSIGNED_LEXICOGRAPHICAL_BINARY_COMPARATOR.equals(type.comparator());
    int min = 0;
    int minEnd = 0;
    int max = 0;
    int maxEnd = 0;
    for (int i = 0; i < count; i++) {
      int start = width == 0 ? at + Integer.BYTES : at;
      at = start + (width == 0 ? ByteArrayBuilder.readInt(plain, at) : width);
      if (!bytewise) {
        statistics.updateStats(Binary.fromReusedByteArray(plain, start, at - start));
        continue;
      }
      if (i == 0 || Arrays.compareUnsigned(plain, start, at, plain, min, minEnd) < 0) {
        min = start;
        minEnd = at;
      }
      if (i == 0 || Arrays.compareUnsigned(plain, start, at, plain, max, maxEnd) > 0) {
        max = start;
        maxEnd = at;
      }
    }
    if (bytewise) {
      BinaryTruncator truncator = BinaryTruncator.getTruncator(type);
      Binary minValue = Binary.fromReusedByteArray(plain, min, minEnd - min);
      Binary maxValue = Binary.fromReusedByteArray(plain, max, maxEnd - max);
      statistics.updateStats(copy(truncator.truncateMin(minValue, ParquetFiles.MAX_BOUND_BYTES)));
      statistics.updateStats(copy(truncator.truncateMax(maxValue, ParquetFiles.MAX_BOUND_BYTES)));
    }
  }

  private static Binary copy(Binary value) {
    return Binary.fromConstantByteArray(value.getBytes());
  }
}
