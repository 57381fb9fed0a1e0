package dev.giveway.clustering;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.format.TableConfig;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClusteringPlanTest {
  private static final List<String> COLUMNS = List.of("a", "b");

  @Test
  void tablePropertyGivesTheLayoutOnlyOfAPlanThatNamesNone() {
    TableConfig config =
        new TableConfig(
            Map.of(
                "hoodie.table.name", "trips",
                "hoodie.table.version", "9",
                "hoodie.layout.optimize.strategy", "z-order"));
    ClusteringPlan byHudi =
        buildPlan(Map.of("hoodie.clustering.plan.strategy.sort.columns", "a,b"));
    ClusteringPlan byGiveway =
        buildPlan(
            ClusteringPlan.createParameters(
                ClusteringOptions.DEFAULT.copyWith(
                    draft -> draft.order = RowOrder.linear(COLUMNS))));

    assertThat(byHudi.resolveOrder(config)).isEqualTo(RowOrder.zOrder(COLUMNS));
    assertThat(byGiveway.resolveOrder(config)).isEqualTo(RowOrder.linear(COLUMNS));
  }

  private static ClusteringPlan buildPlan(Map<String, String> parameters) {
    return new ClusteringPlan(
        InstantTime.of("20270101000000000"),
        ClusteringPlanMetadata.of(List.of(), parameters, 0, true, "test"));
  }
}
