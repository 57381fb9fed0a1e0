package dev.giveway.clustering;

import dev.giveway.files.BaseFile;
import dev.giveway.records.columns.RowOrder;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;

/** The planner's options. An empty {@code partitions} selects every partition. */
record ClusteringOptions(
    RowOrder order,
    long targetFileBytes,
    OptionalLong maxPlanBytes,
    boolean cancellable,
    Set<String> partitions,
    OptionalInt insistAfter,
    Optional<LayoutHistory> layoutHistory) {
  static final ClusteringOptions DEFAULT =
      new ClusteringOptions(
          RowOrder.none(),
          128L << 20,
          OptionalLong.empty(),
          true,
          Set.of(),
          OptionalInt.empty(),
          Optional.empty());

  private static final long MIN_DEFAULT_PLAN_BYTES = 512L << 20;

  boolean hasSortColumns() {
    return !order.columns().isEmpty();
  }

  /**
   * Under three fifths of the target, so that a full file and a rewrite's own output are never
   * small.
   */
  boolean isSmall(BaseFile file) {
    return file.bytes() < targetFileBytes / 5 * 3;
  }

  long getMaxPlanBytes() {
    return maxPlanBytes.orElse(Math.max(MIN_DEFAULT_PLAN_BYTES, 2 * targetFileBytes));
  }

  ClusteringOptions copyWith(Consumer<Builder> mutator) {
    Builder builder = new Builder();
    mutator.accept(builder);
    return new ClusteringOptions(
        builder.order,
        builder.targetFileBytes,
        builder.maxPlanBytes,
        builder.cancellable,
        builder.partitions,
        builder.insistAfter,
        builder.layoutHistory);
  }

  /** A mutable copy. */
  final class Builder {
    RowOrder order = order();
    long targetFileBytes = targetFileBytes();
    OptionalLong maxPlanBytes = maxPlanBytes();
    boolean cancellable = cancellable();
    Set<String> partitions = partitions();
    OptionalInt insistAfter = insistAfter();
    Optional<LayoutHistory> layoutHistory = layoutHistory();
  }
}
