package dev.giveway.internal;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * A thread-safe LRU cache. It is not Caffeine, since Hudi's client puts an incompatible version of
 * that on the class path.
 */
public final class BoundedCache<K, V> {
  private final Map<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);
  private final long maxWeight;
  private final int minEntryCount;
  private final ToLongFunction<V> weigher;
  private long weight;

  /** A cache of at most {@code maxEntryCount} entries. */
  public BoundedCache(int maxEntryCount) {
    this(maxEntryCount, 0, value -> 1);
  }

  /**
   * A cache that evicts above {@code maxWeight}, down to no fewer than {@code minEntryCount}
   * entries. The weight of a value must not change.
   */
  public BoundedCache(long maxWeight, int minEntryCount, ToLongFunction<V> weigher) {
    this.maxWeight = maxWeight;
    this.minEntryCount = minEntryCount;
    this.weigher = weigher;
  }

  public synchronized Optional<V> find(K key) {
    return Optional.ofNullable(entries.get(key));
  }

  /** Calls {@code loader} on a miss without holding the lock, so two threads can load one key. */
  public V getOrLoad(K key, Function<K, V> loader) {
    return find(key)
        .orElseGet(() -> {
          V value = loader.apply(key);
          put(key, value);
          return value;
        });
  }

  public synchronized void put(K key, V value) {
    V previous = entries.put(key, value);
    weight += weigher.applyAsLong(value) - (previous == null ? 0 : weigher.applyAsLong(previous));
    Iterator<V> eldest = entries.values().iterator();
    while (weight > maxWeight && entries.size() > minEntryCount) {
      weight -= weigher.applyAsLong(eldest.next());
      eldest.remove();
    }
  }

  public synchronized void retainAll(Set<K> keys) {
    entries.keySet().retainAll(keys);
    weight = entries.values().stream().mapToLong(weigher).sum();
  }
}
