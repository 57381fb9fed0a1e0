package dev.giveway.clustering;

import dev.giveway.files.BaseFile;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Files to exclude from the next planning iteration, and whether a plan was cancelled.
 *
 * @param exclusionReason why a file must not be planned, if there is a reason
 * @param isOwnOutput the files that the run wrote, which are not reported as skipped
 * @param contended whether one of the run's plans was cancelled
 */
record PlanningFilter(
    Function<BaseFile, Optional<String>> exclusionReason,
    Predicate<BaseFile> isOwnOutput,
    boolean contended) {
  static final PlanningFilter NONE =
      new PlanningFilter(file -> Optional.empty(), file -> false, false);
}
