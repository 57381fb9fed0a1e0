package dev.giveway.storage;

import org.jspecify.annotations.Nullable;

/** The store has no space left. Unlike after other failures, the change will never be applied. */
public final class StorageFullException extends StorageException {
  public StorageFullException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
