package dev.giveway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SystemEnvironmentTest {
  private static final Duration PERIOD = Duration.ofMillis(2);

  private final Environment environment = Environment.system();

  @Test
  void aRunThatHangsOrThrowsDoesNotStopLaterRuns() throws InterruptedException {
    Semaphore hang = new Semaphore(0);
    AtomicInteger runs = new AtomicInteger();
    CountDownLatch later = new CountDownLatch(10);
    Runnable task =
        () -> {
          if (runs.incrementAndGet() == 1) {
            hang.acquireUninterruptibly();
          }
          later.countDown();
          throw new IllegalStateException("planted");
        };
    try (Environment.Timer timer = environment.every(PERIOD, task)) {
      assertThat(later.await(30, TimeUnit.SECONDS)).isTrue();
    } finally {
      hang.release();
    }
  }

  @Test
  void aClosedTimerDoesNotRun() throws InterruptedException {
    AtomicInteger runs = new AtomicInteger();
    CountDownLatch witness = new CountDownLatch(1);
    environment.every(Duration.ofMillis(500), runs::incrementAndGet).close();
    try (Environment.Timer timer = environment.every(Duration.ofMillis(600), witness::countDown)) {
      witness.await();
    }
    assertThat(runs).hasValue(0);
  }

  @Test
  void anInterruptEndsASleepAndStaysSet() {
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> environment.sleep(Duration.ofHours(1)))
        .isInstanceOf(GivewayException.class);
    assertThat(Thread.interrupted()).isTrue();
  }
}
