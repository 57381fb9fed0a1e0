package dev.giveway.records;

import dev.giveway.Environment;
import dev.giveway.internal.util.Backoff;
import dev.giveway.storage.MissingFileException;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Operation;
import dev.giveway.table.StaleSnapshotException;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs and commits a write, and retries it under a new instant after a conflict. */
record RetryingCommitter(Table table, int maxAttempts) {
  private static final Logger LOG = LoggerFactory.getLogger(RetryingCommitter.class);
  private static final Duration MIN_RETRY_DELAY = Duration.ofMillis(20);
  private static final Duration MAX_RETRY_DELAY = Duration.ofMinutes(1);
  private static final int MAX_DOUBLINGS = 5;

  /** The rows that an attempt changed. */
  record RowCounts(long inserted, long updated, long deleted) {}

  /** {@code work} declares, writes and adds its files, and closes its streams even on failure. */
  WriteResult commit(Operation operation, Function<Write, RowCounts> work) {
    Environment environment = table.store().getEnvironment();
    List<InstantTime> cancelled = new ArrayList<>();
    for (int attempt = 1; ; attempt++) {
      Write write = table.beginWrite(operation);
      Duration started = environment.elapsed();
      // Abandoning does nothing to a write that committed, or that may have.
      try (AbortGuard unlessCommitted = write::abandon) {
        RowCounts counts = work.apply(write);
        cancelled.addAll(write.commit().cancelledPlans());
        return new WriteResult(
            Optional.of(write.instant()),
            counts.inserted,
            counts.updated,
            counts.deleted,
            cancelled);
      } catch (ConflictException | StaleSnapshotException | MissingFileException e) {
        // A file goes missing when a later commit replaces it and the cleaner follows.
        if (attempt == maxAttempts
            || (e instanceof ConflictException conflict && !conflict.retryable())) {
          throw e;
        }
        LOG.debug("Attempt {} of {} failed: {}", attempt, maxAttempts, e.getMessage());
        cancelled.addAll(write.cancelledPlans());
      }
      environment.sleepUpTo(getRetryDelay(environment.elapsed().minus(started), attempt));
    }
  }

  /** Concurrent writes take about {@code attemptDuration} too, so that is the initial delay. */
  private static Duration getRetryDelay(Duration attemptDuration, int attempt) {
    Duration initialDelay = Collections.max(List.of(attemptDuration, MIN_RETRY_DELAY));
    Duration delay = Backoff.ofDoublings(initialDelay, MAX_DOUBLINGS).getDelay(attempt);
    return Collections.min(List.of(delay, MAX_RETRY_DELAY));
  }

  private interface AbortGuard extends AutoCloseable {
    @Override
    void close();
  }
}
