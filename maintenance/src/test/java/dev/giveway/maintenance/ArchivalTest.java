package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFileName;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Operation;
import dev.giveway.table.Outcome;
import dev.giveway.table.PlanExecution;
import dev.giveway.table.Table;
import dev.giveway.table.TextRows;
import dev.giveway.table.Write;
import dev.giveway.testkit.SampleTables;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchivalTest extends LifecycleScenario {
  @Test
  void historyHoldsEveryArchivedInstantAcrossMerges() {
    List<InstantTime> all = new ArrayList<>(List.of(first.time(), second.time()));
    for (int i = 0; i < 50; i++) {
      all.add(TextRows.insertRows(table, "sfo").time());
      runMaintenance();
    }
    ArchivedTimeline history = new ArchivedTimeline(table.store());

    assertThat(
            Stream.concat(
                history.readInstants().stream().map(ArchivedInstant::time),
                table.timeline().commits().stream().map(TableInstant::time)))
        .isEqualTo(all);
    assertThat(
            CommitMetadata.decode(
                    history.findInstant(first.time()).orElseThrow().getMetadataBytes())
                .stats())
        .map(WriteStat::group)
        .containsExactly(first.group());
    assertThat(storage.names(table.config().getLayout().getHistoryDirectory()))
        .hasSizeLessThan(16)
        .anyMatch(name -> name.endsWith("_1.parquet"));
    assertThat(readRows()).containsExactly("a=1", "b=1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a_cow_v9_nomdt", "b_cow_v9_mdt", "e_cow_v8_crashed"})
  void historyThatHudiWroteIsRead(String name, @TempDir Path dir) {
    ArchivedTimeline history =
        new ArchivedTimeline(Table.open(SampleTables.unpackTable(name, dir).toString()).store());
    assertThat(history.readInstants())
        .hasSize(SampleTables.readExpectations(name).get("archivedInstantCount").asInt())
        .allSatisfy(instant ->
            assertThat(history.findInstant(instant.time()).orElseThrow().getMetadataBytes())
                .isNotEmpty());
  }

  @Test
  void replacecommitStaysUntilItsReplacedFilesAreGone() {
    InstantTime plan = clusterFiles(first, second);
    commitToOtherPartition(5);

    Report retained = Maintenance.on(table).sparing(Duration.ofHours(1)).run();

    assertThat(retained.notes()).last().asString().contains(plan.value(), "not cleaned");
    assertThat(table.timeline().start()).contains(plan);
    assertThat(readRows()).containsExactly("a=1", "b=1");
    runMaintenance();
    assertThat(isActive(plan)).isFalse();
    assertThat(readRows()).containsExactly("a=1", "b=1");
  }

  @Test
  void archivalStopsAtASavepoint() {
    createSavepoint(second.time());
    commitToOtherPartition(5);
    assertThat(runMaintenance().archived()).map(TableInstant::time).containsExactly(first.time());
  }

  @Test
  void oldPlanKeepsACommitAheadOfItAndCompletesCorrectly() {
    PlanExecution execution =
        TextRows.executePlan(table, TextRows.schedulePlan(table, true, first, second));
    commitToOtherPartition(50);

    assertThat(runMaintenance().notes())
        .singleElement()
        .asString()
        .contains(execution.time() + " is pending");

    assertThat(table.timeline().start()).contains(second.time());
    assertThat(execution.finish()).isInstanceOf(Outcome.Completed.class);
    runMaintenance();
    assertThat(readRows()).containsExactly("a=1", "b=1");
  }

  @Test
  void commitThatALiveWriterHasNotSeenIsNotArchived() {
    Write earlier = table.beginWrite(Operation.INSERT);
    commitToOtherPartition(4);
    Write later = table.beginWrite(Operation.UPSERT);
    later.declare(first.group());
    earlier.commit();
    commitToOtherPartition(4);
    runMaintenance();

    TextRows.addVersion(table, later, first.group(), "a=2");
    later.commit();
    assertThat(readRows()).containsExactly("a=2", "b=1");
  }

  @Test
  void writerIsNotFailedByTheArchivalOfAnAbandonedNeighbour() {
    Write abandoned = table.beginWrite(Operation.INSERT);
    commitToOtherPartition(4);
    Write write = table.beginWrite(Operation.INSERT);
    abandoned.abandon();
    commitToOtherPartition(4);
    runMaintenance();

    assertThat(table.timeline().start().orElseThrow()).isGreaterThan(abandoned.instant());
    assertThat(write.commit().time()).isEqualTo(write.instant());
  }

  @Test
  void abortedPlanHoldsArchivalUntilRetiredAndThenMovesToHistoryWithItsReason() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    table.abort(plan, "too costly", Progress.NONE);
    commitToOtherPartition(5);
    runMaintenance();
    assertThat(table.timeline().start().orElseThrow()).isLessThan(plan);

    clock.advance(PAST_GRACE);
    runMaintenance();

    assertThat(isActive(plan)).isFalse();
    ClusteringPlans plans = ClusteringPlans.on(startProcess("reader").table());
    assertThat(((Outcome.Aborted) plans.findOutcome(plan).orElseThrow()).request().reason())
        .isEqualTo("too costly");
    assertThat(plans.readPlan(plan).getFileGroups()).containsExactly(first.group(), second.group());

    TextRows.createFile(
        storage, DataFileName.createBaseFilePath(first.group(), plan), List.of("a=late"));
    assertThat(readRows()).containsExactly("a=1", "b=1");
    assertThat(runMaintenance().strayFiles()).hasSize(1);
    assertThat(readRows()).containsExactly("a=1", "b=1");
  }

  @Test
  void fileOfNoInstantIsKeptAndStopsArchival() {
    clock.advance(Duration.ofSeconds(1));
    BaseFile unknown =
        TextRows.createFile(
                storage,
                DataFileName.createBaseFilePath(
                    FileGroupId.of("ams", "copied"), InstantTime.of("20270601000000500")),
                List.of("a=copy"))
            .file();
    commitToOtherPartition(5);

    assertThat(runMaintenance().notes())
        .singleElement()
        .asString()
        .contains(unknown.path().value());

    assertThat(exists(unknown)).isTrue();
    assertThat(readRows()).containsExactly("a=1", "b=1");
  }

  @Test
  void lastWriteStaysActiveSinceHudiTakesTheSchemaFromIt() {
    for (int i = 0; i < 6; i++) {
      clusterFiles(table.snapshot().files().toArray(BaseFile[]::new));
    }
    runMaintenance();
    assertThat(table.timeline().start()).contains(second.time());
  }

  @Test
  void journalKeepsAWeekAndAnIdleProcessStillFindsItsEnd() {
    Table idle = startProcess("idle").table();
    TextRows.insertRows(idle, "sfo", "c=1");
    commitToOtherPartition(3);
    clock.advance(Duration.ofDays(6));
    commitToOtherPartition(1);
    assertThat(runMaintenance().trimmedJournalEntries()).isZero();
    clock.advance(Duration.ofDays(2));
    commitToOtherPartition(1);

    assertThat(runMaintenance().trimmedJournalEntries()).isGreaterThan(10);

    List<String> entries = storage.names(TablePaths.JOURNAL.resolve("0"));
    int last =
        entries.stream()
            .mapToInt(name -> Integer.parseInt(name.replace(".json", "")))
            .max()
            .orElseThrow();
    TextRows.insertRows(idle, "sfo", "d=1");
    TextRows.insertRows(startProcess("new").table(), "sfo", "e=1");
    assertThat(storage.names(TablePaths.JOURNAL.resolve("0")))
        .filteredOn(name -> !entries.contains(name))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(1, 4).mapToObj(i -> last + i + ".json").toList());
  }

  @Test
  void tableWrittenOnlyThroughTheApiStaysBoundedUnlessHousekeepingIsOff() {
    table.configure(Map.of("archive.keep", "", "retention", "10commits"));
    try (Table writer = Table.builder(storage).environment(clock).open()) {
      for (int i = 0; i < 300; i++) {
        TextRows.updateRows(writer, first.group(), "a=" + i);
        clock.advance(Duration.ofSeconds(30));
      }
      assertThat(table.timeline().commits()).hasSizeBetween(20, 41);
      assertThat(storage.names(StoragePath.of("ams"))).hasSizeLessThan(50);

      writer.configure(Map.of("housekeeping", "off"));
      for (int i = 0; i < 50; i++) {
        TextRows.updateRows(writer, first.group(), "a=off");
        clock.advance(Duration.ofSeconds(30));
      }
    }
    assertThat(table.timeline().commits()).hasSizeGreaterThanOrEqualTo(70);
  }

  @Test
  void passStartsAgainIfAnotherArchivesAReplaceCommitDuringItsScan() {
    Process slow = startProcess("slow");
    List<InstantTime> plans = new ArrayList<>();
    // After the pass has read every commit, and before its file listing loads the timeline.
    slow.storage()
        .onceAfter(
            "names",
            "scratch",
            () -> {
              plans.add(clusterFiles(first, second));
              commitToOtherPartition(5);
              clock.advance(Duration.ofHours(1));
            });
    slow.storage()
        .onceAfter(
            "list",
            "ams",
            () -> {
              runMaintenance();
              runMaintenance();
            });

    Maintenance.on(slow.table()).run();

    assertThat(isActive(plans.get(0))).isFalse();
  }
}
