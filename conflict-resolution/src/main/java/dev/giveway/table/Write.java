package dev.giveway.table;

import dev.giveway.GivewayException;
import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.commit.InflightInstant;
import dev.giveway.internal.conflict.ConcurrentOperationLoader;
import dev.giveway.internal.conflict.WriteSet;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.rollback.RollbackExecutor;
import dev.giveway.internal.table.TableCapabilities;
import dev.giveway.internal.table.TableContext;
import dev.giveway.internal.table.TableOperation;
import dev.giveway.internal.table.TableSchemas;
import dev.giveway.internal.timeline.MetadataWriter;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.journal.CommitUnknownException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.avro.Schema;

/**
 * One write in progress. Declare the file groups that it changes, write and add the files, then
 * commit; use it in try-with-resources, so that an uncommitted write is rolled back.
 *
 * <p>{@link #newFile}, {@link #newVersion} and {@link #add} can be called from several threads. The
 * other methods are for one thread at a time.
 */
public final class Write implements AutoCloseable {
  /** A condition on what others commit while a write is under way. */
  @FunctionalInterface
  public interface Check {
    /**
     * Validates the files of one write that completed after the snapshot. It can be called with the
     * table's lock held.
     *
     * @throws ConflictException if this write must not commit after that one
     */
    void verify(InstantTime commit, List<WrittenFile> files);
  }

  private final TableContext context;
  private final TableStore store;
  private final Operation operation;
  private final InflightInstant inflight;
  private final Snapshot snapshot;
  private final CommitChecks checks;
  private final List<InstantTime> cancelledPlans = new ArrayList<>();
  private WriteSet declared = WriteSet.NONE;
  private Optional<String> schema;
  private Optional<Receipt> receipt = Optional.empty();
  private RollbackExecutor.Cause rollbackCause =
      RollbackExecutor.Cause.of("its owner closed it without committing");
  private volatile boolean rolledBack;

  private Write(
      TableContext context, Operation operation, TableInstant instant, Snapshot snapshot) {
    this.context = context;
    this.store = context.store();
    this.operation = operation;
    this.checks = new CommitChecks(context.store());
    this.snapshot = snapshot;
    this.inflight =
        new InflightInstant(context, instant, snapshot.timeline(), snapshot::findBaseFile);
    this.schema = snapshot.getSchemaText();
  }

  static Write begin(TableContext context, Operation operation) {
    TableStore store = context.store();
    record StartedWrite(TableInstant instant, Snapshot snapshot) {}
    StartedWrite started =
        store
            .getTransactionManager()
            .runTransaction(
                "the start of a write",
                () -> requireWritable(store),
                transaction -> {
                  Timeline timeline = transaction.getTimeline();
                  // Read now, so that a corrupt file fails the write before it has changed
                  // anything.
                  Snapshot snapshot = new Snapshot(store, timeline);
                  snapshot.getCapabilities().requireSupported(TableOperation.COMMIT_FILES);
                  context.operationLoader().loadPlans(timeline);
                  InstantTime time = transaction.createInstantTime();
                  transaction.writeHeartbeat(time);
                  TableInstant requested =
                      transaction.requestInstant(
                          time,
                          operation.getAction(),
                          operation.replacesFileGroups()
                              ? ClusteringPlanMetadata.encodeWithoutPlan()
                              : new byte[0]);
                  return new StartedWrite(
                      transaction.startInstant(
                          requested, encodeDeclaration(store, operation, WriteSet.NONE)),
                      snapshot);
                });
    return new Write(context, operation, started.instant(), started.snapshot());
  }

  private static void requireWritable(TableStore store) {
    store.requireChangeable();
    store.getMetadataTable().requireMaintainable(MetadataWriter.Change.ROWS);
    TableCapabilities.fromProperties(store.getStorage().location(), store.getConfig())
        .requireSupported(TableOperation.COMMIT_FILES);
  }

