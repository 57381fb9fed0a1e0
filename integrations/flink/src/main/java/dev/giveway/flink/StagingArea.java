package dev.giveway.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.util.PostCommit;
import dev.giveway.records.StagedFile;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Receipt;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.core.io.SimpleVersionedSerialization;

/**
 * The sink's files in a table.
 *
 * <pre>
 * .hoodie/giveway/flink/
 *   lineages/LINEAGE     the latest commit begun by a job or those restored from it
 *   jobs/UUID/           one sink in one run of a job
 *     WRITER/            the files staged by one attempt of one subtask
 *     checkpointed       marks that a checkpoint may need the files, however old they are
 *     committing         exists while an upsert is being committed
 *     RECEIPT.savepoint  lists the files that a savepoint needs
 *     output             lists the files of a job that ended without a checkpoint
 * </pre>
 */
record StagingArea(Storage storage) {
  static final StoragePath ROOT = TablePaths.GIVEWAY.resolve("flink");
  private static final StoragePath JOBS = ROOT.resolve("jobs");
  private static final StoragePath LINEAGES = ROOT.resolve("lineages");
  private static final String CHECKPOINTED = "checkpointed";
  private static final String COMMITTING = "committing";
  private static final String SAVEPOINT = ".savepoint";
  private static final VersionedSerializer<Receipt> RECEIPT =
      new VersionedSerializer<>(
          VersionedSerializer::writeReceipt, VersionedSerializer::readReceipt);
  private static final VersionedSerializer<List<StagedFile>> FILES =
      new VersionedSerializer<>(
          (out, files) -> VersionedSerializer.writeList(out, files, VersionedSerializer::writeFile),
          in -> VersionedSerializer.readList(in, VersionedSerializer::readFile));

  static StoragePath getJobDirectory(String identity) {
    return JOBS.resolve(UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString());
  }

  void writeLatestReceipt(String lineage, Receipt next) {
    writeDurably(LINEAGES.resolve(lineage), encode(RECEIPT, next));
  }

  Optional<Receipt> readLatestReceipt(String lineage) {
    return readFile(LINEAGES.resolve(lineage), RECEIPT);
  }

  void markCheckpointed(StoragePath jobDirectory) {
    writeDurably(jobDirectory.resolve(CHECKPOINTED), new byte[0]);
  }

  void writeSavepointManifest(Receipt last, List<StagedFile> files) {
    writeDurably(
        getJobDirectoryOf(files).resolve(last.producer() + "-" + last.sequence() + SAVEPOINT),
        encode(FILES, files));
  }

  /** Runs {@code commit} under a marker file, which the subtasks poll for backpressure. */
  void runWithCommitMarker(List<StagedFile> files, Runnable commit) {
    StoragePath marker = getJobDirectoryOf(files).resolve(COMMITTING);
    storage.put(marker, new byte[0]);
    commit.run();
    PostCommit.runLoggingFailure("The deletion of " + marker, () -> storage.delete(marker));
  }

  boolean isCommitting(StoragePath jobDirectory) {
    return storage.stat(jobDirectory.resolve(COMMITTING)).isPresent();
  }

  private static StoragePath getJobDirectoryOf(List<StagedFile> files) {
    return files.get(0).path().parent().parent();
  }

  /** Records a job's output unless another attempt has, and returns the recorded one. */
  List<StagedFile> recordOutput(StoragePath jobDirectory, List<StagedFile> files) {
    StoragePath path = jobDirectory.resolve("output");
    storage.createIfAbsent(path, encode(FILES, files));
    storage.sync(List.of(path));
    return readFile(path, FILES).orElseThrow(() -> new MissingFileException(path));
  }

  /**
   * The entries of {@code jobDirectory} that no writer or savepoint needs, or the directory itself
   * if none is needed.
   */
  List<StoragePath> listUnusedPaths(StoragePath jobDirectory, Set<StoragePath> inUse) {
    Set<StoragePath> retained = new HashSet<>(inUse);
    List<StoragePath> unused = new ArrayList<>();
    for (FileStatus entry : storage.list(jobDirectory)) {
      if (entry.folder()) {
        unused.add(entry.path());
      } else if (entry.path().name().endsWith(SAVEPOINT)) {
        List<StoragePath> needed =
            readFile(entry.path(), FILES).orElse(List.of()).stream()
                .filter(file -> storage.stat(file.path()).isPresent())
                .map(file -> file.path().parent())
                .toList();
        retained.addAll(needed);
        if (needed.isEmpty()) {
          unused.add(entry.path());
        }
      }
    }
    unused.removeAll(retained);
    return retained.isEmpty() ? List.of(jobDirectory) : unused;
  }

  void deletePath(StoragePath unused) {
    if (unused.name().endsWith(SAVEPOINT)) {
      storage.delete(unused);
    } else {
      storage.deleteFolder(unused);
    }
  }

  /** The latest modification time of the staged files in {@code jobDirectory}. */
  Optional<Instant> findLastStagedTime(StoragePath jobDirectory) {
    return storage.list(jobDirectory).stream()
        .filter(FileStatus::folder)
        .flatMap(directory -> storage.list(directory.path()).stream())
        .map(FileStatus::modified)
        .max(Comparator.naturalOrder());
  }

  /**
   * The job directories that no checkpoint refers to, so that no restored job needs their files.
   */
  List<StoragePath> listUncheckpointedJobDirectories() {
    return storage.list(JOBS).stream()
        .filter(FileStatus::folder)
        .map(FileStatus::path)
        .filter(jobDirectory -> storage.stat(jobDirectory.resolve(CHECKPOINTED)).isEmpty())
        .toList();
  }

  private void writeDurably(StoragePath path, byte[] content) {
    storage.put(path, content);
    storage.sync(List.of(path));
  }

  private static <T> byte[] encode(VersionedSerializer<T> serializer, T value) {
    try {
      return SimpleVersionedSerialization.writeVersionAndSerialize(serializer, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private <T> Optional<T> readFile(StoragePath path, VersionedSerializer<T> serializer) {
    Optional<byte[]> bytes = storage.read(path);
    try {
      return bytes.isEmpty()
          ? Optional.empty()
          : Optional.of(
              SimpleVersionedSerialization.readVersionAndDeSerialize(serializer, bytes.get()));
    } catch (IOException | IllegalArgumentException e) {
      throw new GivewayException(
          GivewayException.Code.FAILED,
          "The sink's state file " + path + " in " + storage.location() + " is corrupt.",
          e);
    }
  }
}
