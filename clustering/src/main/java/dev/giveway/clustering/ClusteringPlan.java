package dev.giveway.clustering;

import dev.giveway.files.FileGroupId;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.HudiKeys;
import dev.giveway.internal.Internal;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A plan on the timeline. It stays readable after it has been cancelled or aborted. */
public record ClusteringPlan(InstantTime time, @Internal ClusteringPlanMetadata metadata) {
  private static final String SORT_COLUMNS = "hoodie.clustering.plan.strategy.sort.columns";

  private static final String TARGET_BYTES =
      "hoodie.clustering.plan.strategy.target.file.max.bytes";

  private static final String INHERITED_LAYOUT = "giveway.layout.inherited";

  /** Hudi's default, for a plan without a target file size. */
  private static final long HUDI_TARGET_BYTES = 1L << 30;

  /** Plans come from {@link Clustering}. */
  @Internal
  public ClusteringPlan {}

  static Map<String, String> createParameters(ClusteringOptions options) {
    RowOrder order = options.order();
    Map<String, String> parameters =
        new TreeMap<>(Map.of(TARGET_BYTES, Long.toString(options.targetFileBytes())));
    options.layoutHistory().ifPresent(history -> parameters.put(INHERITED_LAYOUT, "true"));
    if (!order.columns().isEmpty()) {
      parameters.put(SORT_COLUMNS, String.join(",", order.columns()));
      parameters.put(HudiKeys.LAYOUT_STRATEGY, order.kind().name());
    }
    return parameters;
  }

  public List<FileGroupId> fileGroups() {
    return metadata.getFileGroups();
  }

  public RowOrder order() {
    return parseOrder("");
  }

  /** The order, with the table's layout property if the plan names no layout. */
  RowOrder resolveOrder(TableConfig config) {
    return parseOrder(config.property(HudiKeys.LAYOUT_STRATEGY).orElse(""));
  }

  private RowOrder parseOrder(String defaultLayout) {
    List<String> columns =
        Stream.of(metadata.parameters().getOrDefault(SORT_COLUMNS, "").split(",", -1))
            .map(String::strip)
            .filter(column -> !column.isEmpty())
            .toList();
    if (columns.isEmpty()) {
      return RowOrder.none();
    }
    return switch (metadata
        .parameters()
        .getOrDefault(HudiKeys.LAYOUT_STRATEGY, defaultLayout)
        .toUpperCase(Locale.ROOT)) {
      case "ZORDER", "Z-ORDER" -> RowOrder.zOrder(columns);
      case "HILBERT" -> RowOrder.hilbert(columns);
      default -> RowOrder.linear(columns);
    };
  }

  public long targetFileBytes() {
    String bytes = metadata.parameters().getOrDefault(TARGET_BYTES, "");
    return bytes.matches("[1-9]\\d{0,17}") ? Long.parseLong(bytes) : HUDI_TARGET_BYTES;
  }

  /** Whether the plan took its order and size from an earlier one, so that no user chose them. */
  boolean hasInheritedLayout() {
    return metadata.parameters().containsKey(INHERITED_LAYOUT);
  }

  /** Whether the plan only merges small files, as Giveway does by default. */
  boolean isPlainMerge() {
    return isRunnable()
        && order().columns().isEmpty()
        && targetFileBytes() == ClusteringOptions.DEFAULT.targetFileBytes();
  }

  /**
   * Whether Giveway implements the plan's execution strategy. Custom strategies are unsupported.
   */
  boolean isRunnable() {
    return metadata.strategy().matches("org\\.apache\\.hudi\\..*SortAndSizeExecutionStrategy");
  }
}
