package dev.giveway.benchmarks.trial;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Commits placeholder files, and checks that the table holds exactly those acknowledged. */
record CommitTrials(Commits system) {
  private static final int PARTITIONS = 4;
  private static final int OPEN_COMMITS = 25;
  private static final int REOPENS = 15;
  private static final int WINDOW = 100;

  private record Round(List<Double> millis, int failed) {}

  /** Commits from some threads, each in its own partition, until a count or a time is reached. */
  Measurements commit(Path table, int writers, int commits, Duration limit) throws Exception {
    system.create(table);
    long cpu = Measurements.cpuNanos();
    long began = System.nanoTime();
    Round round = runConcurrently(table, writers, commits, limit);
    double seconds = Measurements.millisSince(began) / 1e3;
    int done = round.millis.size();
    Measurements figures = new Measurements();
    figures.put("p50 ms", Measurements.computePercentile(round.millis, 0.5));
    figures.put("p99 ms", Measurements.computePercentile(round.millis, 0.99));
    figures.put("commits/s", done / seconds);
    figures.put("CPU ms each", (Measurements.cpuNanos() - cpu) / 1e6 / done);
    figures.put("commits", done);
    figures.put("failed", round.failed);
    figures.putLoad();
    requireLive(table, done);
    return figures;
  }

  private Round runConcurrently(Path table, int writers, int commits, Duration limit)
      throws Exception {
    List<Double> millis = Collections.synchronizedList(new ArrayList<>());
    AtomicInteger left = new AtomicInteger(commits);
    AtomicInteger failed = new AtomicInteger();
    long began = System.nanoTime();
    List<Callable<Boolean>> threads = new ArrayList<>();
    for (int i = 0; i < writers; i++) {
      String partition = "p" + i;
      threads.add(() -> {
        try (Commits.Writer writer = system.createWriter(table)) {
          while (left.getAndDecrement() > 0
              && Measurements.millisSince(began) < (double) limit.toMillis()) {
            long start = System.nanoTime();
            try {
              writer.commit(partition, 1);
              millis.add(Measurements.millisSince(start));
            } catch (RuntimeException e) {
              failed.incrementAndGet();
              System.err.println("A commit failed: " + e);
            }
          }
        }
        return true;
      });
    }
    ExecutorService pool = Executors.newFixedThreadPool(writers);
    for (Future<Boolean> thread : pool.invokeAll(threads)) {
      thread.get();
    }
    pool.shutdown();
    return new Round(millis, failed.get());
  }

  /** Meters a hundred commits after the 100th, the 1,000th and so on, background work included. */
  Measurements meter(Path table, int lastWindow) throws Exception {
    system.create(table);
    Measurements figures = new Measurements();
    int done = 0;
    try (Commits.Writer writer = system.createWriter(table)) {
      for (int window = WINDOW; window <= lastWindow; window *= 10) {
        for (; done < window + WINDOW; done++) {
          if (done == window) {
            Meter.REQUESTS.reset();
            Meter.LOCKED_NANOS.reset();
          }
          writer.commit("p" + done / 1000, 1);
        }
        figures.put("calls at " + window, Meter.REQUESTS.sum() / (double) WINDOW);
        figures.put("ms locked at " + window, Meter.LOCKED_NANOS.sum() / 1e6 / WINDOW);
      }
    }
    figures.putLoad();
    requireLive(table, done);
    return figures;
  }

  /** Makes the table that {@link #open} reads in another JVM. */
  void fillTable(Path table, int files) throws Exception {
    system.create(table);
    try (Commits.Writer writer = system.createWriter(table)) {
      for (int i = 0; i < OPEN_COMMITS; i++) {
        writer.commit("p" + i % PARTITIONS, files / OPEN_COMMITS);
      }
    }
  }

  Measurements open(Path table, int files) throws Exception {
    List<Double> millis = new ArrayList<>();
    for (int i = 0; i <= REOPENS; i++) {
      long began = System.nanoTime();
      requireLive(table, files);
      millis.add(Measurements.millisSince(began));
    }
    Measurements figures = new Measurements();
    figures.put("first ms", millis.remove(0).doubleValue());
    figures.put("again ms", Measurements.computePercentile(millis, 0.5));
    figures.putLoad();
    return figures;
  }

  private void requireLive(Path table, int expected) throws Exception {
    int live = system.liveFiles(table);
    if (live != expected) {
      throw new IllegalStateException(table + " has " + live + " live files, not " + expected);
    }
  }
}
