package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import dev.giveway.lock.LockFactory;
import dev.giveway.lock.LockProvider;
import dev.giveway.storage.Storage;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TableCloseTest {
  private static final AtomicInteger OPEN_LOCK_COUNT = new AtomicInteger();

  /** Serves {@code counted://}, and counts the providers that are open. */
  public static final class CountingLockFactory implements LockFactory {
    @Override
    public String scheme() {
      return "counted";
    }

    @Override
    public LockProvider open(String address, Storage table, Duration lease, Environment clock) {
      OPEN_LOCK_COUNT.incrementAndGet();
      return new LockProvider() {
        @Override
        public Lease acquire(Duration timeout) {
          return () -> {};
        }

        @Override
        public void close() {
          OPEN_LOCK_COUNT.decrementAndGet();
        }
      };
    }
  }

  @Test
  void lockIsClosedWhenTheWaitForHousekeepingIsInterrupted() {
    ManualEnvironment clock = new ManualEnvironment(7);
    AtomicInteger passCount = new AtomicInteger();
    Table table =
        Table.builder(new MemoryStorage(clock))
            .environment(clock)
            .housekeeping(running -> {
              passCount.incrementAndGet();
              Thread.currentThread().interrupt();
              running.close();
              Thread.interrupted();
            })
            .create(TextRows.DEFINITION);
    table.configure(Map.of("lock.provider", "counted://lock"));
    for (int i = 0; i <= table.settings().archiveThreshold(); i++) {
      TextRows.insertRows(table, "ams", i + "=1");
    }
    assertThat(OPEN_LOCK_COUNT).hasValue(1);
    assertThat(passCount).hasValue(0);

    clock.advance(Duration.ofSeconds(1));

    assertThat(passCount).hasValue(1);
    assertThat(OPEN_LOCK_COUNT).hasValue(0);
  }
}
