package dev.giveway.internal.inspection;

import dev.giveway.internal.conflict.WriteSet;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;

/** A concurrent instant, and the file groups that it shares with the inspected one. */
public record Overlap(InstantTime time, Action action, State state, List<FileGroup> fileGroups) {

  /** Searches the active timeline. A pending write's file groups are those that it has declared. */
  static List<Overlap> findAll(Table table, Timeline timeline, InstantDetails subject) {
    WriteSet writeSet = getWriteSet(table, timeline, subject);
    if (writeSet.isEmpty()) {
      return List.of();
    }
    InstantInspector inspector = new InstantInspector(table);
    List<Overlap> overlaps = new ArrayList<>();
    for (TableInstant instant : timeline.instants()) {
      // Table version 6 records no completion times, so the instant time is used.
      boolean endedEarlier =
          instant.isCommit()
              && instant.completionTime().orElse(instant.time()).isBefore(subject.time());
      if (instant.action().writesData()
          && !instant.time().equals(subject.time())
          && !endedEarlier
          && !endedBefore(subject, instant.time())) {
        InstantDetails other = inspector.inspect(instant);
        WriteSet otherWriteSet = getWriteSet(table, timeline, other);
        if (!endedBefore(other, subject.time()) && writeSet.overlaps(otherWriteSet)) {
          overlaps.add(
              new Overlap(
                  instant.time(),
                  instant.action(),
                  instant.state(),
                  FileGroup.of(writeSet.getSharedFileGroups(otherWriteSet))));
        }
      }
    }
    return List.copyOf(overlaps);
  }

  private static boolean endedBefore(InstantDetails instant, InstantTime time) {
    return !instant.state().isPending()
        && instant.getEndTime().orElse(instant.time()).isBefore(time);
  }

  private static WriteSet getWriteSet(Table table, Timeline timeline, InstantDetails instant) {
    return instant
        .plan()
        .map(plan -> WriteSet.ofGroups(plan.content().getFileGroups()))
        .or(() ->
            instant
                .commit()
                .map(readable -> ClusteringPlans.on(table).getWriteSet(timeline, instant.time())))
        .orElse(WriteSet.NONE);
  }
}
