package dev.giveway.clustering;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Runs tasks for one owner thread, which runs their completion callbacks serially. Not thread-safe.
 */
final class PlanExecutorPool implements AutoCloseable {
  /** The concurrency limit, and the executor of the tasks. */
  record Parallelism(IntSupplier limit, Executor executor) {
    static final Parallelism SEQUENTIAL = new Parallelism(() -> 1, Runnable::run);

    static Parallelism ofThreads(IntSupplier limit) {
      return new Parallelism(limit, task -> new Thread(task, "giveway-plan").start());
    }
  }

  private final Parallelism parallelism;
  private final BlockingQueue<Runnable> callbacks = new LinkedBlockingQueue<>();
  private int runningCount;

  PlanExecutorPool(Parallelism parallelism) {
    this.parallelism = parallelism;
  }

  int runningCount() {
    return runningCount;
  }

  /**
   * Starts {@code task}. {@link #awaitCapacity} or {@link #close} runs its callback or rethrows its
   * failure.
   */
  void submitTask(Supplier<Runnable> task) {
    parallelism
        .executor()
        .execute(() -> {
          try {
            callbacks.add(task.get());
          } catch (RuntimeException | Error failure) {
            callbacks.add(() -> {
              throw failure;
            });
          }
        });
    runningCount++;
  }

  /** Runs the queued callbacks, and blocks until the running count is below the limit. */
  void awaitCapacity() {
    while (runningCount > 0
        && (!callbacks.isEmpty() || runningCount >= parallelism.limit().getAsInt())) {
      runNextCallbackOrDrain();
    }
  }

  /** Times out after a second, since the limit can rise. Preserves the interrupt status. */
  private void runNextCallback() {
    boolean interrupted = Thread.interrupted();
    try {
      Runnable callback = callbacks.poll(1, TimeUnit.SECONDS);
      if (callback != null) {
        runningCount--;
        callback.run();
      }
    } catch (InterruptedException e) {
      interrupted = true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Waits for all tasks. */
  @Override
  public void close() {
    while (runningCount > 0) {
      runNextCallbackOrDrain();
    }
  }

  /** The first failure is thrown once all other tasks have ended. */
  private void runNextCallbackOrDrain() {
    try {
      runNextCallback();
    } catch (RuntimeException | Error first) {
      drainCallbacks();
      throw first;
    }
  }

  private void drainCallbacks() {
    while (runningCount > 0) {
      try {
        runNextCallback();
      } catch (RuntimeException | Error later) {
        LoggerFactory.getLogger(PlanExecutorPool.class)
            .warn("Another plan failed too: {}", later.toString());
      }
    }
  }
}
