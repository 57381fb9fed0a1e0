package dev.giveway.timeline;

import dev.giveway.internal.Internal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The active instants at one listing, oldest first. It never changes. */
public final class Timeline {
  private final List<TableInstant> instants;
  private final Map<InstantTime, TableInstant> byTime = new HashMap<>();
  private final Set<InstantTime> savepoints = new HashSet<>();
  private final List<TableInstant> commits;
  private final List<TableInstant> pending;
  private final Optional<InstantTime> start;

  private Timeline(List<TableInstant> instants) {
    this.instants = instants;
    List<TableInstant> committed = new ArrayList<>(instants.size());
    List<TableInstant> unfinished = new ArrayList<>();
    for (TableInstant instant : instants) {
      if (instant.isCommit()) {
        committed.add(instant);
      } else if (instant.isPending()) {
        unfinished.add(instant);
      }
      if (instant.action().equals(Action.SAVEPOINT)) {
        savepoints.add(instant.time());
      } else {
        byTime.merge(instant.time(), instant, (a, b) -> a.action().writesData() ? a : b);
      }
    }
    commits = List.copyOf(committed);
    pending = List.copyOf(unfinished);
    start =
        commits.stream()
            .map(TableInstant::time)
            .filter(time -> !savepoints.contains(time))
            .findFirst()
            .or(() -> commits.stream().map(TableInstant::time).findFirst());
  }

  /**
   * Groups files into instants.
   *
   * @param cancelRequests for each instant's time, the instants that asked to cancel it
   */
  public static Timeline of(
      Collection<InstantFile> files, Map<InstantTime, List<InstantTime>> cancelRequests) {
    List<InstantFile> sorted = new ArrayList<>(files);
    sorted.sort(Timeline::compare);
    List<TableInstant> instants = new ArrayList<>();
    for (int from = 0, to = 1; from < sorted.size(); to++) {
      InstantFile first = sorted.get(from);
      if (to == sorted.size() || compare(first, sorted.get(to)) != 0) {
        List<InstantTime> requests =
            first.action().writesData()
                ? cancelRequests.getOrDefault(first.time(), List.of())
                : List.of();
        instants.add(new TableInstant(sorted.subList(from, to), requests));
        from = to;
      }
    }
    return new Timeline(List.copyOf(instants));
  }

  /** Zero for two files of one instant. */
  private static int compare(InstantFile a, InstantFile b) {
    int order = a.time().compareTo(b.time());
    return order != 0
        ? order
        : a.action().completesAs().name().compareTo(b.action().completesAs().name());
  }

  public List<TableInstant> instants() {
    return instants;
  }

  /** The requested and inflight instants. */
  public List<TableInstant> pending() {
    return pending;
  }

  /** The restore that Hudi has begun and not completed. */
  @Internal
  public Optional<TableInstant> findPendingRestore() {
    return pending.stream().filter(instant -> instant.action().equals(Action.RESTORE)).findFirst();
  }

  /** The completed instants that made data files visible. */
  public List<TableInstant> commits() {
    return commits;
  }

  /** The instant with this time. A savepoint shares its commit's time and is never the answer. */
  public Optional<TableInstant> find(InstantTime time) {
    return Optional.ofNullable(byTime.get(time));
  }

  /** The times of the commits that have a savepoint, finished or not. */
  public Set<InstantTime> savepoints() {
    return Collections.unmodifiableSet(savepoints);
  }

  /** The first commit's time. Hudi treats any older data file as committed and archived. */
  public Optional<InstantTime> start() {
    return start;
  }

  /** Whether a data file with this time counts as committed. */
  public boolean isCommitted(InstantTime time) {
    TableInstant instant = byTime.get(time);
    if (instant != null && instant.action().writesData()) {
      return instant.isCommit();
    }
    return start.isPresent() && time.isBefore(start.get());
  }

  /** The commits here that an earlier listing did not have. */
  public List<TableInstant> commitsSince(Timeline earlier) {
    return commits.stream().filter(commit -> !earlier.isCommitted(commit.time())).toList();
  }

  /** The greatest time in any name, completion times included. */
  public Optional<InstantTime> lastTime() {
    InstantTime last = null;
    for (TableInstant instant : instants) {
      InstantTime end = instant.completionTime().orElse(instant.time());
      InstantTime later = end.isAfter(instant.time()) ? end : instant.time();
      last = last == null || later.isAfter(last) ? later : last;
    }
    return Optional.ofNullable(last);
  }

  /** The instants that began at or before a time. */
  public Timeline until(InstantTime time) {
    return new Timeline(
        instants.stream().filter(instant -> !instant.time().isAfter(time)).toList());
  }
}
