package dev.giveway.service;

import dev.giveway.internal.DaemonThreads;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

/**
 * A server's thread pools, separate so that one kind of slow work delays no other. They have
 * platform threads: planning and rewrites are CPU-bound, and file I/O pins a virtual thread.
 *
 * @param polls polls tables and runs the short steps of their jobs
 * @param planning reads whole tables
 * @param unbounded runs the attempts, which the queues bound, and one thread for each publisher
 * @param owned the pools that {@link #interruptAll} shuts down
 */
record ServerExecutors(
    Executor polls, Executor planning, Executor unbounded, List<ExecutorService> owned) {
  static ServerExecutors create() {
    ExecutorService polls = DaemonThreads.newFixedPool("giveway-poll", 16);
    ExecutorService planning = DaemonThreads.newFixedPool("giveway-plan", 4);
    ExecutorService unbounded = DaemonThreads.newCachedPool("giveway-work");
    return new ServerExecutors(polls, planning, unbounded, List.of(polls, planning, unbounded));
  }

  /** Ends the idle threads, interrupts the busy ones, and accepts no more work. */
  void interruptAll() {
    owned.forEach(ExecutorService::shutdownNow);
  }
}
