package dev.giveway.internal.commit;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFileName;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.checkpoint.WriterCheckpoints;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.RollbackPlan;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.rollback.RollbackExecutor;
import dev.giveway.internal.table.TableContext;
import dev.giveway.internal.table.TableSchemas;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.internal.util.PostCommit;
import dev.giveway.journal.CommitUnknownException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * An inflight instant that this process owns: its heartbeat, its files and the one commit path,
 * which writers and clustering share. Several threads may create and add files.
 */
public final class InflightInstant {

  private final TableContext context;
  private final TableStore store;
  private final TableInstant instant;
  private final Timeline snapshotTimeline;
  private final Function<FileGroupId, Optional<BaseFile>> findBaseFile;
  private final Environment.Timer heartbeat;
  private final Map<FileGroupId, WrittenFile> addedFiles = new ConcurrentHashMap<>();
  private final Set<StoragePath> knownPaths = ConcurrentHashMap.newKeySet();
  private int activeCommitCount;
  private volatile boolean mayHaveCommitted;

  /**
   * Takes over the heartbeat of an instant that a transaction has just started.
   *
   * @param findBaseFile looks up a file group's base file as of {@code snapshotTimeline}
   */
  public InflightInstant(
      TableContext context,
      TableInstant instant,
      Timeline snapshotTimeline,
      Function<FileGroupId, Optional<BaseFile>> findBaseFile) {
    this.context = context;
    this.store = context.store();
    this.instant = instant;
    this.snapshotTimeline = snapshotTimeline;
    this.findBaseFile = findBaseFile;
    this.heartbeat = store.getHeartbeats().startHeartbeat(instant.time());
    store.getEmergencySpace().allocateSpace();
  }

  public InstantTime time() {
    return instant.time();
  }

  /** Whether the instant has been cancelled or rolled back. */
  public boolean hasStopped() {
    return store.hasStopped(instant);
  }

  public StoragePath newFile(String partition) {
    // A file id with leading zeros could be mistaken for a bucket's.
    String id = store.getEnvironment().randomUuid().toString();
    return createMarker(
        FileGroupId.of(partition, (id.startsWith("000") ? "f" + id.substring(1) : id) + "-0"),
        false);
  }

  public StoragePath createMarker(FileGroupId group, boolean existing) {
    StoragePath path = DataFileName.createBaseFilePath(group, time());
    knownPaths.add(path);
    store.getMarkers().createMarker(time(), path, existing);
    return path;
  }

  public void addFile(WrittenFile written) {
    BaseFile file = written.file();
    FileGroupId.requireValidPartition(file.group().partition());
    if (!file.equals(BaseFile.of(file.path(), file.bytes())) || !file.time().equals(time())) {
      throw GivewayException.refused(
          "The file "
              + file.path()
              + " is not named for the instant "
              + time()
              + " of "
              + store.getStorage().location()
              + ", so no reader would see it.");
    }
    knownPaths.add(file.path());
    WrittenFile earlier = addedFiles.putIfAbsent(file.group(), written);
    if (earlier != null && !earlier.equals(written)) {
      throw GivewayException.refused(
          "The file group "
              + file.group()
              + " was given two files in one commit: "
              + earlier.file().path()
              + " and "
              + file.path()
              + ".");
    }
  }

  /** Every file that this process has named or added. */
  public Set<StoragePath> getKnownPaths() {
    return new TreeSet<>(knownPaths);
  }

  public List<WrittenFile> getWrittenFiles() {
    return List.copyOf(new TreeMap<>(addedFiles).values());
  }

  /**
   * Validates and syncs the added files, outside the lock. A file that has a marker but was not
   * added is from a failed task, and is deleted because the commit would make it visible.
   */
  public void prepareCommit() {
    Storage storage = store.getStorage();
    Set<StoragePath> pathsToSync = getKnownPaths();
    List<BaseFile> files = getWrittenFiles().stream().map(WrittenFile::file).toList();
    files.forEach(file -> pathsToSync.remove(file.path()));
    storage.deleteAll(pathsToSync);
    for (BaseFile file : files) {
      long bytes =
          storage
              .stat(file.path())
              .orElseThrow(() -> new MissingFileException(file.path()))
              .bytes();
      if (bytes != file.bytes()) {
        throw GivewayException.refused(
            "The file "
                + file.path()
                + " has "
                + bytes
                + " bytes, but was added with "
                + file.bytes()
                + ". Close a file before adding it.");
      }
      pathsToSync.add(file.path());
    }
    storage.sync(pathsToSync);
    WriterCheckpoints.preload(store, snapshotTimeline);
  }

  /** The instant on the timeline of {@code transaction}, if it can still complete. */
  public Optional<TableInstant> findCurrentInstant(Transaction transaction) {
    Timeline timeline = transaction.getTimeline();
    return timeline.find(time()).filter(now -> RollbackExecutor.canComplete(store, timeline, now));
  }

