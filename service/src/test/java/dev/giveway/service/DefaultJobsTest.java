package dev.giveway.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.clustering.PlanBuilder;
import dev.giveway.clustering.RewriteTask;
import dev.giveway.clustering.Rewriter;
import dev.giveway.files.BaseFile;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.layout.FileSlice;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.records.TableWriter;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.service.jobs.Attempt;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

class DefaultJobsTest extends ServiceScenario {
  private static final String JOB = "default-clustering";
  private static final RowOrder BY_ID = RowOrder.linear(List.of("id"));
  private static final RowOrder HILBERT = RowOrder.hilbert(List.of("fare", "id"));

  @Test
  void eachPartitionInheritsItsOwnLayoutOrElseTheTablesLatest() {
    startWithDefaultJobs();
    cluster("ams", plan -> plan.order(BY_ID).targetFileBytes(1 << 20));
    cluster("ber", plan -> plan.order(HILBERT));
    List<BaseFile> clustered = table.snapshot().files();
    List.of("ams", "ber", "cph").forEach(city -> Trips.writeFiles(table, city, 2));

    advanceTime("61m");

    assertThat(table.snapshot().files()).hasSize(5).containsAll(clustered);
    assertThat(findDefaultPlan("ams").order()).isEqualTo(BY_ID);
    assertThat(findDefaultPlan("ams").targetFileBytes()).isEqualTo(1 << 20);
    assertThat(findDefaultPlan("ber").order()).isEqualTo(HILBERT);
    assertThat(findDefaultPlan("cph").order()).isEqualTo(HILBERT);
  }

  @Test
  void ownOutputAndThatOfAPlainMergeAreMergedAgain() {
    cluster("ams", plan -> plan);
    cluster("ber", plan -> plan.order(BY_ID));
    startWithDefaultJobs();
    for (int round = 0; round < 2; round++) {
      List.of("ams", "ber").forEach(city -> Trips.writeFiles(table, city, 2));
      jobs.requestRun(JOB);
      advanceTime("10s");
    }
    assertThat(table.snapshot().files("ams")).hasSize(1);
    assertThat(table.snapshot().files("ber")).hasSize(2);
  }

  @Test
  void filesOfAHudiPlanAreNotRewritten() {
    Trips.writeFiles(table, "ams", 2);
    List<ClusteringPlanMetadata.Group> groups =
        table.snapshot().files().stream()
            .map(file ->
                new ClusteringPlanMetadata.Group(
                    List.of(ClusteringPlanMetadata.Input.of(FileSlice.of(file))), 1))
            .toList();
    ClusteringPlanMetadata byHudi =
        new ClusteringPlanMetadata(
            groups,
            ClusteringPlanMetadata.SORT_AND_SIZE,
            Map.of("hoodie.clustering.plan.strategy.sort.columns", "fare,id"),
            Map.of());
    InstantTime time =
        ClusteringPlans.on(table)
            .schedulePlan(table.snapshot(), busy -> Optional.of(byHudi))
            .orElseThrow();
    Clustering.on(table).run(Clustering.on(table).plan(time));
    Trips.upsert(table, "ams0", 9);
    List<BaseFile> clustered = table.snapshot().files();

    startWithDefaultJobs();

    assertThat(table.snapshot().files()).hasSize(2).isEqualTo(clustered);
    assertThat(getOutcomes(JOB)).containsExactly("NOTHING_TO_DO");
  }

  @Test
  void archivedLayoutsAreKeptByARunningServerAndByANewOne() {
    table.configure(Map.of("retention", "1commits", "archive.keep", "1"));
    Trips.writeFiles(table, "cph", 1);
    Server running = startWithDefaultJobs();
    InstantTime first = cluster("ams", plan -> plan.order(BY_ID));
    cluster("ber", plan -> plan.order(HILBERT));
    TableWriter.on(table).dropPartitions(List.of("cph"));
    for (int fare = 0; fare < 4; fare++) {
      Trips.upsert(table, "ber0", fare);
      advanceTime("11m");
      Maintenance.on(table).run();
    }
    assertThat(table.timeline().find(first)).isEmpty();
    BaseFile clustered = table.snapshot().files("ams").get(0);
    for (int round = 0; round < 2; round++) {
      Trips.writeFiles(table, "ams", 2);
      jobs.requestRun(JOB);
      advanceTime("10s");
      assertThat(findDefaultPlan("ams").order()).isEqualTo(BY_ID);
      assertThat(table.snapshot().files("ams")).hasSize(2).contains(clustered);
      running.close();
      running = startWithDefaultJobs();
    }
  }

