package dev.giveway.storage;

import dev.giveway.GivewayException;
import org.jspecify.annotations.Nullable;

/** A storage call failed. If it was a change, it may have been applied, or may yet be. */
public class StorageException extends GivewayException {
  public StorageException(String message, @Nullable Throwable cause) {
    super(Code.FAILED, message, cause);
  }
}
