package dev.giveway.internal.parquet.util;

import static java.util.Objects.requireNonNull;

import dev.giveway.GivewayException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Runs tasks on the caller's thread and on helper threads, and stops all of them if one fails. */
public final class Workers {
  private final int threadCount;
  private final Executor executor;
  private final Runnable cancellationCheck;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();

  public Workers(int threadCount, Executor executor, Runnable cancellationCheck) {
    this.threadCount = threadCount;
    this.executor = executor;
    this.cancellationCheck = cancellationCheck;
  }

  /** Throws if the work was cancelled or interrupted, or a task has failed. */
  public void checkCancelled() {
    throwFailure();
    cancellationCheck.run();
    if (Thread.currentThread().isInterrupted()) {
      throw new GivewayException(GivewayException.Code.FAILED, "The work was interrupted.");
    }
  }

  /** Starts tasks 0 to {@code count - 1} in order. None is running when this returns or throws. */
  public void runTasks(int count, IntConsumer task) {
    AtomicInteger next = new AtomicInteger();
    Runnable drain =
        () -> {
          try {
            for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
              checkCancelled();
              task.accept(i);
            }
          } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
          }
        };
    // A helper works only while it holds a permit, so one that starts late is not waited for.
    int helperCount = Math.max(0, Math.min(threadCount, count) - 1);
    Semaphore permits = new Semaphore(helperCount);
    try {
      startHelpers(helperCount, permits, drain);
      drain.run();
    } finally {
      permits.acquireUninterruptibly(helperCount);
    }
    throwFailure();
  }

  private void startHelpers(int helperCount, Semaphore permits, Runnable drain) {
    try {
      for (int i = 0; i < helperCount; i++) {
        executor.execute(() -> {
          if (permits.tryAcquire()) {
            try {
              drain.run();
            } finally {
              permits.release();
            }
          }
        });
      }
    } catch (RejectedExecutionException full) {
      // The caller's thread runs the remaining tasks.
    }
  }

  /** The results of {@link #runTasks}, in order. */
  public <T> List<T> mapTasks(int count, IntFunction<T> task) {
    Map<Integer, T> results = new ConcurrentHashMap<>();
    runTasks(count, i -> results.put(i, task.apply(i)));
    return IntStream.range(0, count).mapToObj(i -> requireNonNull(results.get(i))).toList();
  }

  private void throwFailure() {
    Throwable first = failure.get();
    if (first instanceof RuntimeException exception) {
      throw exception;
    }
    if (first instanceof Error error) {
      throw error;
    }
  }
}
