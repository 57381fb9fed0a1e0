package dev.giveway.internal.util;

import dev.giveway.GivewayException;
import dev.giveway.storage.MissingFileException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Repeats a lock-free read whose files a concurrent archival or clean has deleted. If the table's
 * state has not changed, a missing file is lost data, and the failure is rethrown.
 */
public final class Retries {
  private Retries() {}

  /**
   * Applies {@code reader} to the result of {@code loadVersion}, and again after each {@link
   * MissingFileException} for as long as that result changes.
   */
  public static <V, T> T retryIfStale(Supplier<V> loadVersion, Function<V, T> reader) {
    return retryIfStale(
        loadVersion.get(),
        loadVersion,
        version -> version,
        MissingFileException.class::isInstance,
        reader);
  }

  /**
   * Applies {@code reader} to {@code initialState}, and again to the result of {@code reloadState}
   * after each failure that matches {@code isRetryable}, for as long as {@code getVersion} changes.
   */
  public static <S, T> T retryIfStale(
      S initialState,
      Supplier<S> reloadState,
      Function<S, ?> getVersion,
      Predicate<GivewayException> isRetryable,
      Function<S, T> reader) {
    S state = initialState;
    while (true) {
      try {
        return reader.apply(state);
      } catch (GivewayException e) {
        if (!isRetryable.test(e)) {
          throw e;
        }
        Object failedVersion = getVersion.apply(state);
        state = reloadState.get();
        if (failedVersion.equals(getVersion.apply(state))) {
          throw e;
        }
      }
    }
  }
}
