package dev.giveway.simulator;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on real threads, one at a time, against a simulated clock. A task yields only inside
 * {@link #pause}, and the seed alone picks the next task.
 */
final class Scheduler {
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(body -> {
        Thread thread = new Thread(body, "simulated-process");
        thread.setDaemon(true);
        return thread;
      });

  private final RandomGenerator random;
  private final List<Task> tasks = new ArrayList<>();
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
  private final Semaphore allDone = new Semaphore(0);
  private @Nullable Task running;
  private @Nullable Throwable failure;
  private boolean inEvent;
  private long nanos;
  private long eventCount;

  private record Event(long at, long order, Runnable action) {}

  private static final class Task {
    final Semaphore permit = new Semaphore(0);
    long wakeAt;
  }

  /** Unwinds a task whose process has been killed, or whose simulation has failed. */
  static final class Killed extends Error {
    Killed() {
      super(null, null, false, false);
    }
  }

  Scheduler(RandomGenerator random) {
    this.random = random;
  }

  Duration elapsed() {
    return Duration.ofNanos(nanos);
  }

  /** Whether the caller is an event, which runs whole, between the steps of tasks. */
  boolean inEvent() {
    return inEvent;
  }

  void scheduleAfter(Duration delay, Runnable action) {
    events.add(new Event(nanos + delay.toNanos(), eventCount++, action));
  }

  /** Ends the simulation. Only the first failure is kept. */
  void fail(Throwable cause) {
    failure = failure == null ? cause : failure;
  }

  /** Runs tasks until all have ended, and returns the first failure. */
  Optional<Throwable> run(List<Runnable> bodies) {
    for (Runnable body : bodies) {
      Task task = new Task();
      task.wakeAt = nanos;
      tasks.add(task);
      THREADS.execute(() -> runTask(task, body));
    }
    pickNextTask().permit.release();
    allDone.acquireUninterruptibly();
    return Optional.ofNullable(failure);
  }

  private void runTask(Task task, Runnable body) {
    task.permit.acquireUninterruptibly();
    try {
      if (failure == null) {
        body.run();
      }
    } catch (Throwable e) {
      fail(e);
    }
    tasks.remove(task);
    (tasks.isEmpty() ? allDone : pickNextTask().permit).release();
  }

  /** Lets time pass for the running task, and others run meanwhile. */
  void pause(Duration duration) {
    if (!inEvent) {
      Task task = requireNonNull(running);
      task.wakeAt = nanos + duration.toNanos();
      Task next = pickNextTask();
      if (next != task) {
        next.permit.release();
        task.permit.acquireUninterruptibly();
      }
    }
    requireNoFailure();
  }

  void requireNoFailure() {
    if (failure != null) {
      throw new Killed();
    }
  }

  private Task pickNextTask() {
    long wake = Math.max(nanos, tasks.stream().mapToLong(task -> task.wakeAt).min().orElseThrow());
    inEvent = true;
    while (failure == null && !events.isEmpty() && events.element().at() <= wake) {
      Event event = events.remove();
      nanos = Math.max(nanos, event.at());
      try {
        event.action().run();
      } catch (Throwable e) {
        fail(e);
      }
    }
    inEvent = false;
    nanos = wake;
    List<Task> ready = tasks.stream().filter(task -> task.wakeAt <= wake).toList();
    Task next = ready.get(random.nextInt(ready.size()));
    running = next;
    return next;
  }
}
