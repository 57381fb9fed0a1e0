package dev.giveway.internal.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.giveway.Environment;
import dev.giveway.lock.LockProvider;
import dev.giveway.lock.LockTimeoutException;
import dev.giveway.lock.StorageLeaseLock;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.LockContract;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueuedLockTest extends LockContract {
  private final Environment environment = Environment.system();
  private final HookedStorage storage = new HookedStorage(new MemoryStorage(environment));
  private final LockProvider shared =
      new StorageLeaseLock(storage, StoragePath.of("lock"), Duration.ofMinutes(1), environment);
  private final LockProvider lock = new QueuedLock(shared, environment);

  @Override
  protected LockProvider createLock() {
    return lock;
  }

  @Test
  void aThreadBehindAnotherOfItsProcessLeavesStorageAlone() {
    try (LockProvider.Lease lease = lock.acquire(Duration.ZERO)) {
      List<String> calls = new ArrayList<>();
      storage.addBeforeHook((operation, path) -> calls.add(operation));
      assertThatThrownBy(() -> lock.acquire(Duration.ofMillis(5)))
          .isInstanceOf(LockTimeoutException.class);
      assertThat(calls).isEmpty();
    }
  }

  @Test
  void aThreadBehindAWaitingThreadNamesTheRealHolder() {
    ManualEnvironment remote = new ManualEnvironment().createProcess("etl@elsewhere:7");
    new StorageLeaseLock(storage, StoragePath.of("lock"), Duration.ofMinutes(1), remote)
        .acquire(Duration.ZERO);
    List<Throwable> behind = new ArrayList<>();
    storage.onceAfter(
        "delete",
        "claim",
        () ->
            behind.add(
                catchThrowableOfType(
                    LockTimeoutException.class, () -> lock.acquire(Duration.ZERO))));
    assertThatThrownBy(() -> lock.acquire(Duration.ZERO)).isInstanceOf(LockTimeoutException.class);
    assertThat(behind.get(0)).hasMessageContaining("etl@elsewhere:7 has held it");
  }

  @Test
  void aTimeoutOnTheSharedLockFreesTheLocalQueue() {
    try (LockProvider.Lease elsewhere = shared.acquire(Duration.ZERO)) {
      assertThatThrownBy(() -> lock.acquire(Duration.ZERO))
          .isInstanceOf(LockTimeoutException.class);
    }
    lock.acquire(Duration.ZERO).close();
  }
}
