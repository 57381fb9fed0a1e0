package dev.giveway.internal.rollback;

import dev.giveway.format.CancelRequest;
import dev.giveway.format.Setting;
import dev.giveway.internal.Internal;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Bounds the aborted instants on the active timeline, which Hudi's archiver ignores, and in
 * history.
 */
@Internal
public final class AbortHistory {
  private static final int MAX_BATCH_INSTANTS = 200;

  private final TableStore store;

  public AbortHistory(TableStore store) {
    this.store = store;
  }

  /**
   * The retired instants that are older than the first active commit, or that too many others
   * follow.
   */
  public List<TableInstant> findArchivable(Timeline timeline) {
    List<TableInstant> retired =
        timeline.instants().stream()
            .filter(instant -> instant.state() == State.ABORTED && !instant.awaitsRetirement())
            .toList();
    long passedCount =
        retired.stream()
            .filter(instant -> timeline.start().filter(instant.time()::isBefore).isPresent())
            .count();
    int excessCount =
        retired.size() > store.getSettings().archiveThreshold()
            ? retired.size() - store.getSettings().get(Setting.ARCHIVE_KEEP)
            : 0;
    return retired.subList(0, (int) Math.max(passedCount, excessCount));
  }

  /** Archives what {@link #findArchivable} finds, and returns it. It takes the lock only then. */
  public List<TableInstant> archiveAborts() {
    Set<InstantTime> times =
        findArchivable(store.loadTimeline()).stream()
            .map(TableInstant::time)
            .collect(Collectors.toSet());
    List<TableInstant> archived = new ArrayList<>();
    for (int from = 0; from < times.size(); from += MAX_BATCH_INSTANTS) {
      archived.addAll(
          store
              .getTransactionManager()
              .runTransaction(
                  "the archival of aborted instants",
                  transaction -> {
                    List<TableInstant> batch =
                        transaction.getTimeline().instants().stream()
                            .filter(instant ->
                                times.contains(instant.time()) && !instant.awaitsRetirement())
                            .limit(MAX_BATCH_INSTANTS)
                            .toList();
                    transaction.archiveInstants(batch);
                    return batch;
                  }));
    }
    return archived;
  }

  /** Deletes the oldest archived records beyond {@code abort.history}. */
  public void trimHistory() {
    List<TableInstant> records = store.loadAbortedTimeline().instants();
    int excessCount = Math.max(0, records.size() - store.getSettings().get(Setting.ABORT_HISTORY));
    store
        .getStorage()
        .deleteAll(
            records.stream()
                .limit(excessCount)
                .map(instant -> instant.latestFile().path())
                .toList());
  }

  /** The request of a cancelled instant. An aborted file that another tool wrote can lack one. */
  public CancelRequest readCancelRequest(TableInstant cancelled) {
    return store
        .getInstantReader()
        .readCancelRequest(cancelled)
        .orElse(new CancelRequest(cancelled.time(), "", "no request was recorded"));
  }

  /** Finds an instant on the active timeline or among the archived aborts. */
  public Optional<TableInstant> findInstant(Timeline timeline, InstantTime time) {
    return timeline.find(time).or(() -> store.loadAbortedTimeline().find(time));
  }
}
