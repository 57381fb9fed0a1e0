package dev.giveway.testkit;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A process whose time moves only when told to, or when it sleeps. Timers run on the thread that
 * moves the clock. It is thread-safe, but a thread that waits for another uses up its timeout at
 * once: races between real threads belong on {@link Environment#system()}.
 */
public final class ManualEnvironment implements Environment {
  /** Where every clock starts. */
  public static final Instant START = Instant.parse("2027-06-01T00:00:00Z");

  private static final AtomicLong INSTANCES = new AtomicLong();

  private final ManualClock clock;
  private final String owner;
  private final Random random;
  private volatile boolean paused;
  private volatile boolean killed;

  /** A new clock, with UUIDs that differ from those of every other instance. */
  public ManualEnvironment() {
    this(Long.MIN_VALUE + INSTANCES.incrementAndGet());
  }

  /** A new clock, with the same UUIDs for the same seed. */
  public ManualEnvironment(long seed) {
    this(new ManualClock(), "test@host:1", new SplittableRandom(seed).nextLong());
  }

  private ManualEnvironment(ManualClock clock, String owner, long seed) {
    this.clock = clock;
    this.owner = owner;
    this.random = new Random(seed);
  }

  /** A new clock that starts at the system's time, as a table on a real disk requires. */
  public static ManualEnvironment startNow() {
    ManualEnvironment environment = new ManualEnvironment();
    environment.shiftWallClock(Duration.between(START, Instant.now()));
    return environment;
  }

  /** Another process on the same clock. */
  public ManualEnvironment createProcess(String owner) {
    return new ManualEnvironment(clock, owner, new SplittableRandom(random.nextLong()).nextLong());
  }

  /** Moves time on, running every process's timers as they fall due. */
  public void advance(Duration duration) {
    clock.advance(duration);
  }

  /** Moves the wall clock either way. {@link #elapsed} stays, and no timer runs. */
  public void shiftWallClock(Duration duration) {
    clock.shiftWallClock(duration);
  }

  /** Stops this process's timers permanently. */
  public void kill() {
    killed = true;
  }

  /** Stops this process's timers until {@link #resume}. */
  public void pause() {
    paused = true;
  }

  /** Ends a pause. Each overdue timer runs once when the clock is next advanced. */
  public void resume() {
    paused = false;
  }

  @Override
  public Instant now() {
    return clock.now();
  }

  @Override
  public Duration elapsed() {
    return clock.elapsed();
  }

  @Override
  public ZoneId zone() {
    return ZoneId.of("UTC");
  }

  @Override
  public String owner() {
    return owner;
  }

  @Override
  public UUID randomUuid() {
    return new UUID(random.nextLong(), random.nextLong());
  }

  @Override
  public void sleep(Duration duration) {
    if (Thread.currentThread().isInterrupted()) {
      throw new GivewayException(GivewayException.Code.FAILED, "Interrupted while waiting.");
    }
    advance(duration);
  }

  @Override
  public Timer every(Duration period, Runnable task) {
    return clock.every(period, task, () -> !paused && !killed);
  }
}
