package dev.giveway.simulator;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One process's clock, timers and randomness, and whether it is running, stalled or dead. */
final class SimulatedProcess implements Environment {
  private static final Instant START = Instant.parse("2027-06-01T00:00:00Z");

  private final String name;
  private final Scheduler scheduler;
  private final RandomGenerator random;
  private Duration clockSkew = Duration.ZERO;
  private boolean stalled;
  private boolean dead;

  /** The change to the rows that the process is trying to commit. */
  @Nullable Change intent;

  SimulatedProcess(String name, Scheduler scheduler, RandomGenerator random) {
    this.name = name;
    this.scheduler = scheduler;
    this.random = random;
  }

  void setClockSkew(Duration offset) {
    clockSkew = offset;
  }

  /** Stops the process, timers included, as SIGSTOP or a long garbage collection does. */
  void stall(Duration duration) {
    stalled = true;
    scheduler.pause(duration);
    stalled = false;
  }

  Scheduler.Killed kill() {
    dead = true;
    return new Scheduler.Killed();
  }

  boolean isDead() {
    return dead;
  }

  /** A dead process's {@code finally} blocks run, but have no effect. */
  void requireAlive() {
    scheduler.requireNoFailure();
    if (dead) {
      throw new Scheduler.Killed();
    }
  }

  @Override
  public Instant now() {
    return START.plus(scheduler.elapsed()).plus(clockSkew);
  }

  @Override
  public Duration elapsed() {
    return scheduler.elapsed();
  }

  @Override
  public ZoneId zone() {
    return ZoneOffset.UTC;
  }

  @Override
  public String owner() {
    return name;
  }

  @Override
  public UUID randomUuid() {
    return new UUID(random.nextLong(), random.nextLong());
  }

  @Override
  public void sleep(Duration duration) {
    requireAlive();
    scheduler.pause(duration);
  }

  @Override
  public Timer every(Duration period, Runnable task) {
    AtomicBoolean closed = new AtomicBoolean();
    schedule(period, task, closed);
    return () -> closed.set(true);
  }

  private void schedule(Duration period, Runnable task, AtomicBoolean closed) {
    scheduler.scheduleAfter(
        period,
        () -> {
          if (!closed.get() && !dead) {
            schedule(period, task, closed);
            try {
              if (!stalled) {
                task.run();
              }
            } catch (GivewayException e) {
              LoggerFactory.getLogger(SimulatedProcess.class).debug("A timer failed", e);
            }
          }
        });
  }
}
