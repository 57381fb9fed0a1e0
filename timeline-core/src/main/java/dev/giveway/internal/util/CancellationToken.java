package dev.giveway.internal.util;

/**
 * Cooperative cancellation: long work polls the token wherever it can roll back. An implementation
 * is cheap and thread-safe. The API takes a token as the {@code Runnable} {@code
 * token::throwIfCancelled}.
 */
@FunctionalInterface
public interface CancellationToken {
  /** Is never cancelled. */
  CancellationToken NONE = () -> {};

  /** Throws the exception that states the reason, once cancellation has been requested. */
  void throwIfCancelled();

  /** A token that is cancelled when this one or {@code other} is. This one is polled first. */
  default CancellationToken or(CancellationToken other) {
    return () -> {
      throwIfCancelled();
      other.throwIfCancelled();
    };
  }
}
