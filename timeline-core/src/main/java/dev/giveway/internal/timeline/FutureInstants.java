package dev.giveway.internal.timeline;

import dev.giveway.GivewayException;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The instants that a skewed clock has dated more than {@link InstantTime#MAX_LEAD} ahead. */
public final class FutureInstants {
  private final TableStore store;
  private final Timeline timeline;
  private final InstantTime limit;

  public FutureInstants(TableStore store, Timeline timeline) {
    this.store = store;
    this.timeline = timeline;
    Instant now = store.getEnvironment().now();
    // A fixed offset, so that the limit does not step back when daylight saving time ends.
    this.limit =
        InstantTime.at(now.plus(InstantTime.MAX_LEAD), store.getZone().getRules().getOffset(now));
  }

  /** The greatest time that is not too far ahead. */
  public InstantTime getLimit() {
    return limit;
  }

  /** The greatest time on the timeline that a new instant can follow. */
  public Optional<InstantTime> findLastValidTime() {
    return timeline
        .lastTime()
        .filter(limit::isAfter)
        .or(() ->
            timeline.instants().stream()
                .flatMap(instant ->
                    Stream.concat(Stream.of(instant.time()), instant.completionTime().stream()))
                .filter(limit::isAfter)
                .max(Comparator.naturalOrder()));
  }

  /** Rejects a table with such a commit, whose file versions would hide those of any new one. */
  public void requireNoCommit() {
    Optional<TableInstant> future =
        timeline.commits().stream().filter(this::contains).reduce((older, newer) -> newer);
    if (future.isPresent()) {
      throw GivewayException.refused(
          "Cannot change %s: the %s is dated far ahead of this clock's %s (%s). Check the table's timeline.zone setting, and run `giveway doctor`."
              .formatted(
                  store.getStorage().location(),
                  future.get(),
                  InstantTime.at(store.getEnvironment().now(), store.getZone()),
                  store.getZone()));
    }
  }

  public boolean contains(TableInstant instant) {
    return !instant.time().isBefore(limit)
        || instant.completionTime().filter(time -> !time.isBefore(limit)).isPresent();
  }

  /** Why such a commit cannot be rolled back, or empty if it can. */
  public Optional<String> findRollbackBlocker(TableInstant commit) {
    List<TableInstant> commits = timeline.commits();
    InstantTime zoneLimit =
        InstantTime.at(
            store.getEnvironment().now().plus(TimeZoneAudit.MAX_ZONE_DIFFERENCE), store.getZone());
    if (!store.getConfig().keepsUtcTimes()
        && commit.completionTime().orElse(commit.time()).isBefore(zoneLimit)) {
      return Optional.of("a wrong timeline.zone would explain its time");
    } else if (!commits.get(commits.size() - 1).equals(commit)) {
      return Optional.of(
          "the " + commits.get(commits.size() - 1) + " is later, and must be rolled back first");
    } else if (store.getConfig().isMergeOnRead()) {
      return Optional.of("the table is merge-on-read");
    } else if (store.getConfig().hasMetadataTable()) {
      return Optional.of(
          "the metadata table has the same time, and must first be deleted with Hudi's delete_metadata_table");
    } else if (timeline.savepoints().contains(commit.time())) {
      return Optional.of("it has a savepoint");
    } else if (commit.file(State.INFLIGHT).isEmpty()
        || (commits.size() == 1
            && !store.getStorage().names(store.getLayout().getHistoryDirectory()).isEmpty())) {
      return Optional.of("the commits before it have been archived");
    }
    return timeline.instants().stream()
        .filter(instant -> instant.action().equals(Action.CLEAN) && contains(instant))
        .findFirst()
        .map(clean -> "the " + clean + " may have deleted the file versions before it");
  }
}
