package dev.giveway.clustering;

import dev.giveway.files.FileGroupId;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.timeline.InstantTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * The layout of each partition's latest user-configured clustering plan, and the files they wrote.
 */
final class UserLayouts {
  private static final Comparator<Layout> BY_TIME = Comparator.comparing(Layout::planTime);

  private final Map<String, Layout> layoutsByPartition = new HashMap<>();
  private final Set<FileGroupId> preservedGroups = new HashSet<>();
  private Optional<Layout> tableLayout = Optional.empty();

  record Layout(InstantTime planTime, RowOrder order, long targetFileBytes) {}

  UserLayouts copy() {
    UserLayouts copy = new UserLayouts();
    copy.layoutsByPartition.putAll(layoutsByPartition);
    copy.preservedGroups.addAll(preservedGroups);
    copy.tableLayout = tableLayout;
    return copy;
  }

  /** Plans can be added in any order and more than once. */
  void addPlan(ClusteringPlan plan, CommitMetadata commit, TableConfig config) {
    if (plan.hasInheritedLayout()) {
      return;
    }
    Layout layout = new Layout(plan.time(), plan.resolveOrder(config), plan.targetFileBytes());
    BinaryOperator<Layout> latest = BinaryOperator.maxBy(BY_TIME);
    tableLayout = Optional.of(latest.apply(tableLayout.orElse(layout), layout));
    for (FileGroupId input : plan.fileGroups()) {
      layoutsByPartition.merge(input.partition(), layout, latest);
      preservedGroups.remove(input);
    }
    if (!plan.isPlainMerge()) {
      commit.stats().forEach(output -> preservedGroups.add(output.group()));
    }
  }

  Optional<Layout> findTableLayout() {
    return tableLayout;
  }

  /** The partition's own layout or, if no plan has covered it, the table's latest. */
  Optional<Layout> findLayout(String partition) {
    return Optional.ofNullable(layoutsByPartition.get(partition)).or(() -> tableLayout);
  }

  /**
   * Whether the group is the output of a chosen layout. Rewriting it could lose what a plan does
   * not record, such as Hudi's space-filling curve or the value ranges across files.
   */
  boolean isPreserved(FileGroupId group) {
    return preservedGroups.contains(group);
  }
}
