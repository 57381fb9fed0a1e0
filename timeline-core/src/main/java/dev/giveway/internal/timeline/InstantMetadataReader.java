package dev.giveway.internal.timeline;

import dev.giveway.files.FileGroupId;
import dev.giveway.format.CancelRequest;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.BoundedCache;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.AbortRecord;
import dev.giveway.internal.metadata.CleanPlan;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.RollbackPlan;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads and decodes instants' files. Those that never change are cached. Thread-safe. */
public final class InstantMetadataReader {
  private static final long MAX_CACHED_COMMIT_BYTES = 16 << 20;

  /** Every listing reads the last 30 commits, so they stay cached whatever their size. */
  private static final int MIN_CACHED_COMMIT_COUNT = 40;

  private final Storage storage;
  private final BoundedCache<StoragePath, CommitMetadata> commits =
      new BoundedCache<>(
          MAX_CACHED_COMMIT_BYTES, MIN_CACHED_COMMIT_COUNT, CommitMetadata::estimateHeapBytes);

  /** The groups that each intact commit replaced. It outlives the commit in {@link #commits}. */
  private final Map<StoragePath, List<FileGroupId>> replacedGroups = new ConcurrentHashMap<>();

  private final Map<InstantTime, ClusteringPlanMetadata> plans = new ConcurrentHashMap<>();
  private final ArchivedFileRecords archivedFileRecords = new ArchivedFileRecords();
  private final RecordedFileCache recordedFileCache;

  InstantMetadataReader(Storage storage) {
    this.storage = storage;
    this.recordedFileCache = new RecordedFileCache(storage);
  }

  public ArchivedFileRecords getArchivedFileRecords() {
    return archivedFileRecords;
  }

  public RecordedFileCache getRecordedFileCache() {
    return recordedFileCache;
  }

  /**
   * What a completed commit did.
   *
   * @throws MissingFileException if it has been archived since it was listed
   */
  public CommitMetadata readCommit(TableInstant commit) {
    return readCommitUnlessArchived(commit)
        .orElseThrow(() -> new MissingFileException(commit.latestFile().path()));
  }

  /** As {@link #readCommit}, for callers that can do without one that has just been archived. */
  public Optional<CommitMetadata> readCommitUnlessArchived(TableInstant commit) {
    StoragePath path = commit.latestFile().path();
    Optional<CommitMetadata> cached = commits.find(path);
    if (cached.isPresent()) {
      return cached;
    }
    Optional<CommitMetadata> metadata = readFile(path, CommitMetadata::decode);
    metadata.ifPresent(found -> cacheCommit(commit, found));
    return metadata;
  }

  /**
   * The groups that a completed commit replaced. Only a replacecommit is read.
   *
   * @throws MissingFileException if it has been archived since it was listed
   */
  public List<FileGroupId> getReplacedGroups(TableInstant commit) {
    if (!commit.action().equals(Action.REPLACE_COMMIT)) {
      return List.of();
    }
    List<FileGroupId> groups = replacedGroups.get(commit.latestFile().path());
    return groups != null ? groups : readCommit(commit).getReplacedGroups();
  }

  /** Caches a commit that this process is publishing, which saves a read. */
  public void cacheCommit(TableInstant commit, CommitMetadata metadata) {
    commits.put(commit.latestFile().path(), metadata);
    replacedGroups.put(commit.latestFile().path(), metadata.getReplacedGroups());
  }

  /**
   * Rejects a timeline with a corrupt commit. What that commit replaced or superseded is unknown,
   * so no file may be deleted or rewritten.
   */
  public void requireIntactCommits(Timeline timeline) {
    timeline.commits().stream()
        .filter(commit -> !replacedGroups.containsKey(commit.latestFile().path()))
        .forEach(this::readCommitUnlessArchived);
  }

  /** The file groups that a pending writer has declared, if any. */
  public Optional<CommitMetadata> readDeclaration(TableInstant writer) {
    return writer
        .file(State.INFLIGHT)
        .flatMap(file -> readUnlessEmpty(file.path(), CommitMetadata::decode));
  }

  /**
   * The plan of a clustering instant in any state, or empty if the instant is no plan or Hudi has
   * removed it. It stays readable when it is cancelled or aborted after the listing.
   */
  public Optional<ClusteringPlanMetadata> readPlan(TableInstant instant) {
    if (!instant.action().completesAs().equals(Action.REPLACE_COMMIT)) {
      return Optional.empty();
    }
    Optional<ClusteringPlanMetadata> plan =
        Optional.ofNullable(plans.get(instant.time())).or(() -> findPlan(instant));
    plan.ifPresent(found -> plans.put(instant.time(), found));
    return plan;
  }