  /** The time that every file of this write carries in its name. */
  public InstantTime instant() {
    return inflight.time();
  }

  /** The table as it was when this write began. Base the new files on this and nothing else. */
  public Snapshot snapshot() {
    return snapshot;
  }

  /** The plans that this write has cancelled so far. They stay cancelled even if it fails. */
  public List<InstantTime> cancelledPlans() {
    return List.copyOf(cancelledPlans);
  }

  /** See {@link #declare(Collection)}. */
  public void declare(FileGroupId... groups) {
    declare(List.of(groups));
  }

  /**
   * Declares which existing file groups this write changes, and cancels the plans that include
   * them. Once this returns, no table service fails the write over these groups while its heartbeat
   * lasts. Another writer still can, by committing first.
   *
   * @throws ConflictException if the groups have changed since the snapshot, or a plan that cannot
   *     be cancelled has reserved one; then no plan was cancelled
   */
  public void declare(Collection<FileGroupId> groups) {
    declare(WriteSet.ofGroups(groups));
  }

  private void declare(WriteSet additional) {
    requireOpen();
    WriteSet writeSet = withScope(declared.plus(additional));
    if (writeSet.equals(declared)) {
      return;
    }
    cancelledPlans.addAll(
        runTransaction(
            "the declaration of " + instant(),
            transaction -> {
              TableInstant current = requireCurrent(transaction);
              List<InstantTime> cancelled =
                  resolveConflicts(
                      transaction, writeSet, listConcurrentCommits(transaction.getTimeline()));
              transaction.updateDeclaration(current, encodeDeclaration(store, operation, writeSet));
              return cancelled;
            }));
    declared = writeSet;
  }

  /** Declares every file group of these partitions. An overwrite or a drop replaces them all. */
  public void declarePartitions(Collection<String> partitions) {
    partitions.forEach(FileGroupId::requireValidPartition);
    declare(WriteSet.ofPartitions(partitions));
  }

  /** Returns the path for a new file group, and creates the marker by which a rollback finds it. */
  public StoragePath newFile(String partition) {
    requireOpen();
    return inflight.newFile(partition);
  }

  /** Returns the path for the next version of {@code group}, and creates its marker. */
  public StoragePath newVersion(FileGroupId group) {
    requireOpen();
    return inflight.createMarker(group, true);
  }

  /** Makes a closed file part of the commit. A file that was named but not added is deleted. */
  public void add(WrittenFile file) {
    requireOpen();
    inflight.addFile(file);
  }

  public void add(Collection<WrittenFile> files) {
    files.forEach(this::add);
  }

  /**
   * Sets the table's schema, without meta columns. The caller must ensure that existing files are
   * compatible with it.
   */
  public void schema(Schema rows) {
    schema = Optional.of(rows.toString());
  }

  /** Adds a condition that the commit tests against every write since the snapshot. */
  public void require(Check check) {
    checks.addCheck(check);
  }

  /** Makes the commit throw {@link AlreadyCommittedException} if the receipt has been used. */
  public void once(Receipt key) {
    receipt = Optional.of(key);
  }

  /**
   * Makes the added files visible and durable, all or none.
   *
   * @throws ConflictException if another instant conflicts with it
   * @throws CommitUnknownException if the commit may have succeeded; closing then deletes nothing,
   *     and {@link Table#getCommitStatus} has the outcome. After any other exception it has not
   *     committed.
   */
  public Commit commit() {
    requireOpen();
    List<FileGroupId> written =
        inflight.getWrittenFiles().stream().map(file -> file.file().group()).toList();
    WriteSet writeSet =
        withScope(
            declared.plus(
                operation.replacesFileGroups()
                    ? WriteSet.ofPartitions(written.stream().map(FileGroupId::partition).toList())
                    : WriteSet.ofGroups(written)));
    Commit commit;
    try {
      Map<String, List<String>> replaced = prepareCommit(writeSet);
      commit =
          inflight.transactCommit(transaction -> publishCommit(transaction, writeSet, replaced));
    } catch (ConflictException e) {
      throw recordConflict(e);
    } catch (StaleSnapshotException e) {
      throw recordConflict(createStaleConflict(e));
    }
    inflight.finishCommit();

    cancelledPlans.addAll(commit.cancelledPlans());
    return new Commit(instant(), commit.completionTime(), cancelledPlans());
  }

