package dev.giveway.lock;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.testkit.LockContract;
import dev.giveway.testkit.ManualEnvironment;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class InProcessLockTest extends LockContract {
  private final LockProvider lock = new InProcessLock(Environment.system());

  @Override
  protected LockProvider createLock() {
    return lock;
  }

  @Test
  void waitsOnItsEnvironmentAndNamesTheHoldingThread() {
    ManualEnvironment environment = new ManualEnvironment();
    LockProvider manual = new InProcessLock(environment);
    environment.advance(Duration.ofHours(1));
    manual.acquire(Duration.ZERO);
    environment.advance(Duration.ofMinutes(5));
    assertThatThrownBy(() -> manual.acquire(Duration.ofMinutes(10)))
        .hasMessageContaining("after 10m: thread '" + Thread.currentThread().getName())
        .hasMessageContaining("held it for 15m");
  }
}
