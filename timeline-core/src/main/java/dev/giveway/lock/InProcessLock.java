package dev.giveway.lock;

import dev.giveway.Environment;
import dev.giveway.internal.Internal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A lock for the threads of one process. It never expires. */
@Internal
public final class InProcessLock implements LockProvider {
  private static final Duration MIN_POLL = Duration.ofNanos(100_000);

  /** The shared queues and their names, for as long as a lock uses them. Guarded by itself. */
  private static final Map<Deque<Waiter>, String> NAMED = new WeakHashMap<>();

  private final Environment environment;

  /** The holder, then the waiters in order of arrival. Guarded by itself. */
  private final Deque<Waiter> queue;

  public InProcessLock(Environment environment) {
    this(environment, new ArrayDeque<>());
  }

  private InProcessLock(Environment environment, Deque<Waiter> queue) {
    this.environment = environment;
    this.queue = queue;
  }

  /** The one lock of this name in the JVM. */
  public static InProcessLock named(String name, Environment environment) {
    synchronized (NAMED) {
      // An ArrayDeque is equal only to itself, so the map finds a queue whatever it holds.
      for (Map.Entry<Deque<Waiter>, String> known : NAMED.entrySet()) {
        if (known.getValue().equals(name)) {
          return new InProcessLock(environment, known.getKey());
        }
      }
      InProcessLock lock = new InProcessLock(environment);
      NAMED.put(lock.queue, name);
      return lock;
    }
  }

  @Override
  public Lease acquire(Duration timeout) {
    Duration start = environment.elapsed();
    Waiter waiter = new Waiter();
    synchronized (queue) {
      if (queue.isEmpty()) {
        waiter.heldSince = start;
      }
      queue.add(waiter);
    }
    boolean held = false;
    try {
      awaitLock(waiter, start, timeout);
      held = true;
      return waiter;
    } finally {
      if (!held) {
        waiter.close();
      }
    }
  }

  private void awaitLock(Waiter waiter, Duration start, Duration timeout) {
    while (true) {
      Duration now = environment.elapsed();
      Duration waited = now.minus(start);
      synchronized (queue) {
        Waiter holder = queue.element();
        if (holder == waiter) {
          return;
        } else if (waited.compareTo(timeout) >= 0) {
          String owner = "thread '" + holder.thread.getName() + "' of " + environment.owner();
          throw new LockTimeoutException(waited, owner, now.minus(holder.heldSince));
        }
      }
      sleepBeforePoll(waited, timeout.minus(waited));
    }
  }

  /** Real threads are woken by the release. Any other environment has to see each wait. */
  private void sleepBeforePoll(Duration waited, Duration remaining) {
    if (environment.equals(Environment.system()) && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(this, TimeUnit.NANOSECONDS.convert(remaining));
    } else {
      environment.sleep(Collections.min(List.of(remaining, MIN_POLL.plus(waited.dividedBy(16)))));
    }
  }

  private final class Waiter implements Lease {
    private final Thread thread = Thread.currentThread();
    private Duration heldSince = Duration.ZERO;

    @Override
    public void close() {
      Duration now = environment.elapsed();
      synchronized (queue) {
        boolean held = queue.peek() == this;
        queue.remove(this);
        if (held && !queue.isEmpty()) {
          queue.element().heldSince = now;
          LockSupport.unpark(queue.element().thread);
        }
      }
    }
  }
}
