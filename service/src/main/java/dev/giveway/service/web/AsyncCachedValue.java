package dev.giveway.service.web;

import dev.giveway.Environment;
import dev.giveway.internal.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * A cached value that is loaded on demand, by one background task at a time, so that slow storage
 * blocks no request beyond its timeout. Thread-safe.
 */
final class AsyncCachedValue<T> {
  /** Extends the TTL of a slow value, so that loading takes at most about a fifth of the time. */
  private static final int MIN_TTL_TO_LOAD_TIME_RATIO = 5;

  private final Environment environment;
  private final Executor executor;
  private final Duration ttl;
  private final Supplier<T> loader;
  private CompletableFuture<Void> pendingLoad = CompletableFuture.completedFuture(null);
  private volatile Duration expiryTime;
  private volatile Optional<Result<T>> latest = Optional.empty();

  /** The value, or else why it could not be read. */
  record Result<T>(Optional<T> value, Optional<String> error, Instant at) {}

  AsyncCachedValue(Environment environment, Executor executor, Duration ttl, Supplier<T> loader) {
    this.environment = environment;
    this.executor = executor;
    this.ttl = ttl;
    this.loader = loader;
    this.expiryTime = environment.elapsed();
  }

  /** Starts a load if the value has expired. The future completes with the running load. */
  synchronized CompletableFuture<Void> refresh() {
    if (pendingLoad.isDone() && environment.elapsed().compareTo(expiryTime) >= 0) {
      pendingLoad = CompletableFuture.runAsync(this::loadValue, executor);
    }
    return pendingLoad.copy();
  }

  /**
   * Waits up to {@code timeout} for a load. Returns the latest result, or empty before the first.
   */
  Optional<Result<T>> get(Duration timeout) {
    awaitCompletion(refresh(), timeout);
    return latest;
  }

  Optional<Result<T>> getLatest() {
    return latest;
  }

  static void awaitCompletion(CompletableFuture<Void> future, Duration timeout) {
    future.completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS).join();
  }

  private void loadValue() {
    Duration startTime = environment.elapsed();
    try {
      latest =
          Optional.of(new Result<>(Optional.of(loader.get()), Optional.empty(), environment.now()));
    } catch (RuntimeException | OutOfMemoryError | LinkageError e) {
      latest =
          Optional.of(
              new Result<>(Optional.empty(), Optional.of(Texts.formatError(e)), environment.now()));
    }
    Duration loadTime = environment.elapsed().minus(startTime);
    expiryTime =
        startTime.plus(
            Collections.max(
                List.of(
                    ttl, loadTime.multipliedBy(ttl.isZero() ? 0 : MIN_TTL_TO_LOAD_TIME_RATIO))));
  }
}
