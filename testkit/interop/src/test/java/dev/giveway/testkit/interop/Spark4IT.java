package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.clustering.Clustering;
import dev.giveway.table.Outcome;
import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.Gate;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.InstantTime;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class Spark4IT {
  @Test
  void writerCancelsBothKindsOfPlanOnADefaultTable(@TempDir Path directory) {
    try (SparkProcess spark =
            SparkProcess.start(Engine.SPARK_4_HUDI_1_2, List.of(SparkTable.BUNDLE));
        SparkTable hudiTable =
            new SparkTable(spark, directory, Map.of(), "ams1", "ams2", "ams3", "ams4")
                .adoptTable()) {
      InstantTime own = Clustering.on(hudiTable.table).newPlan().schedule().orElseThrow().time();
      hudiTable.upsert(2, "ams1");
      hudiTable.awaitAbort(own);
      assertThat(Clustering.on(hudiTable.table).newPlan().run().outcomes())
          .hasOnlyElementsOfType(Outcome.Completed.class)
          .isNotEmpty();

      hudiTable.table.configure(Map.of("clustering.executor", "hudi"));
      hudiTable.addFiles("ber1", "ber2");
      InstantTime hudis = hudiTable.scheduleWithHudi();
      try (Gate gate = hudiTable.holdAfterDataFile()) {
        CompletableFuture<List<String>> job = hudiTable.startWithHudi(hudis);
        gate.awaitArrival(job);
        hudiTable.upsert(3, "ber1");
        assertThatThrownBy(() -> SparkProcess.awaitJob(job)).hasMessageContaining("gave way");
      }
      hudiTable.awaitAbort(hudis);
      hudiTable.requireRightRows();
    }
  }
}