  /** Looks in the order that a plan moves, so that a concurrent move cannot hide it. */
  private Optional<ClusteringPlanMetadata> findPlan(TableInstant instant) {
    StoragePath directory = getDirectory(instant);
    InstantTime time = instant.time();
    Optional<Optional<ClusteringPlanMetadata>> requested =
        readFile(
                InstantFile.of(directory, time, Action.CLUSTERING, State.REQUESTED).path(),
                ClusteringPlanMetadata::decode)
            .or(() ->
                readUnlessEmpty(
                    InstantFile.of(directory, time, Action.REPLACE_COMMIT, State.REQUESTED).path(),
                    ClusteringPlanMetadata::decode));
    if (requested.isPresent()
        && requested.get().filter(ClusteringPlanMetadata::isTombstone).isEmpty()) {
      return requested.get();
    }
    for (State state : List.of(State.REQUESTED, State.INFLIGHT)) {
      Optional<Optional<ClusteringPlanMetadata>> saved =
          readFile(
              InstantFile.of(TablePaths.CANCELLED, time, Action.CLUSTERING, state).path(),
              ClusteringPlanMetadata::decode);
      if (saved.isPresent()) {
        return saved.get();
      }
    }
    return Stream.of(directory, TablePaths.ABORTED_HISTORY)
        .flatMap(abortDirectory ->
            readUnlessEmpty(
                InstantFile.of(abortDirectory, time, Action.CLUSTERING, State.ABORTED).path(),
                InstantMetadataReader::decodeAbortedPlan)
                .stream())
        .findFirst()
        .flatMap(plan -> plan);
  }

  private static StoragePath getDirectory(TableInstant instant) {
    return instant.files().stream()
        .map(file -> file.path().parent())
        .filter(parent -> !parent.equals(TablePaths.CANCELLED))
        .findFirst()
        .orElseThrow();
  }

  private static Optional<ClusteringPlanMetadata> decodeAbortedPlan(byte[] content) {
    return ClusteringPlanMetadata.decode(
        Base64.getDecoder().decode(AbortRecord.decode(content).encodedPlan()));
  }

  /** What a rollback instant undoes, or empty if it has no requested file. */
  public Optional<RollbackPlan> readRollbackPlan(TableInstant rollback) {
    return rollback
        .file(State.REQUESTED)
        .flatMap(file -> readFile(file.path(), RollbackPlan::decodePlan));
  }

  /** The times that the rollbacks on {@code timeline} undo. */
  public Set<InstantTime> findRollbackTargets(Timeline timeline) {
    return timeline.instants().stream()
        .filter(instant -> instant.action().equals(Action.ROLLBACK))
        .flatMap(rollback -> readRollbackPlan(rollback).stream())
        .map(RollbackPlan::target)
        .collect(Collectors.toSet());
  }

  /** What a clean instant deletes, or empty if it has no requested file. */
  public Optional<CleanPlan> readCleanPlan(TableInstant clean) {
    return clean
        .file(State.REQUESTED)
        .flatMap(file -> readFile(file.path(), CleanPlan::decodePlan));
  }

  /** The data files that a completed savepoint keeps; none if it has been deleted. */
  public List<StoragePath> readSavepoint(TableInstant savepoint) {
    return readFile(savepoint.latestFile().path(), CleanPlan::decodeSavepoint).orElse(List.of());
  }

  /** The record of an aborted instant, also if it has been archived since it was listed. */
  public Optional<AbortRecord> readAbortRecord(TableInstant instant) {
    return instant.file(State.ABORTED).flatMap(this::readAbortRecord);
  }

  private Optional<AbortRecord> readAbortRecord(InstantFile file) {
    return readUnlessEmpty(file.path(), AbortRecord::decode)
        .or(() ->
            readUnlessEmpty(
                TablePaths.ABORTED_HISTORY.resolve(file.path().name()), AbortRecord::decode));
  }

  /** Who cancelled an instant and why, before or after its abort. */
  public Optional<CancelRequest> readCancelRequest(TableInstant instant) {
    if (instant.state() == State.ABORTED || !instant.cancelRequested()) {
      return readAbortRecord(instant).map(AbortRecord::request);
    }
    InstantTime requester = instant.cancelRequests().get(0);
    CancelRequest nameOnly = new CancelRequest(requester, "", "");
    try {
      return readFile(
              TablePaths.getCancelRequestPath(instant.time(), requester),
              content -> CancelRequest.decode(requester, content))
          .or(() ->
              readAbortRecord(
                      InstantFile.of(
                          getDirectory(instant), instant.time(), instant.action(), State.ABORTED))
                  .map(AbortRecord::request))
          .or(() -> Optional.of(nameOnly));
    } catch (DamagedMetadataException e) {
      // The name alone cancels the instant, and the abort must not wait for a reason.
      return Optional.of(new CancelRequest(requester, "", "the request's file is damaged"));
    }
  }

  /** Evicts instants that have left the timeline, once they outnumber those on it. */
  void evictStaleEntries(Timeline timeline) {
    if (replacedGroups.size() + plans.size() > 2 * timeline.instants().size()) {
      Set<StoragePath> active =
          timeline.commits().stream()
              .map(commit -> commit.latestFile().path())
              .collect(Collectors.toSet());
      commits.retainAll(active);
      replacedGroups.keySet().retainAll(active);
      plans.keySet().removeIf(time -> timeline.find(time).isEmpty());
    }
  }

  private <T> Optional<T> readFile(StoragePath path, Function<byte[], T> decoder) {
    return storage
        .read(path)
        .map(content -> DamagedMetadataException.decode(path, content, decoder));
  }

  private <T> Optional<T> readUnlessEmpty(StoragePath path, Function<byte[], T> decoder) {
    return storage
        .read(path)
        .filter(content -> content.length > 0)
        .map(content -> DamagedMetadataException.decode(path, content, decoder));
  }
}
