package dev.giveway.internal.commands;

import dev.giveway.internal.util.Json;
import dev.giveway.table.Recovery;
import java.util.List;
import java.util.Map;

/** Formats recovery steps for {@code cluster} and {@code maintain}. */
final class RecoverySteps {
  private RecoverySteps() {}

  static List<Map<String, Object>> toJson(List<Recovery.Step> steps) {
    return steps.stream()
        .map(step ->
            Json.object(
                "time",
                step.instant().time(),
                "action",
                step.instant().action(),
                "step",
                step.kind(),
                "reason",
                step.kind().reason()))
        .toList();
  }

  static String describeStep(Recovery.Step step, boolean dryRun) {
    String verb =
        switch (step.kind()) {
          case FINISH_ABORT, ABORT_CRASHED_PLAN, ABORT_EXPIRED_PLAN ->
              dryRun ? "Would abort" : "Aborted";
          case ROLL_BACK_DEAD_WRITER -> dryRun ? "Would roll back" : "Rolled back";
          case RETIRE -> dryRun ? "Would retire the aborted" : "Retired the aborted";
          case FINISH_ROLLBACK, FINISH_CLEAN -> dryRun ? "Would finish with" : "Finished with";
        };
    return verb + " " + step.instant() + ": " + step.kind().reason() + ".";
  }
}
