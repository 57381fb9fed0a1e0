package dev.giveway.service.admission;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** Coordinates the threads of one process. */
class LocalCoordinator implements Coordinator {
  private final Map<String, byte[]> entries = new ConcurrentHashMap<>();
  private final Map<String, AtomicInteger> heldSlotCounts = new ConcurrentHashMap<>();
  private byte[] settings = new byte[0];

  @Override
  public synchronized byte[] settings() {
    return settings;
  }

  @Override
  public synchronized void changeSettings(UnaryOperator<byte[]> change) {
    settings = change.apply(settings);
  }

  @Override
  public Handle post(String name, byte[] content) {
    entries.put(name, content);
    return () -> entries.remove(name);
  }

  @Override
  public Map<String, byte[]> entries() {
    return Map.copyOf(entries);
  }

  @Override
  public Optional<Handle> tryAcquire(String semaphore, int limit) {
    AtomicInteger count = heldSlotCounts.computeIfAbsent(semaphore, name -> new AtomicInteger());
    return count.getAndUpdate(heldCount -> heldCount < limit ? heldCount + 1 : heldCount) < limit
        ? Optional.of(count::decrementAndGet)
        : Optional.empty();
  }

  @Override
  public void close() {}
}