  /** Runs the steps that need no lock, and returns the file ids to replace. */
  private Map<String, List<String>> prepareCommit(WriteSet writeSet) {
    try {
      inflight.prepareCommit();
    } catch (MissingFileException e) {
      throw inflight.hasStopped() ? createRolledBackConflict() : e;
    }
    Map<String, List<String>> replaced = new TreeMap<>();
    try {
      inflight.getWrittenFiles().forEach(this::requireBasedOnSnapshot);
      if (operation.replacesFileGroups()) {
        Set<String> partitions =
            writeSet.wholeTable() ? snapshot().getPartitionsToReplace() : writeSet.partitions();
        partitions.forEach(
            partition -> replaced.put(partition, snapshot().getFileIdsToReplace(partition)));
      }
      if (!checks.isEmpty()) {
        checks.verifyCommits(listConcurrentCommits(store.loadTimeline()));
      }
    } catch (StaleSnapshotException e) {
      throw createStaleConflict(e);
    }
    return replaced;
  }

  private Commit publishCommit(
      Transaction transaction, WriteSet writeSet, Map<String, List<String>> replaced) {
    TableInstant current = requireCurrent(transaction);
    Timeline timeline = transaction.getTimeline();
    List<TableInstant> concurrentCommits = listConcurrentCommits(timeline);
    List<InstantTime> cancelled = resolveConflicts(transaction, writeSet, concurrentCommits);
    checks.verifyCommits(concurrentCommits);
    Optional<TableInstant> schemaSource = TableSchemas.findSourceCommit(store, timeline);
    Optional<String> tableSchema = TableSchemas.findSchemaText(store, timeline);
    boolean changesSchema =
        !TableSchemas.hasSameColumns(schema, snapshot().getSchemaText())
            && !TableSchemas.hasSameColumns(schema, tableSchema);
    if (changesSchema && !TableSchemas.hasSameColumns(tableSchema, snapshot().getSchemaText())) {
      InstantTime schemaCommit = schemaSource.orElseThrow().time();
      throw new ConflictException(
          instant(), schemaCommit, schemaCommit + " changed the table's schema in another way");
    }
    if (changesSchema
        && schemaSource
            .map(store.getInstantReader()::readCommit)
            .filter(source -> source.extra().containsKey(CommitMetadata.INTERNAL_SCHEMA))
            .isPresent()) {
      throw GivewayException.refused(
          "Cannot change the schema of "
              + store.getStorage().location()
              + ": it has schema-on-read, whose column ids only Hudi assigns. Use ALTER TABLE.");
    }
    InstantTime completion =
        inflight.completeInstant(
            transaction, current, operation.name(), replaced, changesSchema ? schema : tableSchema);
    receipt.ifPresent(key -> key.writeTo(transaction));
    if (changesSchema
        && schemaSource.filter(source -> source.time().isAfter(instant())).isPresent()) {
      // Readers take the schema from the commit that began last, which is not this one.
      inflight.commitEmpty(transaction, transaction.createInstantTime(), "ALTER_SCHEMA", schema);
    }

    return new Commit(instant(), completion, cancelled);
  }

  private List<InstantTime> resolveConflicts(
      Transaction transaction, WriteSet writeSet, List<TableInstant> concurrentCommits) {
    return context
        .operationLoader()
        .cancelConflictingPlans(
            transaction,
            instant(),
            operation.name(),
            writeSet,
            concurrentCommits,
            other -> ConflictException.fromOperation(instant(), writeSet, other));
  }

