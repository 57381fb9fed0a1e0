package dev.giveway.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.api.Test;

class BoundedCacheTest {
  @Test
  void leastRecentlyUsedEntryIsEvicted() {
    BoundedCache<String, Integer> cache = new BoundedCache<>(2);
    cache.put("a", 1);
    cache.put("b", 2);
    assertThat(cache.getOrLoad("a", key -> 9)).isEqualTo(1);
    cache.put("c", 3);
    assertThat(cache.find("a")).contains(1);
    assertThat(cache.find("b")).isEmpty();
  }

  @Test
  void minEntryCountOverridesMaxWeight() {
    BoundedCache<String, Long> cache = new BoundedCache<>(10, 1, Long::longValue);
    cache.put("a", 100L);
    assertThat(cache.find("a")).contains(100L);
    cache.retainAll(Set.of());
    cache.put("b", 5L);
    cache.put("c", 5L);
    assertThat(cache.find("b")).contains(5L);
  }
}
