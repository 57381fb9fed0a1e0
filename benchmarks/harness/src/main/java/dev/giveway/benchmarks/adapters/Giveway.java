package dev.giveway.benchmarks.adapters;

import dev.giveway.Environment;
import dev.giveway.Progress;
import dev.giveway.benchmarks.trial.Commits;
import dev.giveway.benchmarks.trial.Measurements;
import dev.giveway.benchmarks.trial.Meter;
import dev.giveway.benchmarks.trial.Rewrites;
import dev.giveway.benchmarks.trial.Rewrites.Task;
import dev.giveway.benchmarks.trial.S3Relay;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.PlanBuilder;
import dev.giveway.clustering.Rewriter;
import dev.giveway.files.BaseFile;
import dev.giveway.files.WrittenFile;
import dev.giveway.lock.InProcessLock;
import dev.giveway.lock.LockProvider;
import dev.giveway.records.Input;
import dev.giveway.records.TableWriter;
import dev.giveway.records.columns.ColumnRewriter;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.storage.LocalStorage;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.storage.Storages;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import dev.giveway.table.Write;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.avro.SchemaBuilder;

/**
 * Giveway through its public API. Tuned, it takes the in-process lock, as the tuned peers do, its
 * writers share one open table, and it runs two plans at once.
 */
public final class Giveway implements Commits, Rewrites {
  private static final int SMALL_FILES = 64;
  private static final int ROW_GROUPS_PER_FILE = 4;
  private static final List<String> CURVE = List.of("fare", "distance");

  private static final TableDefinition PLACEHOLDERS =
      TableDefinition.appendOnly()
          .partitionedBy("part")
          .withSchema(SchemaBuilder.record("row").fields().requiredString("part").endRecord());

  private final boolean tuned;

  /** One element for each open writer. Guarded by itself. */
  private final Deque<Table> open = new ArrayDeque<>();

  public Giveway(boolean tuned) {
    this.tuned = tuned;
  }

  @Override
  public void create(Path directory) {
    try (Table table = createBuilder(directory).create(PLACEHOLDERS)) {
      if (tuned && !Meter.isOn()) {
        table.configure(Map.of("lock.provider", "in-process"));
      }
    }
  }

  private static Table.Builder createBuilder(Path directory) {
    return Meter.isOn() ? wrapWithMeter(directory) : Table.builder(directory.toString());
  }

  @Override
  public Writer createWriter(Path directory) {
    Table table = enter(directory);
    return new Writer() {
      @Override
      public void commit(String partition, int files) throws IOException {
        try (Write write = table.beginWrite(Operation.INSERT)) {
          for (int i = 0; i < files; i++) {
            StoragePath file = write.newFile(partition);
            write.add(
                WrittenFile.created(
                    file, Commits.writePlaceholder(table.storage().create(file)), 1));
          }
          write.commit();
        }
      }

      @Override
      public void close() {
        leave(table);
      }
    };
  }

  private Table enter(Path directory) {
    synchronized (open) {
      open.add(tuned && !open.isEmpty() ? open.element() : createBuilder(directory).open());
      return open.getLast();
    }
  }

  private void leave(Table table) {
    synchronized (open) {
      open.remove(table);
      if (!open.contains(table)) {
        table.close();
      }
    }
  }

  private static Storage countCalls(Storage storage) {
    return (Storage)
        Proxy.newProxyInstance(
            Storage.class.getClassLoader(),
            new Class<?>[] {Storage.class},
            (proxy, method, arguments) -> {
              Meter.REQUESTS.increment();
              try {
                return method.invoke(storage, arguments);
              } catch (InvocationTargetException e) {
                throw e.getTargetException();
              }
            });
  }

  /** A table whose storage, and in-process lock, report to the {@link Meter}. */
  private static Table.Builder wrapWithMeter(Path directory) {
    Storage storage = Storages.open(S3Relay.location(directory));
    LockProvider lock = new InProcessLock(Environment.system());
    return Table.builder(S3Relay.isOn() ? storage : countCalls(storage))
        .lock(timeout -> {
          LockProvider.Lease lease = lock.acquire(timeout);
          long since = System.nanoTime();
          return () -> {
            Meter.LOCKED_NANOS.add(System.nanoTime() - since);
            lease.close();
          };
        });
  }

  @Override
  public int liveFiles(Path directory) {
    try (Table table = Table.open(S3Relay.location(directory))) {
      return table.liveFiles().baseFiles().size();
    }
  }

  @Override
  public List<Path> run(Task task, Path directory, Path changes, Measurements figures)
      throws Exception {
    try (Table table = Table.open(directory.toString())) {
      PlanBuilder plan = Clustering.on(table).inParallel(() -> tuned ? 2 : 1).newPlan();
      switch (task) {
        case MERGE -> figures.measureTime(plan::run);
        case SORT -> figures.measureTime(plan.sortBy("country", "ts")::run);
        case UPSERT ->
            figures.measureTime(() -> TableWriter.on(table).upsert(Input.files(changes)));
        case BUSY -> new BusyTable(table, directory, figures).sortBesideStream(changes);
        case LATENCY -> new BusyTable(table, directory, figures).commitBesideClustering();
        case LINEAR -> layOut(table, RowOrder.linear(CURVE));
        case ZORDER -> layOut(table, RowOrder.zOrder(CURVE));
        case HILBERT -> layOut(table, RowOrder.hilbert(CURVE));
        case SPILL -> {
          return figures.measureTime(() -> sortAsOne(directory));
        }
      }
      return table.snapshot().files().stream()
          .map(file -> directory.resolve(file.path().value()))
          .toList();
    }
  }

  private static void layOut(Table table, RowOrder order) {
    long fileBytes =
        table.snapshot().files().stream().mapToLong(BaseFile::bytes).sum() / SMALL_FILES;
    Clustering.on(table)
        .using(
            Rewriter.parquet(
                RewriteSettings.defaults().withRowGroupBytes(fileBytes / ROW_GROUPS_PER_FILE)))
        .newPlan()
        .order(order)
        .targetFileBytes(fileBytes)
        .run();
  }

  /**
   * Sorts every Parquet file below a directory, whatever its partition, with the rewriter alone.
   */
  private static List<Path> sortAsOne(Path directory) throws IOException {
    List<ColumnRewriter.Input> inputs;
    try (Stream<Path> files = Files.walk(directory)) {
      inputs =
          files
              .filter(file -> file.toString().endsWith(".parquet"))
              .map(file ->
                  new ColumnRewriter.Input(
                      StoragePath.of(directory.relativize(file).toString()),
                      file.toFile().length()))
              .toList();
    }
    return new ColumnRewriter(RewriteSettings.defaults())
            .rewrite(
                new LocalStorage(directory),
                inputs,
                RowOrder.linear(List.of("country", "ts")),
                () -> StoragePath.of(UUID.randomUUID() + ".parquet"),
                () -> {},
                Progress.NONE)
            .stream()
            .map(output -> directory.resolve(output.path().value()))
            .toList();
  }
}