  @Test
  void sortColumnThatIsNotInTheSchemaIsNotInherited() {
    Trips.writeFiles(table, "ams", 2);
    Rewriter lenient =
        new Rewriter() {
          @Override
          public void validate(RowOrder order, Schema schema) {}

          @Override
          public List<WrittenFile> rewrite(RewriteTask task) {
            return Rewriter.parquet().rewrite(task);
          }
        };
    Clustering.on(table).using(lenient).newPlan().sortBy("dropped").run();
    Trips.writeFiles(table, "ams", 2);
    startWithDefaultJobs();
    assertThat(findDefaultPlan("ams").order()).isEqualTo(RowOrder.none());
    assertThat(countFiles()).isEqualTo(2);
  }

  @Test
  void yieldsThePartitionsOfAUsersJobUntilThatIsDropped() {
    startWithDefaultJobs();
    jobs.create("own", parseSettings("partitions=ams", "every=off"));
    List.of("ams", "ber").forEach(city -> Trips.writeFiles(table, city, 3));
    advanceTime("61m");
    assertThat(table.snapshot().files("ams")).hasSize(3);
    assertThat(table.snapshot().files("ber")).hasSize(1);

    jobs.alter("own", parseSettings("partitions="));
    Trips.writeFiles(table, "ber", 2);
    advanceTime("1h");
    assertThat(countFiles()).isEqualTo(6);
    assertThat(jobs.get(JOB).notes()).singleElement().asString().contains("job own");

    jobs.drop("own");
    advanceTime("1h");
    assertThat(countFiles()).isEqualTo(2);
  }

  @Test
  void alteringPartOfTheLayoutKeepsTheRestAndEndsTheInheritance() {
    cluster("ams", plan -> plan.order(HILBERT));
    startWithDefaultJobs().close();
    assertThat(jobs.alter(JOB, parseSettings("every=2h")).settings().texts())
        .containsEntry("inherit-layout", "on");
    assertThat(jobs.alter(JOB, parseSettings("target-size=2MB")).settings().texts())
        .containsAllEntriesOf(
            parseSettings(
                "inherit-layout=off", "sort=fare,id", "layout=hilbert", "target-size=2MB"));
  }

  @Test
  void defaultJobThatWasStoredWithoutTheSettingInherits() {
    StoragePath file =
        TablePaths.GIVEWAY.resolve("jobs/" + JOB + "." + jobs.create(JOB, Map.of()).id() + ".json");
    String stored = new String(storage.read(file).orElseThrow(), UTF_8);
    storage.put(file, stored.replace("\"inherit-layout\":\"off\",", "").getBytes(UTF_8));
    assertThat(jobs.get(JOB).settings().texts()).containsEntry("inherit-layout", "on");
  }

  private Server startWithDefaultJobs() {
    return startServer(newServerBuilder(clock).settings(ServerSettings.DEFAULTS));
  }

  private InstantTime cluster(String city, UnaryOperator<PlanBuilder> layout) {
    Trips.writeFiles(table, city, 2);
    Clustering clustering = Clustering.on(table);
    ClusteringPlan plan =
        layout.apply(clustering.newPlan()).partitions(List.of(city)).schedule().orElseThrow();
    clustering.run(plan);
    return plan.time();
  }

  private ClusteringPlan findDefaultPlan(String city) {
    return jobs.attempts(JOB).stream()
        .map(Attempt::plan)
        .flatMap(Optional::stream)
        .map(Clustering.on(table)::plan)
        .filter(plan -> plan.fileGroups().get(0).partition().equals(city))
        .reduce((older, newer) -> newer)
        .orElseThrow();
  }
}
