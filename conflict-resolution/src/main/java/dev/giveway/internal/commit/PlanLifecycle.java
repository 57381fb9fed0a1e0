package dev.giveway.internal.commit;

import dev.giveway.Environment;
import dev.giveway.format.CancelRequest;
import dev.giveway.format.Setting;
import dev.giveway.internal.conflict.PlanResolution;
import dev.giveway.internal.table.TableContext;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The lifecycle of a clustering plan in the process that executes it, whether Giveway or a Hudi job
 * rewrites the files. Thread-safe.
 *
 * <ol>
 *   <li>The executor claims the plan, and calls {@link #startPolling} to detect a cancel request.
 *   <li>It writes the output, and {@link #awaitResolution} decides whether the plan may commit.
 *   <li>The plan ends exactly once, by a commit or an abort; see {@link #tryEnd}.
 * </ol>
 */
public abstract class PlanLifecycle {
  /** The reason recorded for a plan that can no longer complete, unless it already has one. */
  public static final String ROLLBACK_REASON = "a rollback names it";

  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  protected final TableContext context;
  protected final TableStore store;
  private final TableInstant inflight;
  private final AtomicBoolean ended = new AtomicBoolean();
  private volatile Environment.Timer pollTimer = () -> {};

  protected PlanLifecycle(TableContext context, TableInstant inflight) {
    this.context = context;
    this.store = context.store();
    this.inflight = inflight;
  }

  public final InstantTime time() {
    return inflight.time();
  }

  /** Checks on storage whether the plan has a cancel request or is no longer inflight. */
  public final boolean hasStopped() {
    return store.hasStopped(inflight);
  }

  /** Runs {@code poll} periodically until the plan ends. */
  protected final void startPolling(Runnable poll) {
    pollTimer = store.getEnvironment().every(POLL_INTERVAL, poll);
  }

  /**
   * Calls {@code resolver} until its result is not {@link PlanResolution.Wait}.
   *
   * @param resolver receives whether the plan may still wait, which ends after {@code
   *     plan.writer-wait}
   * @param runUnlocked runs each sleep without the table's lock
   */
  protected final PlanResolution awaitResolution(
      Function<Boolean, PlanResolution> resolver, Consumer<Runnable> runUnlocked) {
    Environment environment = store.getEnvironment();
    Duration deadline =
        environment.elapsed().plus(store.getSettings().get(Setting.PLAN_WRITER_WAIT));
    while (true) {
      PlanResolution resolution = resolver.apply(environment.elapsed().compareTo(deadline) < 0);
      if (!(resolution instanceof PlanResolution.Wait)) {
        return resolution;
      }
      runUnlocked.accept(() -> environment.sleep(POLL_INTERVAL));
    }
  }

  /** Ends the lifecycle and stops polling. Returns false if it had already ended. */
  protected final boolean tryEnd() {
    boolean first = ended.compareAndSet(false, true);
    if (first) {
      pollTimer.close();
    }
    return first;
  }

  protected final boolean hasEnded() {
    return ended.get();
  }

  /** The abort reason for a failed rewrite, truncated to fit a {@link CancelRequest}. */
  protected static String describeFailure(String message) {
    return "it failed: "
        + message.substring(0, Math.min(message.length(), CancelRequest.MAX_REASON / 2));
  }
}
