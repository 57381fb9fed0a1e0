package dev.giveway.maintenance.internal.clean;

import dev.giveway.format.Retention;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Finds the expired prefix of the timeline, which no retained snapshot and no pending instant
 * reads.
 */
public final class RetentionBoundary {
  private RetentionBoundary() {}

  /**
   * The longest run of commits, from the first, that every snapshot still in use includes.
   *
   * @param minAge excludes commits that completed more recently than this
   */
  public static List<TableInstant> listExpiredCommits(
      TableStore store, Timeline timeline, Retention retention, Duration minAge) {
    List<TableInstant> commits = timeline.commits();
    if (retention instanceof Retention.Forever || commits.isEmpty()) {
      return List.of();
    }
    List<InstantTime> limits = new ArrayList<>();
    int count = commits.size();
    if (retention instanceof Retention.Commits last) {
      // 1commit keeps the latest snapshot alone, so it also passes the table services after it.
      if (last.count() > 1) {
        // By both orders: time travel goes by start, and running queries by completion.
        Optional<TableInstant> byStart =
            findRetainedWrite(store, commits, Comparator.comparing(TableInstant::time), last);
        if (byStart.isEmpty()) {
          return List.of();
        }
        count = commits.indexOf(byStart.get()) + 1;
        findRetainedWrite(
                store, commits, Comparator.comparing(RetentionBoundary::getCompletionTime), last)
            .map(RetentionBoundary::getCompletionTime)
            .ifPresent(limits::add);
      }
    } else if (retention instanceof Retention.Period period) {
      limits.add(getTimeBefore(store, period.length()));
    }
    if (!minAge.isZero()) {
      limits.add(getTimeBefore(store, minAge));
    }
    // A pending instant reads the snapshot of its start.
    timeline.pending().stream()
        .filter(instant -> instant.action().writesData() && !instant.isCancelled())
        .findFirst()
        .ifPresent(first -> limits.add(first.time()));
    return commits.stream()
        .limit(count)
        .takeWhile(commit -> limits.stream().noneMatch(getCompletionTime(commit)::isAfter))
        .toList();
  }

  /** The oldest write that {@code retention} keeps; empty if there are fewer writes. */
  private static Optional<TableInstant> findRetainedWrite(
      TableStore store,
      List<TableInstant> commits,
      Comparator<TableInstant> order,
      Retention.Commits retention) {
    return commits.stream()
        .sorted(order.reversed())
        .filter(commit -> isWrite(store.getInstantReader().readCommit(commit)))
        .skip(retention.count() - 1L)
        .findFirst();
  }

  /** A change of schema is an empty commit that follows its write. */
  private static boolean isWrite(CommitMetadata commit) {
    return !commit.isTableService() && !commit.operation().equals("ALTER_SCHEMA");
  }

  public static InstantTime getCompletionTime(TableInstant instant) {
    return instant.completionTime().orElse(instant.time());
  }

  static InstantTime getTimeBefore(TableStore store, Duration age) {
    return InstantTime.at(store.getEnvironment().now().minus(age), store.getZone());
  }
}
