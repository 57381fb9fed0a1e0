package dev.giveway.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Starts real threads at the same moment. */
public final class Race {
  private Race() {}

  /**
   * Runs a task once for each index, and returns the results in that order. Any failure fails it.
   */
  public static <T> List<T> runConcurrently(int threads, IntFunction<T> task) {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    CyclicBarrier start = new CyclicBarrier(threads);
    try {
      List<Future<T>> runs = new ArrayList<>();
      for (int index : IntStream.range(0, threads).toArray()) {
        runs.add(
            pool.submit(() -> {
              start.await();
              return task.apply(index);
            }));
      }
      List<T> results = new ArrayList<>();
      for (Future<T> run : runs) {
        results.add(run.get(2, TimeUnit.MINUTES));
      }
      return results;
    } catch (ExecutionException | InterruptedException | TimeoutException e) {
      throw new AssertionError("A racing thread did not finish", e);
    } finally {
      pool.shutdownNow();
    }
  }
}
