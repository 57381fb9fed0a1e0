package dev.giveway.internal.parquet.write;

import dev.giveway.internal.parquet.column.ByteArrayBuilder;
import dev.giveway.internal.parquet.column.ValueBuffer;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Builds the Parquet bloom filter of one column chunk. A file does not store the false positive
 * rate that its writer asked for, so this uses Parquet's default, 1%.
 */
final class ColumnBloomFilter {
  private static final long MAX_DISTINCT_VALUES = 1 << 26;

  private final PrimitiveType type;
  private @Nullable BloomFilter filter;
  private long expectedValueCount;

  ColumnBloomFilter(PrimitiveType type) {
    this.type = type;
  }

  /** Sizes the filter for a chunk with plain pages. Otherwise the dictionary's size is used. */
  void expectValues(long valueCount) {
    expectedValueCount = valueCount;
  }

  /** Adds {@code count} plain-encoded values, which start at {@code offset}. */
  void addValues(byte[] plain, int offset, int count) {
    if (filter == null) {
      filter = createFilter(Math.max(expectedValueCount, count));
    }
    int width = ValueBuffer.getWidth(type);
    for (int i = 0; i < count; i++) {
      int start = width == 0 ? offset + Integer.BYTES : offset;
      offset = start + (width == 0 ? ByteArrayBuilder.readInt(plain, offset) : width);
      filter.insertHash(filter.hash(Binary.fromConstantByteArray(plain, start, offset - start)));
    }
  }

  private BloomFilter createFilter(long valueCount) {
    int bitCount =
        BlockSplitBloomFilter.optimalNumOfBits(
            Math.min(valueCount + 1, MAX_DISTINCT_VALUES), BlockSplitBloomFilter.DEFAULT_FPP);
    BloomFilter created = new BlockSplitBloomFilter(bitCount / Byte.SIZE);
    // In SQL -0.0 equals 0.0, and a reader probes only for the latter.
    switch (type.getPrimitiveTypeName()) {
      case FLOAT -> created.insertHash(created.hash(0f));
      case DOUBLE -> created.insertHash(created.hash(0d));
      default -> {}
    }
    return created;
  }

  BloomFilter build() {
    return filter == null ? createFilter(0) : filter;
  }
}
