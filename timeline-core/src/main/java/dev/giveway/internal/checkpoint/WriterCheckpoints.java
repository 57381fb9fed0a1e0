package dev.giveway.internal.checkpoint;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The latest checkpoint of each of Hudi's writers at one timeline, and the rules for copying them
 * into Giveway's commits.
 *
 * <p>A commit shows a checkpoint to Hudi only if its source was requested earlier, so that a
 * restore which removes the source also removes the copy. Where Giveway's commits cannot show one
 * and push it towards the end of Hudi's search, an empty commit repeats it. Not thread-safe.
 */
public final class WriterCheckpoints {
  /** Half of the ten commits in which Hudi looks for a rolling key. */
  private static final int MAX_DISPLACING_COMMITS = 5;

  /** An operation that Hudi's schema lookups skip, and that changes no rows. */
  private static final String REPEAT_OPERATION = "INDEX";

  private final TableStore store;
  private final Timeline timeline;
  private final List<Checkpoint> checkpoints;
  private final List<TableInstant> pendingWrites;
  private final Optional<InstantTime> firstExternalWrite;

  /**
   * Where a writer's search finds its checkpoint.
   *
   * @param holder the last commit that shows it
   * @param laterCommitCount how many of Giveway's commits come after {@code holder}
   * @param shadowed whether one of those ends the search with another result
   */
  private record Position(Optional<InstantTime> holder, int laterCommitCount, boolean shadowed) {}

  /** Reads the commits that have completed since Giveway's last. */
  public WriterCheckpoints(TableStore store, Timeline timeline) {
    this.store = store;
    this.timeline = timeline;
    this.checkpoints = CheckpointLoader.load(store, timeline);
    this.pendingWrites =
        timeline.pending().stream()
            .filter(instant -> instant.action().writesData() && !instant.isCancelled())
            .filter(instant -> !instant.action().equals(Action.CLUSTERING))
            .filter(instant -> !instant.action().equals(Action.COMPACTION))
            .toList();
    this.firstExternalWrite =
        checkpoints.stream().anyMatch(checkpoint -> checkpoint.type().yieldsToPendingWrites())
            ? pendingWrites.stream().filter(this::isExternal).map(TableInstant::time).findFirst()
            : Optional.empty();
  }

  /** Reads and caches, without the lock, most of the commits that the constructor will need. */
  public static void preload(TableStore store, Timeline timeline) {
    CheckpointLoader.load(store, timeline);
  }

  /**
   * Makes an empty commit if Giveway's commits have displaced a checkpoint, as they do when a write
   * completes that was pending during them.
   */
  public static void repeatDisplaced(TableStore store) {
    // Giveway makes no commits on a merge-on-read table.
    if (!store.getConfig().isMergeOnRead()
        && new WriterCheckpoints(store, store.loadTimeline()).isRepeatDue()) {
      store
          .getTransactionManager()
          .runTransaction(
              "a repeat of writers' checkpoints",
              transaction -> {
                WriterCheckpoints current = new WriterCheckpoints(store, transaction.getTimeline());
                if (current.isRepeatDue()) {
                  current.repeatCheckpoints(transaction, transaction.createInstantTime());
                }
                return true;
              });
    }
  }

  /** Makes an empty commit, if that lets archival pass {@link #findArchivalBarrier}. */
  public static void advanceArchivalBarrier(TableStore store) {
    store
        .getTransactionManager()
        .runTransaction(
            "a repeat of writers' checkpoints",
            transaction -> {
              WriterCheckpoints current = new WriterCheckpoints(store, transaction.getTimeline());
              Optional<InstantTime> barrier = current.findArchivalBarrier();
              // Some writers always have a pending instant, so the copy goes just before it.
              Optional<InstantTime> time =
                  current.firstExternalWrite.isEmpty()
                      ? Optional.of(transaction.createInstantTime())
                      : current
                          .firstExternalWrite
                          .map(InstantTime::previous)
                          .filter(current::isUnused);
              if (barrier.isPresent() && time.filter(barrier.get()::isBefore).isPresent()) {
                current.repeatCheckpoints(transaction, time.get());
              }
              return true;
            });
  }

  /** The {@code extraMetadata} to add to a commit that was requested at {@code time}. */
  public Map<String, String> toExtraMetadata(InstantTime time) {
    Map<String, String> extra =
        CheckpointKeys.encode(
            checkpoints.stream().filter(checkpoint -> canShow(checkpoint, time)).toList());
    List<InstantTime> others =
        pendingWrites.stream()
            .map(TableInstant::time)
            .filter(other -> !other.equals(time))
            .toList();
    extra.put(CheckpointState.KEY, new CheckpointState(checkpoints, others).encode());
    return extra;
  }

