package dev.giveway.service.jobs;

import dev.giveway.GivewayException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import java.util.Optional;

/** Why an attempt did not succeed, by what should happen next. */
public enum Fault {
  /** A writer or an operator cancelled the plan. Nothing is wrong. */
  GAVE_WAY,
  /** Storage, a lock, the queue or the server failed, and can recover. */
  PASSING,
  /** A file is corrupt or missing, or Giveway rejects the table. An operator must act. */
  PERMANENT;

  public static Fault of(Throwable failure) {
    return switch (failure) {
      case GaveWayException _ -> GAVE_WAY;
      case GivewayException e when e.code() == GivewayException.Code.REFUSED -> PERMANENT;
      default -> findCorruptFile(failure).isPresent() ? PERMANENT : PASSING;
    };
  }

  /**
   * The data file that caused {@code failure}. A timeline file that is missing has only been
   * archived.
   */
  static Optional<StoragePath> findCorruptFile(Throwable failure) {
    return switch (failure) {
      case DamagedFileException e -> Optional.of(e.path());
      case MissingFileException e when !e.path().value().startsWith(TablePaths.META + "/") ->
          Optional.of(e.path());
      default -> Optional.empty();
    };
  }
}
