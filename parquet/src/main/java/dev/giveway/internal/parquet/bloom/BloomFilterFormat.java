package dev.giveway.internal.parquet.bloom;

import java.io.Serializable;

/**
 * The type and parameters of the record key bloom filter that a Hudi job was configured with.
 *
 * @param bitCount the size of one filter
 * @param keysPerFilter the keys after which a {@code DYNAMIC_V0} filter adds another; 0 for {@code
 *     SIMPLE}
 * @param filterCount the most filters seen in one file
 * @param saturated whether a file has reached the job's limit, which is then {@code filterCount}
 */
public record BloomFilterFormat(
    int hashCount, int bitCount, int keysPerFilter, int filterCount, boolean saturated)
    implements Serializable {
  /** The default of {@code hoodie.bloom.index.filter.dynamic.max.entries}. */
  private static final int DEFAULT_MAX_KEYS = 100_000;

  public boolean isDynamic() {
    return keysPerFilter > 0;
  }

  /** A file does not store the job's limit, so Hudi's default applies until one has reached it. */
  int getMaxFilterCount() {
    return !isDynamic() || saturated
        ? filterCount
        : Math.max(filterCount, (DEFAULT_MAX_KEYS - 1) / keysPerFilter + 1);
  }

  /** Merges the filter count limit of {@code other}, if it has the same parameters. */
  public BloomFilterFormat mergeLimit(BloomFilterFormat other) {
    boolean sameParameters =
        hashCount == other.hashCount
            && bitCount == other.bitCount
            && keysPerFilter == other.keysPerFilter;
    return !saturated && sameParameters && other.filterCount >= filterCount ? other : this;
  }
}
