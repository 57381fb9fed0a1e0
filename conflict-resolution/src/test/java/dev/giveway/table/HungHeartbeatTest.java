package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.MemoryStorage;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class HungHeartbeatTest {
  @Test
  void beatsGoOnPastOneThatHangsAndTheWriteCommits() throws InterruptedException {
    HookedStorage storage = new HookedStorage(new MemoryStorage(Environment.system()));
    CompletableFuture<Void> released = new CompletableFuture<>();
    try (Table table = Table.builder(storage).create(TextRows.DEFINITION)) {
      table.configure(Map.of("heartbeat.timeout", "200ms"));
      try (Write write = table.beginWrite(Operation.INSERT)) {
        AtomicBoolean hung = new AtomicBoolean();
        CountDownLatch laterBeats = new CountDownLatch(5);
        storage.addBeforeHook((operation, path) -> {
          if (operation.equals("put")
              && path.equals(TablePaths.getHeartbeatPath(write.instant()))) {
            if (!hung.getAndSet(true)) {
              released.join();
            }
            laterBeats.countDown();
          }
        });
        assertThat(laterBeats.await(30, TimeUnit.SECONDS)).isTrue();
        TextRows.addNewFile(table, write, "ams", "a=1");
        write.commit();
      }
      assertThat(TextRows.readRows(table)).containsExactly("a=1");
    } finally {
      released.complete(null);
    }
  }
}
