package dev.giveway.internal.checkpoint;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/**
 * Finds every writer's latest checkpoint: the state in Giveway's last commit, updated by the
 * commits that completed after it.
 */
final class CheckpointLoader {
  static final Comparator<TableInstant> COMPLETION_ORDER =
      Comparator.comparing(commit -> commit.completionTime().orElse(commit.time()));

  /** As many commits as Hudi keeps active by default. */
  private static final int MAX_AGE = 30;

  private final TableStore store;
  private final Timeline timeline;
  private final Map<String, Checkpoint> latest = new TreeMap<>();

  private CheckpointLoader(TableStore store, Timeline timeline) {
    this.store = store;
    this.timeline = timeline;
  }

  static List<Checkpoint> load(TableStore store, Timeline timeline) {
    return new CheckpointLoader(store, timeline).replayCommits();
  }

  /** Empty for a commit that is corrupt, or has been archived since it was listed. */
  static Map<String, String> readExtraMetadata(TableStore store, TableInstant commit) {
    try {
      return store
          .getInstantReader()
          .readCommitUnlessArchived(commit)
          .map(CommitMetadata::extra)
          .orElse(Map.of());
    } catch (DamagedMetadataException e) {
      return Map.of();
    }
  }

  private List<Checkpoint> replayCommits() {
    List<TableInstant> commits = timeline.commits().stream().sorted(COMPLETION_ORDER).toList();
    int index = commits.size();
    while (index > 0 && !restoreState(commits.get(index - 1))) {
      index--;
    }
    for (TableInstant commit : commits.subList(index, commits.size())) {
      applyCommit(commit.time(), readExtraMetadata(store, commit));
    }
    return latest.values().stream().filter(checkpoint -> !isExpired(checkpoint)).toList();
  }

  /** Returns false if {@code commit} has no state, or one that includes a rolled-back commit. */
  private boolean restoreState(TableInstant commit) {
    CheckpointState state =
        CheckpointState.find(commit, readExtraMetadata(store, commit)).orElse(null);
    if (state == null
        || !state.checkpoints().stream().map(Checkpoint::source).allMatch(timeline::isCommitted)) {
      return false;
    }
    state.checkpoints().forEach(checkpoint -> latest.put(checkpoint.getId(), checkpoint));
    for (InstantTime time : state.pendingWrites()) {
      Optional<TableInstant> active = timeline.find(time);
      if (active.isEmpty() && timeline.isCommitted(time)) {
        applyCommit(time, readArchivedExtraMetadata(time));
      } else {
        // A writer whose clock is behind completes with an earlier time.
        active
            .filter(write -> write.isCommit() && COMPLETION_ORDER.compare(write, commit) <= 0)
            .ifPresent(write -> applyCommit(time, readExtraMetadata(store, write)));
      }
    }
    return true;
  }

  private Map<String, String> readArchivedExtraMetadata(InstantTime time) {
    try {
      return new ArchivedTimeline(store)
          .findInstant(time)
          .flatMap(ArchivedInstant::decodeCommit)
          .map(CommitMetadata::extra)
          .orElse(Map.of());
    } catch (DamagedMetadataException | DamagedFileException | MissingFileException e) {
      LoggerFactory.getLogger(CheckpointLoader.class)
          .warn("Cannot read the checkpoints of archived commit {}: {}", time, e.getMessage());
      return Map.of();
    }
  }

  private void applyCommit(InstantTime time, Map<String, String> extra) {
    if (extra.containsKey(CheckpointState.KEY)) {
      // Giveway's commits hold only copies.
      return;
    }
    latest.replaceAll((id, checkpoint) -> checkpoint.incrementAge());
    for (Checkpoint checkpoint : CheckpointKeys.decode(extra, time)) {
      latest.merge(
          checkpoint.getId(),
          checkpoint,
          (previous, next) ->
              next.type().isOrderedByCompletion() || time.isAfter(previous.source())
                  ? next
                  : previous);
    }
  }

  private boolean isExpired(Checkpoint checkpoint) {
    return checkpoint.type().canExpire()
        && checkpoint.age() > MAX_AGE
        && timeline.find(checkpoint.source()).isEmpty();
  }
}