  /**
   * Runs the transaction that can call {@link #completeInstant}.
   *
   * @throws CommitUnknownException if it failed in any way after the completion may have been
   *     decided
   */
  public <T> T transactCommit(Function<Transaction, T> decision) {
    try {
      return store
          .getTransactionManager()
          .runTransaction(
              "the commit of " + time(),
              transaction -> {
                // An earlier attempt of this transaction lost its journal slot.
                mayHaveCommitted = false;
                return decision.apply(transaction);
              });
    } catch (CommitUnknownException e) {
      throw stopWithUnknownOutcome(Objects.requireNonNullElse(e.getCause(), e));
    } catch (RuntimeException e) {
      mayHaveCommitted = false;
      throw e;
    } catch (Error e) {
      // The journal makes no guarantee for an Error, which can come at any point.
      if (mayHaveCommitted) {
        throw stopWithUnknownOutcome(e);
      }
      throw e;
    }
  }

  private CommitUnknownException stopWithUnknownOutcome(Throwable cause) {
    mayHaveCommitted = true;
    heartbeat.close();
    return new CommitUnknownException(store.getStorage().location(), time(), cause);
  }

  /** Whether the instant has committed or may have, so that its files must not be deleted. */
  public boolean mayHaveCommitted() {
    return mayHaveCommitted;
  }

  /** Publishes the added files, and returns the completion time. */
  public InstantTime completeInstant(
      Transaction transaction,
      TableInstant current,
      String operation,
      Map<String, List<String>> replaced,
      Optional<String> schema) {
    List<WrittenFile> files = getWrittenFiles();
    context.partitionMetadata().publishMissing(transaction, time(), files);
    commitAnchorIfNeeded(transaction, schema);
    activeCommitCount = transaction.getTimeline().commits().size() + 1;
    WriterCheckpoints checkpoints = new WriterCheckpoints(store, transaction.getTimeline());
    Map<String, String> extra = checkpoints.toExtraMetadata(time());
    extra.putAll(describeCommit(transaction.getTimeline(), schema));
    CommitMetadata commit =
        new CommitMetadata(operation, files.stream().map(WriteStat::of).toList(), replaced, extra);
    byte[] content = commit.encode(current.action());
    store
        .getMetadataTable()
        .commit(current, content, commit, group -> findBaseFile.apply(group).map(BaseFile::path));
    TableInstant completed = transaction.completeInstant(current, content);
    store.getInstantReader().cacheCommit(completed, commit);
    checkpoints.repeatDisplacedBy(transaction, completed);
    mayHaveCommitted = true;
    return completed.completionTime().orElseThrow();
  }

  /**
   * Hudi treats every file older than the first commit as committed. So if a table's first commit
   * is not its oldest instant, this publishes an empty commit before the oldest instant.
   */
  private void commitAnchorIfNeeded(Transaction transaction, Optional<String> schema) {
    if (!transaction.getTimeline().commits().isEmpty()) {
      return;
    }
    // An erased write has left only its rollback, and its time must not be used again.
    InstantTime oldest =
        transaction.getTimeline().instants().stream()
            .map(other ->
                other.action().equals(Action.ROLLBACK)
                    ? store
                        .getInstantReader()
                        .readRollbackPlan(other)
                        .map(RollbackPlan::target)
                        .orElse(other.time())
                    : other.time())
            .min(Comparator.naturalOrder())
            .orElseThrow();
    if (oldest.isBefore(time())) {
      commitEmpty(transaction, oldest.previous(), "INSERT", schema);
    }
  }

  public void commitEmpty(
      Transaction transaction, InstantTime time, String operation, Optional<String> schema) {
    new WriterCheckpoints(store, transaction.getTimeline())
        .commitEmpty(
            transaction, time, operation, describeCommit(transaction.getTimeline(), schema));
  }

  private Map<String, String> describeCommit(Timeline timeline, Optional<String> schema) {
    Map<String, String> extra =
        new TreeMap<>(Map.of(CommitMetadata.OWNER, store.getEnvironment().owner()));
    schema.ifPresent(text -> extra.put(CommitMetadata.SCHEMA, text));
    // Hudi takes the column ids from the last write, as it does the schema.
    TableSchemas.findSourceCommit(store, timeline)
        .map(store.getInstantReader()::readCommit)
        .filter(source -> source.getSchema().equals(schema))
        .map(source -> source.extra().get(CommitMetadata.INTERNAL_SCHEMA))
        .ifPresent(ids -> extra.put(CommitMetadata.INTERNAL_SCHEMA, ids));
    return extra;
  }

  /** Rolls the instant back, and deletes its files in {@code partitions} and those it named. */
  public void rollBack(
      RollbackExecutor.Role role, Set<String> partitions, RollbackExecutor.Cause cause) {
    context
        .rollbackExecutor()
        .rollBackOwn(time(), this::getKnownPaths, heartbeat, role, partitions, cause);
  }

  /**
   * Stops the heartbeat and deletes the markers after a commit. A failure is only logged: the
   * commit is durable, and maintenance deletes what remains.
   */
  public void finishCommit() {
    PostCommit.runLoggingFailure(
        "The cleanup after " + time(),
        () -> {
          heartbeat.close();
          context.maintenanceScheduler().onCommit(activeCommitCount, store.getSettings());
          store.getHeartbeats().deleteHeartbeat(time());
          store.getMarkers().deleteMarkers(time());
          store.getInstantReader().getRecordedFileCache().saveIfDue();
        });
  }
}