  /** A file based on an older listing than the snapshot would undo a commit, or never be seen. */
  private void requireBasedOnSnapshot(WrittenFile written) {
    FileGroupId group = written.file().group();
    boolean rewrites = written.previous().isPresent();
    if (operation.replacesFileGroups() && snapshot().findBaseFile(group).isPresent()) {
      throw GivewayException.refused(
          "An overwrite replaces the file group "
              + group
              + ", so it cannot add a file to it. Use newFile.");
    } else if (snapshot().isReplaced(group)
        || (rewrites
            && !snapshot().findBaseFile(group).map(BaseFile::time).equals(written.previous()))) {
      throw new ConflictException(
          instant(),
          written.previous().orElse(instant()),
          "its file for " + group + " is not based on the version in its snapshot");
    }
  }

  private List<TableInstant> listConcurrentCommits(Timeline now) {
    return ConcurrentCommits.listBetween(store, snapshot().timeline(), now);
  }

  private TableInstant requireCurrent(Transaction transaction) {
    if (receipt.filter(key -> key.isRecorded(store.getStorage())).isPresent()) {
      throw new AlreadyCommittedException(receipt.get());
    }
    return inflight.findCurrentInstant(transaction).orElseThrow(this::createRolledBackConflict);
  }

  private <T> T runTransaction(String subject, Function<Transaction, T> decision) {
    try {
      return store.getTransactionManager().runTransaction(subject, decision);
    } catch (StaleSnapshotException e) {
      throw recordConflict(createStaleConflict(e));
    } catch (ConflictException e) {
      throw recordConflict(e);
    }
  }

  /** Keeps a conflict for the rollback to record. */
  private ConflictException recordConflict(ConflictException conflict) {
    rollbackCause =
        new RollbackExecutor.Cause(
            String.valueOf(conflict.getMessage()), Optional.of(conflict.rival()));
    return conflict;
  }

  private ConflictException createStaleConflict(StaleSnapshotException cause) {
    return new ConflictException(
        instant(), instant(), "its snapshot is too old: " + cause.reason());
  }

  private ConflictException createRolledBackConflict() {
    return new ConflictException(
        instant(),
        instant(),
        "it has been rolled back, as happens when its heartbeat stops for longer than heartbeat.timeout");
  }

  private WriteSet withScope(WriteSet writeSet) {
    return operation == Operation.INSERT_OVERWRITE_TABLE ? WriteSet.TABLE : writeSet;
  }

  private static byte[] encodeDeclaration(
      TableStore store, Operation operation, WriteSet declared) {
    return ConcurrentOperationLoader.createDeclaration(
            operation.name(), declared, store.getEnvironment().owner())
        .encode(Action.COMMIT);
  }

  private boolean isOpen() {
    return !rolledBack && !inflight.mayHaveCommitted();
  }

  private void requireOpen() {
    if (!isOpen()) {
      throw new IllegalStateException("The write " + instant() + " has ended");
    }
  }

  /**
   * Rolls back a write for which nothing is still being written, and whose every file was named by
   * this object. Unlike {@link #close} it leaves no aborted instant and no archival barrier, unless
   * a named file is missing: a write that storage reported as failed can still take effect.
   */
  public void abandon() {
    boolean allFilesExist = false;
    try {
      allFilesExist =
          isOpen()
              && inflight.getKnownPaths().stream()
                  .allMatch(file -> store.getStorage().stat(file).isPresent());
    } finally {
      rollBack(allFilesExist ? RollbackExecutor.Role.STOPPED_OWNER : RollbackExecutor.Role.OWNER);
    }
  }

  /** Rolls the write back, unless it has committed or may have. */
  @Override
  public void close() {
    rollBack(RollbackExecutor.Role.OWNER);
  }

  private void rollBack(RollbackExecutor.Role role) {
    if (isOpen()) {
      rolledBack = true;
      inflight.rollBack(role, declared.getTouchedPartitions(), rollbackCause);
    }
  }
}
