package dev.giveway.records.internal.write;

import dev.giveway.Progress;
import dev.giveway.internal.DaemonThreads;
import dev.giveway.internal.parquet.util.Workers;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * Runs each stage of a write on as many threads as the processors and heap allow, and reports
 * progress.
 */
public record StageRunner(Executor executor, Progress progress) {
  /** What one task may hold: a row group being read and one being written. */
  private static final long BYTES_PER_WORKER = 256L << 20;

  public static final Executor THREAD_PER_TASK =
      task -> DaemonThreads.startThread("giveway-writer", task);

  /**
   * Returns each task's result, in order. After a failure no task starts, and the failure is thrown
   * once the others have ended, so no stream is left open.
   */
  public <T, R> List<R> runStage(String stage, List<T> items, Function<T, R> task) {
    Runtime runtime = Runtime.getRuntime();
    long maxThreadsForHeap = Math.round(runtime.maxMemory() / (double) BYTES_PER_WORKER);
    int threads = (int) Math.min(runtime.availableProcessors(), maxThreadsForHeap);
    AtomicInteger done = new AtomicInteger();
    return new Workers(threads, executor, () -> {})
        .mapTasks(
            items.size(),
            i -> {
              R result = task.apply(items.get(i));
              progress.report(stage, done.incrementAndGet(), items.size());
              return result;
            });
  }
}
