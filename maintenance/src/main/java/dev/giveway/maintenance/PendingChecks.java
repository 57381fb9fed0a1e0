package dev.giveway.maintenance;

import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.Durations;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Recovery;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;

/** Finds instants that will stay pending until an operator or maintenance ends them. */
final class PendingChecks {
  private PendingChecks() {}

  /** Those that Giveway's recovery can end. */
  static void checkRecoverableInstants(DiagnosticContext context) {
    for (Recovery.Step step : Recovery.on(context.table).findDueSteps()) {
      TableInstant instant = step.instant();
      Duration age = context.getAge(instant.time());
      // Between two maintenance passes, a healthy table has aborts that are ready to retire.
      boolean overdue =
          step.kind() == Recovery.Kind.RETIRE
              ? isOverdue(context, instant)
              : context.isAdopted() || age.compareTo(DiagnosticContext.TIMEOUT) > 0;
      if (overdue && !context.isReported(instant.time())) {
        Finding.Kind kind = toFindingKind(step);
        String blocked =
            kind == Finding.Kind.DEAD_PLAN ? describeBlockedWriters(context, instant) : "";
        context.addFinding(
            kind,
            instant.time(),
            "The "
                + instant
                + ", "
                + Durations.formatDuration(age)
                + " old, is "
                + (instant.isPending() ? "still pending: " : "aborted and not retired: ")
                + step.kind().reason()
                + ".",
            blocked + context.describeArchivalDelay(instant.time()),
            context.createMaintainRemedy());
      }
    }
  }

  private static boolean isOverdue(DiagnosticContext context, TableInstant instant) {
    return context.timeline.commits().stream()
            .filter(commit -> commit.time().isAfter(instant.time()))
            .count()
        > 2L * context.store.getSettings().archiveThreshold();
  }

  private static Finding.Kind toFindingKind(Recovery.Step step) {
    return switch (step.kind()) {
      case FINISH_ABORT -> Finding.Kind.OPEN_CANCEL_REQUEST;
      case ABORT_CRASHED_PLAN, ABORT_EXPIRED_PLAN -> Finding.Kind.DEAD_PLAN;
      case ROLL_BACK_DEAD_WRITER -> Finding.Kind.DEAD_WRITER;
      case FINISH_ROLLBACK, FINISH_CLEAN -> Finding.Kind.INTERRUPTED;
      case RETIRE -> Finding.Kind.ARCHIVAL_BLOCKED;
    };
  }

  private static String describeBlockedWriters(DiagnosticContext context, TableInstant instant) {
    return context
        .store
        .getInstantReader()
        .readPlan(instant)
        .filter(plan ->
            !context.isAdopted()
                || !ClusteringPlans.on(context.table).isCancellable(instant.time(), plan))
        .map(plan -> "Writes to its " + plan.getFileGroups().size() + " file groups fail. ")
        .orElse("");
  }

  /** Old instants with no heartbeat that recovery does not end. */
  static void checkOtherInstants(DiagnosticContext context) {
    for (TableInstant instant : context.timeline.pending()) {
      InstantTime time = instant.time();
      Duration age = context.getAge(time);
      if (context.isReported(time)
          || age.compareTo(DiagnosticContext.TIMEOUT) <= 0
          || context.store.getHeartbeats().isAlive(time)) {
        continue;
      }
      String problem =
          "The "
              + instant
              + " has been pending for "
              + Durations.formatDuration(age)
              + " with no heartbeat.";
      String effect = context.describeArchivalDelay(time);
      if (context.store.isPlan(instant)) {
        String blocked = describeBlockedWriters(context, instant);
        if (!blocked.isEmpty()) {

          context.addFinding(
              Finding.Kind.DEAD_PLAN,
              time,
              problem,
              blocked + effect,
              resizesBuckets(context.store, instant)
                  ? createHudiProcedureRemedy(
                      context, "run_clustering", "op => 'execute', instants => '" + time + "'")
                  : context.createRemedy(new Remedy.Abort(time), false));
        }
      } else if (instant.action().equals(Action.COMPACTION)) {
        context.addFinding(
            Finding.Kind.INTERRUPTED,
            time,
            problem,
            effect,
            createHudiProcedureRemedy(
                context, "run_compaction", "op => 'run', timestamp => " + time));
      } else if (instant.action().equals(Action.CLEAN)
          && !context.store.getConfig().isMergeOnRead()) {
        context.addFinding(
            Finding.Kind.INTERRUPTED, time, problem, effect, context.createMaintainRemedy());
      } else if (instant.action().writesData()) {
        context.addFinding(
            Finding.Kind.DEAD_WRITER,
            time,
            problem + " Check that its job has stopped.",
            effect,
            context.store.getConfig().isMergeOnRead()
                ? new Remedy.Manual(
                    "Run one write with Hudi, whose cleaner rolls it back. Giveway does not delete log files.")
                : context.createRemedy(new Remedy.Abort(time), false));
      } else {
        context.addFinding(
            Finding.Kind.INTERRUPTED,
            time,
            problem,
            effect,
            new Remedy.Manual(
                "Run the "
                    + instant.action()
                    + " again with Hudi, which finishes this one first."));
      }
    }
  }

  private static boolean resizesBuckets(TableStore store, TableInstant plan) {
    return store
        .getInstantReader()
        .readPlan(plan)
        .filter(ClusteringPlanMetadata::resizesBuckets)
        .isPresent();
  }

  private static Remedy createHudiProcedureRemedy(
      DiagnosticContext context, String procedure, String arguments) {
    String path = context.store.getStorage().location().replace("\\", "\\\\").replace("'", "\\'");
    return new Remedy.Manual(
        "In Spark SQL: CALL " + procedure + "(path => '" + path + "', " + arguments + ")");
  }
}
