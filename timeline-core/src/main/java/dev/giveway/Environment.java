package dev.giveway;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.UUID;

/**
 * The clock, randomness, timers and identity of a process. Giveway reaches these only through this
 * interface, so a test can replay any run. Implementations are thread-safe.
 */
public interface Environment {
  /** The real clock and threads. */
  static Environment system() {
    return SystemEnvironment.INSTANCE;
  }

  /** The wall clock. It can jump, and can differ between machines. */
  Instant now();

  /** The monotonic clock, for measuring durations within this process. */
  Duration elapsed();

  /** The zone assumed for a table that keeps local times and has no recorded zone. */
  ZoneId zone();

  /** Names this process to operators, such as {@code etl@host-7:4211}. */
  String owner();

  /** A UUID that no other process generates. */
  UUID randomUuid();

  /** Pauses this thread. An interrupt ends it with a {@link GivewayException}. */
  void sleep(Duration duration);

  /**
   * Runs a task in the background once every period, the first time after one period. A run that
   * throws or hangs does not stop later runs, so runs can overlap.
   */
  Timer every(Duration period, Runnable task);

  /** Sleeps for a random duration up to {@code limit}: the jitter of a retry. */
  default void sleepUpTo(Duration limit) {
    long bits = randomUuid().getLeastSignificantBits();
    sleep(Duration.ofNanos(1 + Math.floorMod(bits, Math.max(1, limit.toNanos()))));
  }

  /** A repeating task. Closing it prevents further runs and does not wait for one under way. */
  interface Timer extends AutoCloseable {
    @Override
    void close();
  }
}
