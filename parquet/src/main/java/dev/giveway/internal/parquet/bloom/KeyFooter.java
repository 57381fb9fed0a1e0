package dev.giveway.internal.parquet.bloom;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The record key range and bloom filter in a base file's footer, under the names that Hudi's bloom
 * index reads. An absent or unreadable entry excludes no key. Keys are ordered as by {@link
 * String#compareTo}. Thread-safe.
 */
public final class KeyFooter {
  private static final String MIN_KEY = "hoodie_min_record_key";
  private static final String MAX_KEY = "hoodie_max_record_key";
  private static final String FILTER = "org.apache.hudi.bloomfilter";
  private static final String FILTER_TYPE = "hoodie_bloom_filter_type_code";
  private static final String DYNAMIC = "DYNAMIC_V0";

  private final @Nullable String min;
  private final @Nullable String max;
  private final List<BloomFilter> filters;

  private KeyFooter(Map<String, String> entries) {
    min = toUsableBound(entries.get(MIN_KEY));
    max = toUsableBound(entries.get(MAX_KEY));
    filters = Objects.requireNonNullElse(parseFilter(entries, BloomFilter::parse), List.of());
  }

  /** Reads a Parquet footer's key-value entries. */
  public static KeyFooter read(Map<String, String> entries) {
    return new KeyFooter(entries);
  }

  /** Creates a builder for the footer entries of a new file. The key count need not be known. */
  public static Builder builder(@Nullable BloomFilterFormat format) {
    return new Builder(format);
  }

  /** Returns null unless the entries have a readable filter with a Hudi job's parameters. */
  public static @Nullable BloomFilterFormat readFilterFormat(Map<String, String> entries) {
    return parseFilter(entries, BloomFilter::parseFormat);
  }

  /** False only if the file has no row with this key. */
  public boolean mightContain(String key) {
    if (!mightOverlap(key, key)) {
      return false;
    }
    byte[] bytes = key.getBytes(UTF_8);
    MurmurHashChain hashes = new MurmurHashChain();
    for (BloomFilter filter : filters) {
      hashes.startChain(bytes, 0, bytes.length);
      if (filter.mightContain(hashes)) {
        return true;
      }
    }
    return filters.isEmpty();
  }

  /** False only if the file has no key from {@code minKey} to {@code maxKey}, both included. */
  public boolean mightOverlap(String minKey, String maxKey) {
    return (min == null || min.compareTo(maxKey) <= 0)
        && (max == null || max.compareTo(minKey) >= 0);
  }

  /**
   * A writer may have picked its bounds in UTF-8 order. That agrees with Java's order on every
   * comparison with a bound, unless the bound holds a surrogate or a later character.
   */
  private static @Nullable String toUsableBound(@Nullable String bound) {
    return bound != null && bound.chars().allMatch(c -> c < Character.MIN_SURROGATE) ? bound : null;
  }

  /** Returns null for a filter that is absent, malformed or of an unknown type. */
  private static <T> @Nullable T parseFilter(
      Map<String, String> entries, BiFunction<String, Boolean, @Nullable T> parser) {
    String text = entries.get(FILTER);
    String filterType = Objects.requireNonNullElse(entries.get(FILTER_TYPE), "SIMPLE");
    boolean dynamic = filterType.equalsIgnoreCase(DYNAMIC);
    if (text == null || !(dynamic || filterType.equalsIgnoreCase("SIMPLE"))) {
      return null;
    }
    try {
      return parser.apply(text, dynamic);
    } catch (IllegalArgumentException | BufferUnderflowException unreadable) {
      return null;
    }
  }

  /** Collects the keys of one file. Not thread-safe. */
  public static final class Builder {
    private final boolean dynamic;
    private final BloomFilterBuilder filter;
    private byte[] min = new byte[0];
    private byte[] max = new byte[0];
    private long keyCount;

    private Builder(@Nullable BloomFilterFormat format) {
      this.dynamic = format != null && format.isDynamic();
      this.filter = new BloomFilterBuilder(format);
    }

    public Builder add(String key) {
      byte[] bytes = key.getBytes(UTF_8);
      return add(bytes, 0, bytes.length);
    }

    /** Adds a key in UTF-8. The array is not kept. */
    public Builder add(byte[] key, int offset, int length) {
      filter.add(key, offset, length);
      if (keyCount == 0 || compareKey(key, offset, length, min) < 0) {
        min = Arrays.copyOfRange(key, offset, offset + length);
      }
      if (keyCount == 0 || compareKey(key, offset, length, max) > 0) {
        max = Arrays.copyOfRange(key, offset, offset + length);
      }
      keyCount++;
      return this;
    }

    /** The entries to put in the file's footer. */
    public Map<String, String> buildEntries() {
      Map<String, String> entries = new TreeMap<>();
      entries.put(FILTER, filter.serialize());
      if (dynamic) {
        entries.put(FILTER_TYPE, DYNAMIC);
      }
      if (keyCount > 0) {
        entries.put(MIN_KEY, new String(min, UTF_8));
        entries.put(MAX_KEY, new String(max, UTF_8));
      }
      return entries;
    }

    /** Compares as strings, decoding only where the first difference is outside ASCII. */
    private static int compareKey(byte[] key, int offset, int length, byte[] bound) {
      int at = Arrays.mismatch(key, offset, offset + length, bound, 0, bound.length);
      if (at < 0 || at == length || at == bound.length) {
        return length - bound.length;
      }
      return (key[offset + at] | bound[at]) >= 0
          ? key[offset + at] - bound[at]
          : new String(key, offset, length, UTF_8).compareTo(new String(bound, UTF_8));
    }
  }
}
