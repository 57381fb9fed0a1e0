package dev.giveway.records;

import dev.giveway.GivewayException;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import java.util.List;
import java.util.Optional;

/**
 * Rows that a {@link Stager} has put on stable storage. They belong to no instant, so they never
 * expire and block no operation. The owner of this value deletes the file.
 *
 * @param operation insert or upsert
 * @param partitions those that its rows fall in
 */
public record StagedFile(
    Operation operation, StoragePath path, long bytes, long rows, List<String> partitions) {
  public StagedFile {
    partitions = List.copyOf(partitions);
  }

  /** Throws a non-retryable error if the file is missing or its size has changed. */
  void requireIntact(Storage storage) {
    Optional<FileStatus> status = storage.stat(path);
    if (status.isEmpty() || status.get().bytes() != bytes) {
      throw createCorruptionException(
          status.isEmpty()
              ? "is missing"
              : "has %d bytes, expected %d".formatted(status.get().bytes(), bytes));
    }
  }

  GivewayException createCorruptionException(String problem) {
    return new GivewayException(
        GivewayException.Code.FAILED,
        "The staged file %s %s, and its %d rows are not in the table."
            .formatted(path, problem, rows));
  }
}
