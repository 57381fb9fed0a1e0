package dev.giveway;

import dev.giveway.internal.DaemonThreads;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** The real clock, with timers on daemon threads. */
final class SystemEnvironment implements Environment {
  static final SystemEnvironment INSTANCE = new SystemEnvironment();

  /** Bounds the threads that one task can hold while storage hangs. */
  private static final int MAX_OVERLAPPING_RUNS = 4;

  private final ScheduledThreadPoolExecutor ticker =
      new ScheduledThreadPoolExecutor(1, DaemonThreads.newFactory("giveway-timer"));
  private final ExecutorService runners = DaemonThreads.newCachedPool("giveway-timer");

  private SystemEnvironment() {
    ticker.setRemoveOnCancelPolicy(true);
  }

  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime());
  }

  @Override
  public ZoneId zone() {
    return ZoneId.systemDefault();
  }

  @Override
  public String owner() {
    return Owner.NAME;
  }

  @Override
  public UUID randomUuid() {
    return UUID.randomUUID();
  }

  @Override
  public void sleep(Duration duration) {
    long end = System.nanoTime() + duration.toNanos();
    for (long left = duration.toNanos(); left > 0; left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
      if (Thread.currentThread().isInterrupted()) {
        throw new GivewayException(
            GivewayException.Code.FAILED,
            "Interrupted while waiting " + duration.toMillis() + " ms.");
      }
    }
  }

  @Override
  public Timer every(Duration period, Runnable task) {
    Semaphore slots = new Semaphore(MAX_OVERLAPPING_RUNS);
    Runnable tick =
        () -> {
          if (slots.tryAcquire()) {
            runners.execute(() -> runTask(task, slots));
          }
        };
    ScheduledFuture<?> ticks =
        ticker.scheduleWithFixedDelay(
            tick, period.toNanos(), period.toNanos(), TimeUnit.NANOSECONDS);
    return () -> ticks.cancel(false);
  }

  private static void runTask(Runnable task, Semaphore slots) {
    try {
      task.run();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(Environment.class)
          .warn("A background task failed and will run again: {}", e.toString());
    } finally {
      slots.release();
    }
  }

  /** Looked up on first use, since commands that only read never need the host's name. */
  private static final class Owner {
    static final String NAME =
        System.getProperty("user.name") + "@" + getHostName() + ":" + ProcessHandle.current().pid();

    private static String getHostName() {
      String process = ManagementFactory.getRuntimeMXBean().getName();
      return process.substring(process.indexOf('@') + 1);
    }
  }
}
