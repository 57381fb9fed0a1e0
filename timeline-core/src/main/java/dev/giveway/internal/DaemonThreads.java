package dev.giveway.internal;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Named threads that do not keep the JVM alive. Pooled threads end after one idle minute.
 *
 * <p>The root and {@code storage} packages use this class, and {@code internal.util} uses them, so
 * it cannot be there.
 */
public final class DaemonThreads {
  private DaemonThreads() {}

  public static ThreadFactory newFactory(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  public static void startThread(String name, Runnable task) {
    newFactory(name).newThread(task).start();
  }

  /** A pool that runs every task at once. */
  public static ExecutorService newCachedPool(String name) {
    return Executors.newCachedThreadPool(newFactory(name));
  }

  /** A pool that runs at most {@code threadCount} tasks at once, and queues the others in order. */
  public static ExecutorService newFixedPool(String name, int threadCount) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threadCount,
            threadCount,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            newFactory(name));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
