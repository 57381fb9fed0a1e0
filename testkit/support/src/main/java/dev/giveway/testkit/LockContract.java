package dev.giveway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.lock.LockProvider;
import dev.giveway.lock.LockTimeoutException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What every {@link LockProvider} must do, with real threads on the real clock. */
@Timeout(120)
public abstract class LockContract {
  private static final Duration LONG = Duration.ofMinutes(1);
  private static final Duration SHORT = Duration.ofMillis(20);

  /** Another client of the running test's lock. */
  protected abstract LockProvider createLock();

  /** How often each racing thread takes the lock. */
  protected int getRoundCount() {
    return 100;
  }

  /** Whether a thread inside {@code acquire} has been enqueued. */
  protected boolean isQueued(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .map(StackTraceElement::getClassName)
        .dropWhile(name -> name.endsWith(".Unsafe") || name.endsWith(".LockSupport"))
        .limit(thread.getState() == Thread.State.TIMED_WAITING ? 1 : 0)
        .anyMatch(name -> name.endsWith(".SystemEnvironment") || name.endsWith(".InProcessLock"));
  }

  @Test
  void oneThreadHoldsItAtATime() {
    AtomicInteger counter = new AtomicInteger();
    Race.runConcurrently(
        6,
        i -> {
          LockProvider lock = createLock();
          for (int round = 0; round < getRoundCount(); round++) {
            try (LockProvider.Lease lease = lock.acquire(LONG)) {
              int seen = counter.get();
              Environment.system().sleep(Duration.ofNanos(200_000));
              counter.set(seen + 1);
            }
          }
          return i;
        });
    assertThat(counter).hasValue(6 * getRoundCount());
  }

  @Test
  void aTimeoutNamesTheHolderAndLeavesTheQueue() {
    try (LockProvider.Lease lease = createLock().acquire(Duration.ZERO)) {
      assertThatThrownBy(() -> createLock().acquire(SHORT))
          .isInstanceOf(LockTimeoutException.class)
          .hasMessageContaining(Environment.system().owner())
          .hasMessageContaining("has held it for");
    }
    createLock().acquire(Duration.ZERO).close();
  }

  @Test
  void anyThreadMayReleaseAndASecondReleaseFreesNobodyElse() {
    LockProvider.Lease first = createLock().acquire(LONG);
    CompletableFuture.runAsync(first::close).join();
    try (LockProvider.Lease second = createLock().acquire(Duration.ZERO)) {
      first.close();
      assertThatThrownBy(() -> createLock().acquire(SHORT))
          .isInstanceOf(LockTimeoutException.class);
    }
  }

  @Test
  void waitersAreServedInOrderOfArrivalAndTheReleaserGoesLast() {
    List<Integer> served = new CopyOnWriteArrayList<>();
    LockProvider lock = createLock();
    try (LockProvider.Lease lease = lock.acquire(LONG)) {
      for (int index : List.of(0, 1, 2, 3, 4)) {
        startQueued(() -> {
          try (LockProvider.Lease heldLease = createLock().acquire(LONG)) {
            served.add(index);
          }
        });
      }
    }
    try (LockProvider.Lease lease = lock.acquire(LONG)) {
      assertThat(served).containsExactly(0, 1, 2, 3, 4);
    }
  }

  @Test
  void anInterruptedWaiterLeavesTheQueue() throws InterruptedException {
    AtomicReference<Throwable> failure = new AtomicReference<>();
    try (LockProvider.Lease lease = createLock().acquire(LONG)) {
      Thread waiter =
          startQueued(() ->
              failure.set(
                  catchThrowableOfType(GivewayException.class, () -> createLock().acquire(LONG))));
      waiter.interrupt();
      waiter.join();
    }
    assertThat(failure.get()).isNotNull().isNotInstanceOf(LockTimeoutException.class);
    createLock().acquire(Duration.ZERO).close();
  }

  private Thread startQueued(Runnable body) {
    Thread thread = new Thread(body);
    thread.start();
    while (thread.isAlive() && !isQueued(thread)) {
      Environment.system().sleep(Duration.ofMillis(1));
    }
    return thread;
  }
}
