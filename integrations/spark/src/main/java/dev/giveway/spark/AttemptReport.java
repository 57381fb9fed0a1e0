package dev.giveway.spark;

import dev.giveway.files.WrittenFile;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of a task attempt. It is encoded as JSON, since the job's serializer may be a Kryo
 * version that cannot write records.
 *
 * @param unreadableInput the path of a missing or corrupt input
 * @param corruption the defect of that input, or null if it is missing
 */
record AttemptReport(
    long attempt,
    List<Output> outputs,
    @Nullable String unreadableInput,
    @Nullable String corruption) {

  record Output(String path, long bytes, long rows) {}

  static AttemptReport ofOutputs(long attempt, List<WrittenFile> files) {
    return new AttemptReport(
        attempt,
        files.stream()
            .map(written ->
                new Output(written.file().path().value(), written.file().bytes(), written.rows()))
            .toList(),
        null,
        null);
  }

  static AttemptReport ofUnreadableInput(
      long attempt, StoragePath input, @Nullable String corruption) {
    return new AttemptReport(attempt, List.of(), input.value(), corruption);
  }

  /** Returns the files under their final paths, or throws as a rewrite in the driver would. */
  List<WrittenFile> getFilesOrThrow() {
    if (unreadableInput != null) {
      StoragePath input = StoragePath.of(unreadableInput);
      throw corruption == null
          ? new MissingFileException(input)
          : new DamagedFileException(input, corruption, null);
    }
    return outputs.stream()
        .map(file -> WrittenFile.created(StoragePath.of(file.path()), file.bytes(), file.rows()))
        .toList();
  }
}
