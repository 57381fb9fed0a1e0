package dev.giveway.internal.table;

import dev.giveway.Environment;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.internal.util.PostCommit;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;

/** Schedules automatic maintenance: after every few commits, and for at most 20% of the time. */
public final class AutoMaintenanceScheduler {
  private static final int COMMITS_PER_PASS = 10;
  private static final int IDLE_TO_RUN_RATIO = 4;
  private static final Duration DELAY = Duration.ofMillis(20);

  private enum Phase {
    IDLE,
    DUE,
    RUNNING
  }

  private final Environment environment;
  private final Runnable pass;
  private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.IDLE);
  private volatile Environment.Timer timer = () -> {};
  private volatile Duration idleUntil;

  public AutoMaintenanceScheduler(Environment environment, Runnable pass) {
    this.environment = environment;
    this.pass = pass;
    this.idleUntil = environment.elapsed();
  }

  /**
   * Called after each commit with the number of active commits. Using the table's count lets
   * processes that each commit once share the work.
   */
  public void onCommit(int activeCommitCount, Settings settings) {
    boolean due =
        activeCommitCount > settings.archiveThreshold()
            && (activeCommitCount - settings.archiveThreshold()) % COMMITS_PER_PASS == 1;
    if (due && settings.get(Setting.HOUSEKEEPING) && phase.compareAndSet(Phase.IDLE, Phase.DUE)) {
      timer.close();
      Duration idleTime = idleUntil.minus(environment.elapsed());
      timer = environment.every(idleTime.compareTo(DELAY) > 0 ? idleTime : DELAY, this::runIfDue);
    }
  }

  /** Runs a pass that is due, or waits for one that is running. */
  public void awaitCompletion() {
    runIfDue();
    while (phase.get() == Phase.RUNNING) {
      environment.sleep(DELAY);
    }
    timer.close();
  }

  private void runIfDue() {
    if (!phase.compareAndSet(Phase.DUE, Phase.RUNNING)) {
      return;
    }
    Duration startTime = environment.elapsed();
    PostCommit.runLoggingFailure("Housekeeping", pass);
    timer.close();
    Duration now = environment.elapsed();
    idleUntil = now.plus(now.minus(startTime).multipliedBy(IDLE_TO_RUN_RATIO));
    phase.set(Phase.IDLE);
  }
}
