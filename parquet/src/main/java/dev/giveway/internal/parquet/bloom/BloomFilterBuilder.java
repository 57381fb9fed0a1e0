package dev.giveway.internal.parquet.bloom;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds the record key bloom filter of one file. Not thread-safe. */
final class BloomFilterBuilder {
  private final @Nullable BloomFilterFormat format;
  private final List<BloomFilter> filters = new ArrayList<>();
  private final MurmurHashChain hashes = new MurmurHashChain();
  private final BatchMurmurHash pending = new BatchMurmurHash();
  private BloomFilter active;
  private long keyCount;

  /** With a null {@code format}, builds a {@code SIMPLE} filter that is sized for its keys. */
  BloomFilterBuilder(@Nullable BloomFilterFormat format) {
    this.format = format;
    active = format == null ? BloomFilter.createEmpty() : BloomFilter.createEmpty(format);
    filters.add(active);
  }

  /** Adds a key in UTF-8. The array is not kept. */
  void add(byte[] key, int offset, int length) {
    if (format != null && format.isDynamic()) {
      selectFilter(format);
    }
    if (length > BatchMurmurHash.MAX_KEY_LENGTH) {
      hashes.startChain(key, offset, length);
      active.add(hashes);
    } else {
      pending.add(key, offset, length);
      if (pending.size() == BatchMurmurHash.BATCH_SIZE) {
        active.add(pending);
      }
    }
    keyCount++;
  }

  /** Appends a filter when the last is full. At the limit, spreads keys evenly over all filters. */
  private void selectFilter(BloomFilterFormat dynamic) {
    long overflow = keyCount - (long) filters.size() * dynamic.keysPerFilter();
    if (overflow < 0 || overflow % BatchMurmurHash.BATCH_SIZE != 0) {
      return;
    }
    active.add(pending);
    if (filters.size() < dynamic.getMaxFilterCount()) {
      active = BloomFilter.createEmpty(dynamic);
      filters.add(active);
    } else {
      active = filters.get((int) (overflow / BatchMurmurHash.BATCH_SIZE % filters.size()));
    }
  }

  /** The footer value: the filter in Hudi's layout, in Base64. */
  String serialize() {
    active.add(pending);
    BloomFilter first = format == null ? active.shrinkFor(keyCount) : filters.get(0);
    ByteBuffer out;
    if (format != null && format.isDynamic()) {
      out =
          ByteBuffer.allocate(
              BloomFilter.DYNAMIC_HEADER_BYTES + filters.size() * first.getSizeInBytes());
      first.writeHeader(out);
      long keysInLast = keyCount - (filters.size() - 1L) * format.keysPerFilter();
      out.putInt(format.keysPerFilter()).putInt((int) keysInLast).putInt(filters.size());
      filters.forEach(filter -> filter.write(out));
    } else {
      out = ByteBuffer.allocate(first.getSizeInBytes());
      first.write(out);
    }
    return Base64.getEncoder().encodeToString(out.array());
  }
}
