package dev.giveway.internal.conflict;

import dev.giveway.files.FileGroupId;
import dev.giveway.timeline.InstantTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The conflict rules, as pure functions that every engine shares. */
public final class ConflictResolver {
  private ConflictResolver() {}

  /** Resolves a writer's conflicts, when it declares and again when it commits. */
  public static WriteResolution resolveWrite(
      Priority priority, WriteSet writeSet, List<? extends ConcurrentOperation> operations) {
    List<InstantTime> plansToCancel = new ArrayList<>();
    ConcurrentOperation completed = null;
    for (ConcurrentOperation operation : operations) {
      if (!operation.writeSet().overlaps(writeSet)) {
        continue;
      }
      if (operation instanceof ConcurrentOperation.Completed && completed == null) {
        completed = operation;
      } else if (operation instanceof ConcurrentOperation.Plan plan && !plan.cancelled()) {
        if (!plan.cancellable() || !priority.outranks(plan.priority())) {
          // Reported before a conflicting commit, since a retry on a new snapshot would fail too.
          return new WriteResolution.Conflict(plan);
        }
        plansToCancel.add(plan.time());
      }
    }
    return completed == null
        ? new WriteResolution.Proceed(plansToCancel)
        : new WriteResolution.Conflict(completed);
  }

  /**
   * Resolves the conflicts of a plan that is about to commit.
   *
   * @param cancelRequested whether a cancel request or a rollback targets the plan
   */
  public static PlanResolution resolvePlan(
      Priority priority,
      WriteSet writeSet,
      boolean cancelRequested,
      List<? extends ConcurrentOperation> operations) {
    if (cancelRequested) {
      return new PlanResolution.Abort();
    }
    PlanResolution resolution = new PlanResolution.Complete();
    for (ConcurrentOperation operation : operations) {
      boolean overlaps = operation.writeSet().overlaps(writeSet);
      if (operation instanceof ConcurrentOperation.Completed && overlaps) {
        return new PlanResolution.Conflict(operation);
      } else if (operation instanceof ConcurrentOperation.Writer writer
          && writer.alive()
          && writer.priority().outranks(priority)) {
        if (overlaps) {
          return new PlanResolution.Conflict(writer);
        } else if (writer.undeclared().overlaps(writeSet)) {
          resolution = new PlanResolution.Wait(writer);
        }
      }
    }
    return resolution;
  }

  /** The file groups that a new plan must exclude. */
  public static WriteSet getReservedFileGroups(List<? extends ConcurrentOperation> operations) {
    Set<FileGroupId> groups = new HashSet<>();
    Set<String> partitions = new HashSet<>();
    boolean wholeTable = false;
    for (ConcurrentOperation operation : operations) {
      boolean deleted =
          (operation instanceof ConcurrentOperation.Plan plan && plan.cancelled())
              || (operation instanceof ConcurrentOperation.Writer writer && !writer.alive());
      if (!deleted) {
        groups.addAll(operation.writeSet().groups());
        partitions.addAll(operation.writeSet().partitions());
        wholeTable |= operation.writeSet().wholeTable();
      }
    }
    return new WriteSet(groups, partitions, wholeTable);
  }
}
