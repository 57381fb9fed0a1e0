package dev.giveway.parquet;

import dev.giveway.GivewayException;
import dev.giveway.storage.StoragePath;
import org.jspecify.annotations.Nullable;

/** A Parquet file is empty, truncated or corrupt. A retry will not help. */
public final class DamagedFileException extends GivewayException {
  private final StoragePath path;
  private final String problem;

  public DamagedFileException(StoragePath path, String problem, @Nullable Throwable cause) {
    super(
        Code.FAILED,
        "The Parquet file " + path + " cannot be read: " + problem + ". Restore it from a copy.",
        cause);
    this.path = path;
    this.problem = problem;
  }

  public String problem() {
    return problem;
  }

  public StoragePath path() {
    return path;
  }
}
