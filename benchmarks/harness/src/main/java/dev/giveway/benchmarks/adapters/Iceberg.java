package dev.giveway.benchmarks.adapters;

import dev.giveway.benchmarks.trial.Commits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.LockManager;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** Iceberg's core library on a Hadoop table. */
public final class Iceberg implements Commits {
  private final boolean tuned;
  private final HadoopTables tables;

  public Iceberg(boolean tuned) {
    Configuration configuration = PlainFileSystem.configuration(tuned);
    if (tuned) {
      configuration.set("iceberg.tables.hadoop.lock-impl", BlockingLock.class.getName());
    }
    this.tuned = tuned;
    this.tables = new HadoopTables(configuration);
  }

  @Override
  public void create(Path table) {
    Schema schema = new Schema(Types.NestedField.required(1, "part", Types.StringType.get()));
    Map<String, String> retries =
        Map.of(
            "commit.retry.num-retries", "1000",
            "commit.retry.min-wait-ms", "1",
            "commit.retry.max-wait-ms", "50");
    tables.create(
        schema,
        PartitionSpec.builderFor(schema).identity("part").build(),
        tuned ? retries : Map.of(),
        table.toString());
  }

  @Override
  public Writer createWriter(Path directory) {
    Table table = tables.load(directory.toString());
    return (partition, files) -> {
      AppendFiles append =
          tuned ? table.newAppend().scanManifestsWith(new SameThread()) : table.newAppend();
      for (int i = 0; i < files; i++) {
        Path file = directory.resolve(partition).resolve(UUID.randomUUID() + ".parquet");
        append.appendFile(
            DataFiles.builder(table.spec())
                .withPath(file.toString())
                .withFormat(FileFormat.PARQUET)
                .withPartitionPath("part=" + partition)
                .withFileSizeInBytes(Commits.writePlaceholder(file))
                .withRecordCount(1)
                .build());
      }
      append.commit();
    };
  }

  @Override
  public int liveFiles(Path table) throws IOException {
    List<String> paths = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        tables.load(table.toString()).newScan().planFiles()) {
      tasks.forEach(task -> paths.add(task.file().location()));
    }
    return paths.size();
  }

  /** Iceberg polls its pool's tasks with a sleep, so work that is done at once is faster. */
  private static final class SameThread extends AbstractExecutorService {
    @Override
    public void execute(Runnable task) {
      task.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long time, TimeUnit unit) {
      return false;
    }
  }

  /** Waits for the lock, where Iceberg's own looks again after five seconds. */
  public static final class BlockingLock implements LockManager {
    private static final ReentrantLock LOCK = new ReentrantLock();

    @Override
    public boolean acquire(String entity, String owner) {
      LOCK.lock();
      return true;
    }

    @Override
    public boolean release(String entity, String owner) {
      LOCK.unlock();
      return true;
    }

    @Override
    public void initialize(Map<String, String> properties) {}

    @Override
    public void close() {}
  }
}
