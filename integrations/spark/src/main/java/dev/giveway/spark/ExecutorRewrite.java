package dev.giveway.spark;

import dev.giveway.GivewayException;
import dev.giveway.Progress;
import dev.giveway.clustering.RewriteTask;
import dev.giveway.clustering.Rewriter;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFileName;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.internal.util.Json;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.storage.HadoopLocations;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * One rewrite on an executor, which writes only in its attempt's {@link ScratchDirectory}.
 *
 * @param firstFile the final path of the first output
 * @param localSlots the task slot count in Spark's local mode, and otherwise 0
 */
record ExecutorRewrite(
    String location,
    SerializableConfiguration hadoop,
    List<Input> inputs,
    String order,
    long targetFileBytes,
    @Nullable OutputFormat tableFormat,
    String firstFile,
    int localSlots)
    implements org.apache.spark.api.java.function.Function<Integer, byte[]> {

  record Input(String path, long bytes) implements Serializable {}

  @Override
  public byte[] call(Integer unused) {
    TaskContext attempt = TaskContext.get();
    DataFileName first = DataFileName.ofBaseFile(StoragePath.of(firstFile));
    ScratchDirectory scratch = new ScratchDirectory(first.time(), attempt.taskAttemptId());
    try (Storage table = HadoopLocations.open(location, hadoop.value())) {
      if (table.list(TablePaths.META).isEmpty()) {
        throw GivewayException.refused(
            "An executor finds no table at "
                + location
                + ". Put the table on storage that every executor shares.");
      }
      try {
        return Json.encode(rewrite(scratch.redirectWrites(table), first, attempt));
      } catch (RuntimeException | Error failure) {
        // The driver may already have done its cleanup.
        ScratchDirectory.deleteQuietly(table, scratch.directory());
        throw failure;
      }
    }
  }

  private AttemptReport rewrite(Storage storage, DataFileName first, TaskContext attempt) {
    AtomicInteger nextFileIndex = new AtomicInteger();
    try {
      List<WrittenFile> files =
          Rewriter.parquet(getTaskSettings(attempt))
              .rewrite(
                  new RewriteTask(
                      storage,
                      inputs.stream()
                          .map(input -> BaseFile.of(StoragePath.of(input.path()), input.bytes()))
                          .toList(),
                      RowOrder.parse(order),
                      targetFileBytes,
                      () -> getOutputPath(first, nextFileIndex.getAndIncrement()),
                      attempt::killTaskIfInterrupted,
                      Progress.NONE,
                      tableFormat));
      attempt.killTaskIfInterrupted();
      return AttemptReport.ofOutputs(attempt.taskAttemptId(), files);
    } catch (DamagedFileException e) {
      return AttemptReport.ofUnreadableInput(attempt.taskAttemptId(), e.path(), e.problem());
    } catch (MissingFileException e) {
      return AttemptReport.ofUnreadableInput(attempt.taskAttemptId(), e.path(), null);
    }
  }

  /** As in Hudi, the file ids of one task differ only in their numeric suffix. */
  private static StoragePath getOutputPath(DataFileName first, int fileIndex) {
    String id = first.group().fileId();
    return DataFileName.createBaseFilePath(
        FileGroupId.of(
            first.group().partition(), id.substring(0, id.lastIndexOf('-') + 1) + fileIndex),
        first.time());
  }

  /** This task's share of the executor's heap, cores and disks. */
  private RewriteSettings getTaskSettings(TaskContext attempt) {
    SparkConf conf = SparkEnv.get().conf();
    RewriteSettings defaults = RewriteSettings.defaults();
    int slots =
        localSlots > 0
            ? localSlots
            : conf.getInt("spark.executor.cores", defaults.threads()) / attempt.cpus();
    return defaults
        .withMemoryBytes(defaults.memoryBytes() / Math.max(1, slots))
        .withThreads(attempt.cpus())
        .withSpillFolder(Path.of(Utils.getLocalDir(conf)));
  }
}
