package dev.giveway.clustering;

import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds file groups whose plans writers repeatedly cancel. Clustering replaces a group, so no plan
 * has completed for one that is still live.
 */
final class StarvationDetector {
  private static final Duration HISTORY_WINDOW = Duration.ofDays(1);

  private final Map<FileGroupId, Set<InstantTime>> cancelledPlansByGroup = new HashMap<>();
  private final int threshold;

  /** With an empty {@code threshold} it reads nothing, and no group is starved. */
  StarvationDetector(TableStore store, Timeline timeline, OptionalInt threshold) {
    this.threshold = threshold.orElse(Integer.MAX_VALUE);
    if (threshold.isPresent()) {
      InstantTime since =
          InstantTime.at(store.getEnvironment().now().minus(HISTORY_WINDOW), store.getZone());
      Stream.concat(timeline.instants().stream(), store.loadAbortedTimeline().instants().stream())
          .filter(plan -> plan.isCancelled() && plan.time().isAfter(since))
          .forEach(plan -> recordCancelledPlan(store, plan));
    }
  }

  private void recordCancelledPlan(TableStore store, TableInstant plan) {
    try {
      store.getInstantReader().readPlan(plan).stream()
          .flatMap(metadata -> metadata.getFileGroups().stream())
          .forEach(group ->
              cancelledPlansByGroup
                  .computeIfAbsent(group, key -> new HashSet<>())
                  .add(plan.time()));
    } catch (DamagedMetadataException corruptPlan) {
      // The plan was aborted for its corrupt metadata, not by a writer.
    }
  }

  /** Only plans that an update has followed count, so an operator's cancellations alone do not. */
  boolean isStarved(BaseFile file) {
    Set<InstantTime> plans = cancelledPlansByGroup.get(file.group());
    return plans != null && plans.stream().filter(file.time()::isAfter).count() >= threshold;
  }
}
