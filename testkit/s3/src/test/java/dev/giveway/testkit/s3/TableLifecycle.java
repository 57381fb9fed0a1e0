package dev.giveway.testkit.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringAttempt;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.clustering.Rewriter;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.view.PartitionListing;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.maintenance.Report;
import dev.giveway.records.Input;
import dev.giveway.records.TableReader;
import dev.giveway.records.TableWriter;
import dev.giveway.records.WriteResult;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Outcome;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import dev.giveway.table.TextRows;
import dev.giveway.timeline.TableInstant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;

/** One table from its creation to its archival, with real Parquet files. */
final class TableLifecycle {
  private static final Schema SCHEMA =
      SchemaBuilder.record("trip")
          .fields()
          .requiredString("id")
          .requiredString("city")
          .requiredLong("fare")
          .endRecord();

  private final Table table;
  private final Map<String, Long> expected = new TreeMap<>();

  TableLifecycle(Storage storage) {
    table =
        Table.builder(storage)
            .housekeeping(Housekeeping.NONE)
            .create(TableDefinition.keyedBy("id").partitionedBy("city").withSchema(SCHEMA));
  }

  void runLifecycle() {
    table.configure(
        Map.of(
            "housekeeping.min-age",
            "0",
            "retention",
            "1commit",
            "archive.keep",
            "2",
            "abort.grace",
            "0"));
    upsert(1, "a", "b", "c", "d");
    Clustering clustering = Clustering.on(table);
    ClusteringPlan cancelled = clustering.newPlan().schedule().orElseThrow();
    try (ClusteringAttempt attempt = clustering.begin(cancelled)) {
      attempt.rewrite(Rewriter.parquet());
      assertThat(upsert(2, "a").cancelledPlans()).containsExactly(cancelled.time());
      assertThat(attempt.finish()).isInstanceOf(Outcome.Aborted.class);
    }
    assertThat(TextRows.listFilesOf(table.storage(), cancelled.time())).isEmpty();
    assertRows();

    ClusteringPlan completed = clustering.newPlan().sortBy("fare").schedule().orElseThrow();
    assertThat(clustering.run(completed)).isInstanceOf(Outcome.Completed.class);
    assertThat(table.snapshot().files()).hasSizeLessThan(4);
    for (int fare = 3; fare < 7; fare++) {
      upsert(fare, "b", "e");
    }

    Report report = Maintenance.on(table).run();
    assertThat(report.cleanedFiles()).isNotEmpty();
    assertThat(report.archived())
        .extracting(TableInstant::time)
        .contains(cancelled.time(), completed.time());
    assertThat(new ArchivedTimeline(table.store()).findInstant(completed.time())).isPresent();
    assertThat(clustering.plan(cancelled.time()).fileGroups()).isEqualTo(cancelled.fileGroups());
    assertThat(PartitionListing.of(table.storage(), StoragePath.of("São Paulo")).baseFiles())
        .containsExactlyInAnyOrderElementsOf(table.snapshot().files());
    assertThat(table.timeline().pending()).isEmpty();
    assertRows();
    upsert(7, "c");
    table.close();
  }

  private WriteResult upsert(long fare, String... ids) {
    Stream.of(ids).forEach(id -> expected.put(id, fare));
    WriteResult result =
        TableWriter.on(table)
            .maxFileRows(1)
            .upsert(
                Input.of(
                    Stream.of(ids)
                        .map(id ->
                            new GenericRecordBuilder(SCHEMA)
                                .set("id", id)
                                .set("city", "São Paulo")
                                .set("fare", fare)
                                .build())
                        .toList()));
    assertRows();
    return result;
  }

  private void assertRows() {
    List<Map.Entry<String, Long>> rows = new ArrayList<>();
    TableReader.on(table)
        .forEach(row -> rows.add(Map.entry(row.get("id").toString(), (Long) row.get("fare"))));
    assertThat(rows).containsExactlyInAnyOrderElementsOf(expected.entrySet());
  }
}
