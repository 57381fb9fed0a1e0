package dev.giveway.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.storage.LocalStorage;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.storage.Storages;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.testkit.LeaseLockContract;
import dev.giveway.testkit.Race;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalLeaseLockTest extends LeaseLockContract {
  private static final Duration LONG = Duration.ofMinutes(1);
  private static final StoragePath COUNTER = StoragePath.of("counter");

  @TempDir Path dir;

  @Override
  protected Storage newStorage() {
    return new LocalStorage(dir);
  }

  private static LockProvider createFileLock(String root, Duration lease) {
    return new StorageLeaseLock(
        Storages.open(root), StoragePath.of("lock"), lease, Environment.system());
  }

  @Test
  void processesNeverLoseAnUpdateMadeUnderTheLock() {
    List<ChildJvm> children =
        Stream.generate(() -> ChildJvm.start(Counter.class, dir.toString())).limit(3).toList();
    try {
      children.forEach(ChildJvm::readLine);
      children.forEach(child -> child.writeLine("go"));
      children.forEach(ChildJvm::readLine);
    } finally {
      children.forEach(ChildJvm::close);
    }
    assertThat(dir.resolve(COUNTER.value())).hasSize(600);
    assertThat(dir.resolve("lock")).isEmptyDirectory();
  }

  static final class Counter {
    public static void main(String[] arguments) throws IOException {
      Storage storage = Storages.open(arguments[0]);
      LockProvider lock = createFileLock(arguments[0], LONG);
      System.out.println("ready");
      System.in.read();
      for (int round = 0; round < 200; round++) {
        try (LockProvider.Lease lease = lock.acquire(LONG)) {
          storage.put(COUNTER, new byte[storage.read(COUNTER).orElse(new byte[0]).length + 1]);
        }
      }
      System.out.println("done");
    }
  }

  @Test
  void aKilledHolderIsTakenOverByOneWaiterAtATime() {
    try (ChildJvm holder = ChildJvm.start(Holder.class, dir.toString())) {
      assertThat(holder.readLine()).isEqualTo("held");
      assertThatThrownBy(() -> createFileLock(dir.toString(), LONG).acquire(Duration.ZERO))
          .hasMessageContaining(":" + holder.pid() + " has held it");
      holder.kill();
    }
    AtomicInteger inside = new AtomicInteger();
    List<Integer> company =
        Race.runConcurrently(
            2,
            i -> {
              try (LockProvider.Lease lease =
                  createFileLock(dir.toString(), Holder.LEASE).acquire(LONG)) {
                inside.incrementAndGet();
                Environment.system().sleep(Duration.ofMillis(250));
                return inside.decrementAndGet();
              }
            });
    assertThat(company).containsOnly(0);
    assertThat(newStorage().names(StoragePath.of("lock"))).isEmpty();
  }

  static final class Holder {
    static final Duration LEASE = Duration.ofSeconds(2);

    public static void main(String[] arguments) throws IOException {
      createFileLock(arguments[0], LEASE).acquire(Duration.ZERO);
      System.out.println("held");
      System.in.read();
    }
  }
}
