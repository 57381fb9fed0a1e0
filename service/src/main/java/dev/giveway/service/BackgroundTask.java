package dev.giveway.service;

import dev.giveway.internal.text.Texts;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A recurring task of a server. At most one execution runs at a time, and the last failure is kept.
 */
final class BackgroundTask {
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundTask.class);

  private final String subject;
  private final AtomicBoolean busy = new AtomicBoolean();
  private volatile @Nullable Throwable failure;

  /** {@code subject} is the prefix of its error messages. */
  BackgroundTask(String subject) {
    this.subject = subject;
  }

  boolean isBusy() {
    return busy.get();
  }

  Optional<Throwable> getFailure() {
    return Optional.ofNullable(failure);
  }

  Optional<String> getProblem() {
    return getFailure().map(cause -> subject + ": " + Texts.formatError(cause));
  }

  /** Returns false if an execution is running. Logs a failure unless it equals the previous one. */
  boolean tryStart(Executor executor, Runnable task, Runnable onCompletion) {
    boolean acquired = busy.compareAndSet(false, true);
    if (acquired) {
      executor.execute(() -> {
        try {
          task.run();
          failure = null;
        } catch (RuntimeException | OutOfMemoryError | LinkageError e) {
          Optional<String> previousProblem = getProblem();
          failure = e;
          if (!getProblem().equals(previousProblem)) {
            LOG.warn("{}", getProblem().orElseThrow(), e);
          }
        } finally {
          busy.set(false);
          onCompletion.run();
        }
      });
    }
    return acquired;
  }

  boolean tryStart(Executor executor, Runnable task) {
    return tryStart(executor, task, () -> {});
  }
}
