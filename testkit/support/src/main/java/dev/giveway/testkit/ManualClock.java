package dev.giveway.testkit;

import dev.giveway.Environment;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The time and the timers that the processes of a {@link ManualEnvironment} share. */
final class ManualClock {
  private final List<Task> tasks = new ArrayList<>();
  private Instant origin = ManualEnvironment.START;
  private Duration elapsed = Duration.ZERO;

  private static final class Task {
    final Duration period;
    final Runnable body;
    final BooleanSupplier enabled;
    Duration due;

    Task(Duration period, Runnable body, BooleanSupplier enabled, Duration due) {
      this.period = period;
      this.body = body;
      this.enabled = enabled;
      this.due = due;
    }
  }

  synchronized Instant now() {
    return origin.plus(elapsed);
  }

  synchronized Duration elapsed() {
    return elapsed;
  }

  synchronized void shiftWallClock(Duration duration) {
    origin = origin.plus(duration);
  }

  synchronized Environment.Timer every(Duration period, Runnable body, BooleanSupplier enabled) {
    if (period.isNegative() || period.isZero()) {
      throw new IllegalArgumentException("A timer's period must be positive: " + period);
    }
    Task task = new Task(period, body, enabled, elapsed.plus(period));
    tasks.add(task);
    return () -> cancelTask(task);
  }

  private synchronized void cancelTask(Task task) {
    tasks.remove(task);
  }

  void advance(Duration duration) {
    Duration end = elapsed().plus(duration);
    for (Task task = stepTowards(end); task != null; task = stepTowards(end)) {
      try {
        task.body.run();
      } catch (RuntimeException e) {
        LoggerFactory.getLogger(ManualEnvironment.class).warn("A timer failed", e);
      }
    }
  }

  /** Moves to the next task that is due by the end and returns it, or else moves to the end. */
  private synchronized @Nullable Task stepTowards(Duration end) {
    Task next =
        tasks.stream()
            .filter(task -> task.enabled.getAsBoolean() && task.due.compareTo(end) <= 0)
            .min(Comparator.comparing(task -> task.due))
            .orElse(null);
    elapsed = Collections.max(List.of(elapsed, next == null ? end : next.due));
    if (next != null) {
      next.due = elapsed.plus(next.period);
    }
    return next;
  }
}
