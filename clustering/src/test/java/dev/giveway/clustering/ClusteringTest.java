package dev.giveway.clustering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.files.WrittenFile;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.records.Input;
import dev.giveway.records.TableReader;
import dev.giveway.records.TableWriter;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Outcome;
import dev.giveway.table.Table;
import dev.giveway.table.TextRows;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.SampleTables;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusteringTest {
  private Path directory;
  private Table table;
  private Clustering clustering;

  @BeforeEach
  void createTable(@TempDir Path dir) {
    directory = dir;
    table = Trips.create(dir.resolve("trips"));
    clustering = Clustering.on(table);
  }

  private List<String> readColumn(String name) {
    try (Stream<GenericRecord> rows = TableReader.on(table).withMetaColumns().rows()) {
      return rows.map(row -> row.get(name).toString()).toList();
    }
  }

  private List<String> listAllFiles() {
    return TextRows.listFilesRecursively(table.storage(), StoragePath.ROOT);
  }

  @Test
  void sortsEachPartitionIntoOneFileKeepingCommitTimesAndASecondRunDoesNothing() {
    Trips.insertFiles(table, "ams", 3);
    Trips.insertFiles(table, "sfo", 4);
    List<String> commitTimes = readColumn("_hoodie_commit_time");

    ClusteringResult result = clustering.newPlan().sortBy("fare").run();

    assertThat(result.outcomes()).hasSize(2).allMatch(Outcome.Completed.class::isInstance);
    assertThat(readColumn("id"))
        .containsExactly("ams2", "ams1", "ams0", "sfo3", "sfo2", "sfo1", "sfo0");
    assertThat(readColumn("_hoodie_commit_time")).isEqualTo(commitTimes);
    assertThat(Set.copyOf(readColumn("_hoodie_file_name")))
        .containsExactlyInAnyOrderElementsOf(
            table.snapshot().files().stream().map(file -> file.path().name()).toList())
        .hasSize(2);
    assertThat(clustering.newPlan().sortBy("fare").run().outcomes()).isEmpty();
    assertThat(clustering.newPlan().sortBy("id").run().outcomes()).hasSize(2);
  }

  @Test
  void schedulingStartsAgainWhenArchivalPassesItsSnapshot() {
    table.configure(
        Map.of("archive.keep", "2", "housekeeping.min-age", "0", "retention", "1commit"));
    Trips.insertFiles(table, "ams", 3);
    AtomicBoolean overtaken = new AtomicBoolean();
    Rewriter slow =
        new Rewriter() {
          @Override
          public Layout inspect(Storage storage, BaseFile file) {
            if (!overtaken.getAndSet(true)) {
              IntStream.range(0, 6).forEach(fare -> Trips.upsertTrip(table, "sfo0", fare));
              Maintenance.on(table).run();
            }
            return Rewriter.super.inspect(storage, file);
          }

          @Override
          public List<WrittenFile> rewrite(RewriteTask task) {
            return Rewriter.parquet().rewrite(task);
          }
        };

    assertThat(clustering.using(slow).newPlan().scheduleAll())
        .singleElement()
        .satisfies(plan -> assertThat(plan.fileGroups()).hasSize(3));
  }

  @Test
  void plansAreCappedAndOrderedByScore() {
    Trips.insertFiles(table, "ams", 2);
    Trips.insertFiles(table, "sfo", 10);
    long cap = table.snapshot().files().stream().mapToLong(BaseFile::bytes).max().orElseThrow() * 5;

    List<ClusteringPlan> plans = clustering.newPlan().maxPlanBytes(cap).scheduleAll();

    assertThat(plans)
        .map(plan -> plan.fileGroups().get(0).partition() + plan.fileGroups().size())
        .containsExactly("sfo5", "sfo5", "ams2");
    assertThat(
            Clustering.on(Table.open(directory.resolve("trips").toString()))
                .newPlan()
                .run()
                .outcomes())
        .as("three waiting plans, then their outputs")
        .hasSize(4);
    assertThat(table.snapshot().files()).hasSize(2);
  }

  @Test
  void previewExplainsAndWritesNothing() {
    Trips.insertFiles(table, "ams", 2);
    Trips.insertFiles(table, "nyc", 2);
    Trips.insertFiles(table, "sfo", 1);
    clustering.newPlan().partitions(List.of("nyc")).schedule();
    List<String> before = listAllFiles();

    Proposal proposal = clustering.newPlan().preview();

    assertThat(proposal.batches()).map(FileBatch::partition).containsExactly("ams");
    assertThat(proposal.skipped())
        .containsExactly(
            new Skipped("nyc", 2, "held by a pending plan or declared by a writer"),
            new Skipped("sfo", 1, "no other small file to merge with"));
    assertThat(listAllFiles()).isEqualTo(before);
  }

  @Test
  void unknownSortColumnIsRejectedBeforeAnythingChanges() {
    Trips.insertFiles(table, "ams", 2);
    List<String> before = listAllFiles();
    assertThatThrownBy(() -> clustering.newPlan().sortBy("fair").run())
        .hasMessageContaining("fair");
    assertThat(listAllFiles()).isEqualTo(before);
  }

  @Test
  void rewriteThatLosesARowIsAbortedWhateverItClaims() {
    Trips.insertFiles(table, "ams", 3);
    Rewriter lossy =
        Trips.interceptRewriter((real, task) ->
            real
                .rewrite(
                    new RewriteTask(
                        task.storage(),
                        task.inputs().subList(1, 3),
                        task.order(),
                        task.targetFileBytes(),
                        task.nextFile(),
                        task.checkCancelled(),
                        task.progress()))
                .stream()
                .map(file -> WrittenFile.created(file.file().path(), file.file().bytes(), 3))
                .toList());
    ClusteringPlan plan = clustering.newPlan().schedule().orElseThrow();

    assertThatThrownBy(() -> clustering.using(lossy).run(plan))
        .hasMessageContaining("wrote 2 rows for 3");

    assertThat(Trips.getState(table, plan.time())).isEqualTo(State.ABORTED);
    assertThat(Trips.readRows(table)).hasSize(3);
  }

  @Test
  void finishingWithoutARewriteReplacesNothing() {
    Trips.insertFiles(table, "ams", 2);
    try (ClusteringAttempt attempt =
        clustering.begin(clustering.newPlan().schedule().orElseThrow())) {
      assertThatThrownBy(attempt::finish).isInstanceOf(IllegalStateException.class);
    }
    assertThat(table.timeline().pending()).isEmpty();
    assertThat(Trips.readRows(table)).hasSize(2);
  }

  @Test
  void corruptInputAbortsItsPlanWithThePathAndTheRestOfTheTableIsClustered() {
    Trips.insertFiles(table, "ams", 3);
    ClusteringPlan plan = clustering.newPlan().schedule().orElseThrow();
    Trips.insertFiles(table, "sfo", 2);
    StoragePath corruptPath = table.snapshot().files("ams").get(0).path();
    table.storage().put(corruptPath, new byte[0]);

    ClusteringResult result = clustering.newPlan().run();

    assertThat(result.failures()).singleElement().asString().contains(corruptPath.value());
    assertThat(result.skipped()).containsExactly(new Skipped("ams", 3, "its plan failed"));
    assertThat(
            ((Outcome.Aborted) ClusteringPlans.on(table).findOutcome(plan.time()).orElseThrow())
                .request()
                .reason())
        .contains(corruptPath.value());
    assertThat(table.snapshot().files())
        .map(file -> file.group().partition())
        .containsExactly("ams", "ams", "ams", "sfo");
    assertThat(clustering.newPlan().run().skipped())
        .anyMatch(skipped -> skipped.reason().contains(corruptPath.value()));
    assertThat(table.snapshot().files("ams")).hasSize(2);
  }

  @Test
  void runningAnEndedPlanGivesItsOutcomeAndWritesNothing() {
    Trips.insertFiles(table, "ams", 2);
    ClusteringPlan aborted = clustering.newPlan().schedule().orElseThrow();
    table.abort(aborted.time(), "", Progress.NONE);
    ClusteringPlan completed = clustering.newPlan().schedule().orElseThrow();
    clustering.run(completed);
    List<String> before = listAllFiles();

    assertThat(clustering.run(aborted)).isInstanceOf(Outcome.Aborted.class);
    assertThat(clustering.run(completed)).isInstanceOf(Outcome.Completed.class);
    assertThat(listAllFiles()).isEqualTo(before);

    table.configure(
        Map.of(
            "archive.keep",
            "1",
            "housekeeping.min-age",
            "0",
            "retention",
            "1commit",
            "abort.grace",
            "0"));
    Trips.insertFiles(table, "sfo", 1);
    Trips.insertFiles(table, "nyc", 1);
    Maintenance.on(table).run();
    assertThat(table.timeline().find(completed.time())).isEmpty();
    before = listAllFiles();

    assertThat(clustering.run(clustering.plan(aborted.time()))).isInstanceOf(Outcome.Aborted.class);
    assertThat(clustering.run(clustering.plan(completed.time())))
        .isInstanceOf(Outcome.Completed.class);
    assertThat(listAllFiles()).isEqualTo(before);
  }

  @Test
  void uncontendedGroupsAreClusteredWhileAnotherIsUpdatedDuringEveryPlan() {
    Trips.insertFiles(table, "ams", 20);
    AtomicInteger tick = new AtomicInteger(100);
    Clustering contended =
        clustering.using(
            Trips.interceptRewriter((real, task) -> {
              List<WrittenFile> files = real.rewrite(task);
              Trips.upsertTrip(table, "ams7", tick.incrementAndGet());
              return files;
            }));

    ClusteringResult result = contended.newPlan().run();

    assertThat(result.outcomes())
        .map(outcome -> outcome.getClass().getSimpleName())
        .containsExactly("Aborted", "Completed");
    assertThat(result.skipped())
        .anySatisfy(skipped ->
            assertThat(skipped.reason())
                .containsPattern("cancelled 1 plan and wasted [1-9]\\d+ bytes"));
    assertThat(table.snapshot().files()).hasSize(2);
    assertThat(Trips.readRows(table)).hasSize(20).contains("ams7=102");
  }

  @Test
  void laterRunsBackOffFromUpdatedGroupsAfterTwoCancellations() {
    Trips.insertFiles(table, "ams", 5);
    for (int i = 0; i < 2; i++) {
      assertThat(clustering.newPlan().schedule().orElseThrow().fileGroups()).hasSize(5);
      Trips.upsertTrip(table, "ams0", i);
    }
    assertThat(clustering.newPlan().schedule().orElseThrow().fileGroups()).hasSize(4);
  }

  @Test
  void onlyAStarvedPartitionGetsAPlanThatWritersCannotCancel() {
    Trips.insertFiles(table, "ams", 5);
    PlanBuilder insisting = clustering.newPlan().insistAfter(2);
    for (int i = 0; i < 2; i++) {
      InstantTime plan = insisting.schedule().orElseThrow().time();
      assertThat(Trips.upsertTrip(table, "ams0", i).cancelledPlans()).containsExactly(plan);
    }
    Trips.insertFiles(table, "ber", 2);

    List<ClusteringPlan> plans = insisting.scheduleAll();

    assertThat(plans).extracting(plan -> plan.fileGroups().size()).containsExactlyInAnyOrder(5, 2);
    assertThatThrownBy(() -> Trips.upsertTrip(table, "ams0", 7))
        .isInstanceOf(ConflictException.class);
    assertThat(Trips.upsertTrip(table, "ber0", 7).cancelledPlans()).hasSize(1);
  }

  @Test
  void anOperatorsCancellationsStarveNothing() {
    Trips.insertFiles(table, "ams", 2);
    PlanBuilder insisting = clustering.newPlan().insistAfter(1);
    table.abort(insisting.schedule().orElseThrow().time(), "not now", Progress.NONE);
    InstantTime plan = insisting.schedule().orElseThrow().time();
    assertThat(Trips.upsertTrip(table, "ams0", 7).cancelledPlans()).containsExactly(plan);
  }

  @Test
  void filesWithAnAddedColumnMergeWithOlderOnes() {
    Trips.insertFiles(table, "ams", 2);
    Schema wider =
        SchemaBuilder.record("trip")
            .fields()
            .requiredString("id")
            .requiredString("city")
            .requiredLong("fare")
            .optionalLong("tip")
            .endRecord();
    TableWriter.on(table)
        .insert(
            Input.of(
                List.of(
                    new GenericRecordBuilder(wider)
                        .set("id", "ams9")
                        .set("city", "ams")
                        .set("fare", 9L)
                        .set("tip", 1L)
                        .build())));

    clustering.newPlan().sortBy("tip", "id").run();

    assertThat(table.snapshot().files()).hasSize(1);
    try (Stream<GenericRecord> rows = TableReader.on(table).rows()) {
      assertThat(rows.map(row -> row.get("id") + "=" + row.get("tip")))
          .containsExactly("ams0=null", "ams1=null", "ams9=1");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a_cow_v9_nomdt", "e_cow_v8_crashed"})
  void hudiTableIsAdoptedHasItsPlanCancelledByAnUpsertAndIsClustered(String name) {
    table =
        Table.builder(SampleTables.unpackTable(name, directory).toString())
            .environment(ManualEnvironment.startNow())
            .open();
    table.adopt();
    InstantTime plan = table.timeline().pending().get(0).time();
    List<GenericRecord> rows = TableReader.on(table).rows().toList();
    rows.get(0).put("fare", -1.0);

    assertThat(TableWriter.on(table).upsert(Input.of(rows.subList(0, 1))).cancelledPlans())
        .containsExactly(plan);
    ClusteringResult result = Clustering.on(table).newPlan().sortBy("ts").run();

    assertThat(Trips.getState(table, plan)).isEqualTo(State.ABORTED);
    assertThat(result.outcomes()).isNotEmpty().allMatch(Outcome.Completed.class::isInstance);
    assertThat(table.snapshot().files()).hasSameSizeAs(table.snapshot().partitions());
    assertThat(TableReader.on(table).rows().map(Object::toString))
        .hasSize(SampleTables.readExpectations(name).get("snapshotRowCount").asInt())
        .containsExactlyInAnyOrderElementsOf(rows.stream().map(Object::toString).toList());
  }

  @Test
  void planThatHudiMadeForAnotherLocationIsRunHere() {
    table =
        Table.builder(SampleTables.unpackTable("a_cow_v9_nomdt", directory).toString())
            .environment(ManualEnvironment.startNow())
            .open();
    table.adopt();
    InstantTime plan = table.timeline().pending().get(0).time();

    assertThat(Clustering.on(table).newPlan().run().outcomes())
        .containsExactly(new Outcome.Completed(plan));
    assertThat(table.snapshot().files()).hasSize(2);
    assertThat(readColumn("id")).hasSize(100).doesNotHaveDuplicates();
  }
}
