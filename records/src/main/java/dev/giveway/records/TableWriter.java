package dev.giveway.records;

import dev.giveway.GivewayException;
import dev.giveway.Progress;
import dev.giveway.files.FileGroupId;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.table.TableOperation;
import dev.giveway.records.internal.batch.Batch;
import dev.giveway.records.internal.batch.BatchBuilder;
import dev.giveway.records.internal.batch.SpillBuffer;
import dev.giveway.records.internal.input.InputPart;
import dev.giveway.records.internal.input.InputSchema;
import dev.giveway.records.internal.input.PathValueSource;
import dev.giveway.records.internal.key.KeyGenerator;
import dev.giveway.records.internal.key.KeyGeneratorResolver;
import dev.giveway.records.internal.merge.RecordMerger;
import dev.giveway.records.internal.read.BaseFileReader;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.write.BatchFileWriter;
import dev.giveway.records.internal.write.StageRunner;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Operation;
import dev.giveway.table.Receipt;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Executor;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a copy-on-write table, one commit for each call.
 *
 * <p>A call reads and checks its whole input first, so bad input changes nothing, and an empty one
 * commits nothing. It cancels conflicting clustering plans, and retries after a conflict with
 * another writer. It throws {@link ConflictException} only for a plan that cannot be cancelled, or
 * after {@link #maxAttempts} attempts. Instances are immutable and can be shared between threads.
 *
 * <pre>{@code
 * WriteResult result = TableWriter.on(table).upsert(Input.files(Path.of("trips.parquet")));
 * }</pre>
 */
public final class TableWriter {
  private static final int DEFAULT_ATTEMPTS = 100;
  static final long SPILL_THRESHOLD_BYTES = 32L << 20;

  private final Table table;
  private final @Nullable Schema schema;
  private final BatchFileWriter.Limits limits;
  private final StageRunner stageRunner;
  private final int maxAttempts;

  private TableWriter(
      Table table,
      @Nullable Schema schema,
      BatchFileWriter.Limits limits,
      StageRunner stageRunner,
      int maxAttempts) {
    this.table = table;
    this.schema = schema;
    this.limits = limits;
    this.stageRunner = stageRunner;
    this.maxAttempts = maxAttempts;
  }

  public static TableWriter on(Table table) {
    return new TableWriter(
        table,
        null,
        BatchFileWriter.Limits.DEFAULT,
        new StageRunner(StageRunner.THREAD_PER_TASK, Progress.NONE),
        DEFAULT_ATTEMPTS);
  }

  /** Gives a table its first schema, or adds this one's new nullable columns to it. */
  public TableWriter schema(Schema rows) {
    return new TableWriter(table, rows, limits, stageRunner, maxAttempts);
  }

  /** Limits the rows of each new file. */
  public TableWriter maxFileRows(long rows) {
    requirePositive(rows, "maxFileRows");
    return new TableWriter(
        table,
        schema,
        new BatchFileWriter.Limits(rows, limits.maxSizeInBytes()),
        stageRunner,
        maxAttempts);
  }

  /** Ends each new file near this size, which is 120 MB by default. */
  public TableWriter maxFileBytes(long bytes) {
    requirePositive(bytes, "maxFileBytes");
    return new TableWriter(
        table,
        schema,
        new BatchFileWriter.Limits(limits.maxRowCount(), bytes),
        stageRunner,
        maxAttempts);
  }

  /** Limits the attempts at one commit, which are 100 by default. */
  public TableWriter maxAttempts(int attempts) {
    requirePositive(attempts, "maxAttempts");
    return new TableWriter(table, schema, limits, stageRunner, attempts);
  }

  public TableWriter progress(Progress progress) {
    return new TableWriter(
        table, schema, limits, new StageRunner(stageRunner.executor(), progress), maxAttempts);
  }

  /** Supplies the threads that help the caller's. With {@code Runnable::run} there are none. */
  public TableWriter executor(Executor executor) {
    return new TableWriter(
        table, schema, limits, new StageRunner(executor, stageRunner.progress()), maxAttempts);
  }

  /** Appends rows without looking for their keys, so a key can end up in several rows. */
  public WriteResult insert(Input rows) {
    return write(Operation.INSERT, rows);
  }

  /** Leaves one row for each key in its partition: the newest, by the table's merge mode. */
  public WriteResult upsert(Input rows) {
    return write(Operation.UPSERT, rows);
  }

  /** Removes every row with these keys. The input needs only the key and partition columns. */
  public WriteResult delete(Input keys) {
    return write(Operation.DELETE, keys);
  }

  /** Replaces the partitions that these rows fall in. */
  public WriteResult overwrite(Input rows) {
    return write(Operation.INSERT_OVERWRITE, rows);
  }

  /** Replaces every partition. */
  public WriteResult overwriteTable(Input rows) {
    return write(Operation.INSERT_OVERWRITE_TABLE, rows);
  }

  /**
   * Empties partitions, given by directory, such as {@code city=ams}. Those with no files are
   * skipped.
   */
  public WriteResult dropPartitions(Collection<String> partitions) {
    partitions.forEach(FileGroupId::requireValidPartition);
    Snapshot snapshot = getWritableSnapshot(TableOperation.COMMIT_FILES);
    if (table.config().partitionFields().isEmpty()) {
      throw GivewayException.refused(
          "The table " + table.storage().location() + " has no partitions to drop.");
    }
    List<String> present =
        partitions.stream()
            .distinct()
            .filter(partition -> !snapshot.files(partition).isEmpty())
            .toList();
    return present.isEmpty()
        ? WriteResult.EMPTY
        : new RetryingCommitter(table, maxAttempts)
            .commit(
                Operation.DELETE_PARTITION,
                write ->
                    new RetryingCommitter.RowCounts(
                        0,
                        0,
                        new BatchWrite(table, write, stageRunner, limits)
                            .replacePartitions(present)));
  }

  /**
   * Starts staging rows for {@link #commit}, or rejects a table or a schema that they cannot be
   * written to or with. It changes nothing until rows come.
   *
   * @param operation insert or upsert
   * @param rows the schema of the rows, which can add nullable columns to the table
   * @param directory where the files go, which must be under {@code .hoodie}
   */
  public Stager stage(Operation operation, Schema rows, StoragePath directory) {
    if (operation != Operation.INSERT && operation != Operation.UPSERT) {
      throw GivewayException.refused(
          "Only inserts and upserts can be staged, got operation " + operation + ".");
    } else if (!directory.value().startsWith(TablePaths.META + "/")) {
      throw GivewayException.refused(
          "The staging directory must be under .hoodie, which readers skip, got "
              + directory
              + ".");
    }
    Snapshot snapshot = getWritableSnapshot(TableOperation.WRITE_ROWS);
    requireKeys(operation);
    return new Stager(table, snapshot, operation, rows, directory);
  }

  /**
   * Commits staged files, later ones being newer, unless the receipt has been used. After any
   * failure, and from any process, it is safe to call this again with the same arguments. Once it
   * has returned, the files can be deleted.
   */
  public WriteResult commit(List<StagedFile> files, Receipt receipt) {
    if (files.isEmpty() || table.hasCommitted(receipt)) {
      return WriteResult.EMPTY;
    }
    try {
      return new StagedCommit(
              table, receipt, new RetryingCommitter(table, maxAttempts), stageRunner, limits)
          .run(getWritableSnapshot(TableOperation.WRITE_ROWS), files);
    } catch (GivewayException e) {
      // A concurrent caller may have committed the receipt, and deleted the files.
      if (table.hasCommitted(receipt)) {
        return WriteResult.EMPTY;
      }
      throw e;
    }
  }

  private void requireKeys(Operation operation) {
    if (table.config().keyFields().isEmpty()
        && (operation == Operation.DELETE || operation == Operation.UPSERT)) {
      throw GivewayException.refused(
          "The table %s has no key, so it is append-only. Use insert or overwrite."
              .formatted(table.storage().location()));
    }
  }

  private WriteResult write(Operation operation, Input input) {
    boolean deleting = operation == Operation.DELETE;
    Snapshot snapshot =
        getWritableSnapshot(deleting ? TableOperation.DELETE_ROWS : TableOperation.WRITE_ROWS);
    TableConfig config = table.config();
    requireKeys(operation);
    RecordMerger merger = deleting ? RecordMerger.COMMIT_TIME_ORDERING : RecordMerger.of(config);
    List<InputPart> parts = input.openParts();
    if (parts.isEmpty()) {
      return WriteResult.EMPTY;
    }
    ColumnType type =
        InputSchema.addPathColumns(
            InputSchema.forWriting(BaseFileReader.readTableSchema(table, snapshot), schema, parts),
            parts,
            config);
    KeyGenerator keys = KeyGeneratorResolver.resolve(table, snapshot, type);
    try (SpillBuffer spill = SpillBuffer.inTemporaryDirectory(SPILL_THRESHOLD_BYTES)) {
      Batch batch =
          new BatchBuilder(
                  operation,
                  deleting ? InputSchema.forDeleting(type, config) : type,
                  keys,
                  merger,
                  spill)
              .readInput(
                  parts.stream().map(part -> PathValueSource.applyTo(part, config)).toList(),
                  stageRunner.progress());
      return batch.partitions().isEmpty()
          ? WriteResult.EMPTY
          : new RetryingCommitter(table, maxAttempts)
              .commit(
                  operation,
                  write ->
                      new BatchWrite(table, write, stageRunner, limits)
                          .writeBatch(operation, batch));
    }
  }

  /** Rejects a table that does not support {@code operation}, before the input is read. */
  private Snapshot getWritableSnapshot(TableOperation operation) {
    table.store().refresh();
    table.store().requireChangeable();
    Snapshot snapshot = table.snapshot();
    snapshot.getCapabilities().requireSupported(operation);
    return snapshot;
  }

  private static void requirePositive(long limit, String parameter) {
    if (limit < 1) {
      throw GivewayException.refused(parameter + " must be at least 1, got " + limit + ".");
    }
  }
}
