package dev.giveway.clustering;

import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds completed clustering plans on the active and the archived timeline. */
final class CompletedPlans {
  private static final int WINDOW_GROWTH = 8;

  private CompletedPlans() {}

  /** Reads the active timeline first, so a plan that is archived meanwhile is still found. */
  static Optional<ClusteringPlan> findLatest(TableStore store) {
    List<TableInstant> commits = store.loadTimeline().commits();
    for (int index = commits.size() - 1; index >= 0; index--) {
      TableInstant commit = commits.get(index);
      Optional<ClusteringPlanMetadata> plan = store.getInstantReader().readPlan(commit);
      if (plan.isPresent()) {
        return Optional.of(new ClusteringPlan(commit.time(), plan.get()));
      }
    }
    return findLatestArchived(new ArchivedTimeline(store));
  }

  /** Overwrites share the action, so this loads a growing window of the latest replacecommits. */
  private static Optional<ClusteringPlan> findLatestArchived(ArchivedTimeline history) {
    List<InstantTime> times =
        history.readInstants().stream()
            .filter(instant -> instant.action().completesAs().equals(Action.REPLACE_COMMIT))
            .map(ArchivedInstant::time)
            .toList();
    Optional<ClusteringPlan> latest = Optional.empty();
    int start = times.size();
    for (long window = 1; start > 0 && latest.isEmpty(); window *= WINDOW_GROWTH) {
      start = (int) Math.max(0, times.size() - window);
      latest =
          history.readInstantsSince(times.get(start), Set.of(Action.REPLACE_COMMIT)).stream()
              .flatMap(instant -> decodePlan(instant).stream())
              .reduce((older, newer) -> newer);
    }
    return latest;
  }

  static Optional<ClusteringPlan> decodePlan(ArchivedInstant instant) {
    return instant.plan().hasRemaining()
        ? ClusteringPlanMetadata.decodeIfPlan(instant.getPlanBytes())
            .filter(plan -> !plan.groups().isEmpty())
            .map(plan -> new ClusteringPlan(instant.time(), plan))
        : Optional.empty();
  }
}