  /**
   * Follows {@code completed}, which {@code transaction} has just completed with {@link
   * #toExtraMetadata}, with an empty commit if it displaces a checkpoint too far.
   */
  public void repeatDisplacedBy(Transaction transaction, TableInstant completed) {
    if (checkpoints.stream()
        .filter(checkpoint ->
            !canShow(checkpoint, completed.time()) || !isReadFrom(checkpoint, completed))
        .anyMatch(checkpoint -> isRepeatDue(checkpoint, 1))) {
      repeatCheckpoints(transaction, transaction.createInstantTime());
    }
  }

  /** Makes a commit without files at {@code time}, with the checkpoints and {@code moreExtra}. */
  public void commitEmpty(
      Transaction transaction, InstantTime time, String operation, Map<String, String> moreExtra) {
    Map<String, String> extra = toExtraMetadata(time);
    extra.putAll(moreExtra);
    byte[] content =
        new CommitMetadata(operation, List.of(), Map.of(), extra).encode(Action.COMMIT);
    transaction.completeInstant(
        transaction.startInstant(
            transaction.requestInstant(time, Action.COMMIT, new byte[0]), content),
        content);
  }

  /** The oldest commit that is the last to show some checkpoint, and so must stay active. */
  public Optional<InstantTime> findArchivalBarrier() {
    return checkpoints.stream()
        .flatMap(checkpoint -> findPosition(checkpoint).holder().stream())
        .min(Comparator.naturalOrder());
  }

  /** The last batch that a Structured Streaming query has committed. */
  public Optional<String> findBatchId(String identifier) {
    return checkpoints.stream()
        .filter(checkpoint ->
            checkpoint.type() == CheckpointType.STRUCTURED_STREAMING
                && checkpoint.name().equals(identifier))
        .map(checkpoint -> checkpoint.values().get(identifier))
        .findFirst();
  }

  private boolean canShow(Checkpoint checkpoint, InstantTime time) {
    return checkpoint.source().isBefore(time)
        && !(checkpoint.type().yieldsToPendingWrites()
            && firstExternalWrite.filter(time::isAfter).isPresent());
  }

  private boolean isRepeatDue() {
    return checkpoints.stream().anyMatch(checkpoint -> isRepeatDue(checkpoint, 0));
  }

  private boolean isRepeatDue(Checkpoint checkpoint, int newCommitCount) {
    if (checkpoint.type().yieldsToPendingWrites() && firstExternalWrite.isPresent()) {
      return false;
    }
    Position position = findPosition(checkpoint);
    int limit = position.holder().isEmpty() ? 1 : MAX_DISPLACING_COMMITS;
    return position.shadowed() || position.laterCommitCount() + newCommitCount >= limit;
  }

  /** Searches the commits in the order that the writer of {@code checkpoint} does. */
  private Position findPosition(Checkpoint checkpoint) {
    List<TableInstant> commits =
        checkpoint.type().isOrderedByCompletion()
            ? timeline.commits().stream().sorted(CheckpointLoader.COMPLETION_ORDER).toList()
            : timeline.commits();
    int laterCommitCount = 0;
    boolean shadowed = false;
    for (int index = commits.size() - 1; index >= 0; index--) {
      TableInstant commit = commits.get(index);
      Map<String, String> extra = CheckpointLoader.readExtraMetadata(store, commit);
      boolean read = isReadFrom(checkpoint, commit);
      Optional<Checkpoint> shown =
          CheckpointKeys.decode(extra, commit.time()).stream()
              .filter(other -> read && other.getId().equals(checkpoint.getId()))
              .findFirst();
      if (shown.filter(other -> other.values().equals(checkpoint.values())).isPresent()) {
        return new Position(Optional.of(commit.time()), laterCommitCount, shadowed);
      }
      if (extra.containsKey(CheckpointState.KEY)) {
        laterCommitCount++;
        shadowed |=
            shown.isPresent() || (read && checkpoint.type() == CheckpointType.KAFKA_CONNECT);
      }
    }
    return new Position(Optional.empty(), laterCommitCount, shadowed);
  }

  private boolean isReadFrom(Checkpoint checkpoint, TableInstant commit) {
    return checkpoint.type().isReadFrom(commit.action());
  }

  /** Whether one of Hudi's writers, and not Giveway, owns the pending {@code write}. */
  private boolean isExternal(TableInstant write) {
    try {
      return !store.isPlan(write)
          && store
              .getInstantReader()
              .readDeclaration(write)
              .filter(declared -> declared.extra().containsKey(CommitMetadata.OWNER))
              .isEmpty();
    } catch (DamagedMetadataException e) {
      return true;
    }
  }

  /** Whether no instant has had {@code time}. A rolled-back one leaves only its rollback. */
  private boolean isUnused(InstantTime time) {
    return timeline.find(time).isEmpty()
        && !store.getInstantReader().findRollbackTargets(timeline).contains(time);
  }

  private void repeatCheckpoints(Transaction transaction, InstantTime time) {
    commitEmpty(
        transaction,
        time,
        REPEAT_OPERATION,
        Map.of(CommitMetadata.OWNER, store.getEnvironment().owner()));
  }
}
