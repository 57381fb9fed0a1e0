package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.files.BaseFile;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.CleanPlan;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Recovery;
import dev.giveway.table.Snapshot;
import dev.giveway.table.StaleSnapshotException;
import dev.giveway.table.Table;
import dev.giveway.table.TextRows;
import dev.giveway.table.Write;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.SampleTables;
import dev.giveway.timeline.InstantTime;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CleaningTest extends LifecycleScenario {
  @Test
  void theFilesOfATableInsideThisOneAreNeitherReadNorCleaned() {
    StoragePath inner = StoragePath.of("inner");
    List<StoragePath> versions =
        List.of(
            inner.resolve("f_0-0-0_20200101000000000.parquet"),
            inner.resolve("f_0-0-0_20200102000000000.parquet"));
    versions.forEach(file -> storage.put(file, new byte[1]));
    storage.put(inner.resolve(TablePaths.PROPERTIES.value()), new byte[1]);
    commitToOtherPartition(5);
    runMaintenance();
    assertThat(readRows()).containsExactly("a=1", "b=1");

    storage.put(inner.resolve(TablePaths.PARTITION_FILE), new byte[1]);
    assertThatThrownBy(this::readRows).hasMessageContaining("'inner' is marked as a partition");
    assertThatThrownBy(this::runMaintenance).hasMessageContaining("holds a table of its own");
    assertThat(versions).allMatch(file -> storage.stat(file).isPresent());
  }

  @Test
  void retainedCommitsStayReadableAndOlderVersionsGo() {
    table.configure(Map.of("retention", "2 commits", "archive.keep", "20"));
    InstantTime two = TextRows.updateRows(table, first.group(), "a=2").time();
    TextRows.updateRows(table, first.group(), "a=3");

    assertThat(runMaintenance().cleanedFiles()).containsExactly(first);

    assertThat(TextRows.readRows(table, table.snapshot().asOf(two))).containsExactly("a=2", "b=1");
    assertThatThrownBy(() -> table.snapshot().asOf(second.time()).files())
        .isInstanceOf(StaleSnapshotException.class)
        .hasMessageContaining("cleaned");
    assertThat(runMaintenance().isEmpty()).isTrue();
  }

  @Test
  void retentionByTimeCountsFromWhenAVersionWasSuperseded() {
    table.configure(Map.of("retention", "1h"));
    clock.advance(Duration.ofDays(1));
    TextRows.updateRows(table, first.group(), "a=2");
    clock.advance(Duration.ofMinutes(59));
    assertThat(runMaintenance().cleanedFiles()).isEmpty();
    clock.advance(Duration.ofMinutes(2));
    assertThat(runMaintenance().cleanedFiles()).containsExactly(first);
  }

  @Test
  void fileThatALiveWriterReadsIsKept() {
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      TextRows.updateRows(table, first.group(), "a=2");
      commitToOtherPartition(3);
      runMaintenance();
      assertThat(TextRows.readRows(table, write.snapshot())).containsExactly("a=1", "b=1");
      write.commit();
    }
    assertThat(runMaintenance().cleanedFiles()).containsExactly(first);
  }

  @Test
  void readerWhoseFileWasCleanedGetsAnErrorAndNotFewerRows() {
    table.configure(Map.of("archive.keep", "20"));
    Snapshot old = table.snapshot();
    TextRows.updateRows(table, first.group(), "a=2");
    runMaintenance();
    assertThatThrownBy(old::files).isInstanceOf(StaleSnapshotException.class);
  }

  @Test
  void savepointKeepsItsFilesUntilItIsRemoved() {
    StoragePath savepoint = createSavepoint(second.time());
    TextRows.updateRows(table, first.group(), "a=2");
    BaseFile middle =
        table.snapshot().files("ams").stream()
            .filter(file -> file.group().equals(first.group()))
            .findFirst()
            .orElseThrow();
    clusterFiles(middle, second);

    assertThat(runMaintenance().cleanedFiles()).containsExactly(middle);
    assertThat(readRows()).containsExactly("a=2", "b=1");
    assertThat(TextRows.readRows(table, table.snapshot().asOf(second.time())))
        .containsExactly("a=1", "b=1");

    storage.delete(savepoint);
    assertThat(runMaintenance().cleanedFiles()).containsExactlyInAnyOrder(first, second);
  }

  @Test
  void savepointMadeDuringThePassStopsTheClean() {
    TextRows.updateRows(table, first.group(), "a=2");
    Process maintainer = startProcess("janitor");
    maintainer.storage().onceAfter("list", "ams", () -> createSavepoint(second.time()));
    Maintenance.on(maintainer.table()).run();
    assertThat(exists(first)).isTrue();
  }

  @Test
  void plansThatFinishOutOfOrderAreBothCleaned() {
    InstantTime earlier = TextRows.schedulePlan(table, true, first);
    clusterFiles(second);
    runMaintenance();
    TextRows.executePlan(table, earlier).finish();
    commitToOtherPartition(5);
    runMaintenance();

    assertThat(List.of(first, second)).noneMatch(this::exists);
    assertThat(isActive(earlier)).isFalse();
    assertThat(readRows()).containsExactly("a=1", "b=1");
  }

  @Test
  void interruptedCleanIsFinishedByTheNextPass() {
    TextRows.updateRows(table, first.group(), "a=2");
    Process maintainer = startProcess("janitor");
    maintainer
        .storage()
        .onceBefore(
            "delete",
            first.path().value(),
            () -> {
              throw new StorageException("gone away", null);
            });
    assertThatThrownBy(() -> Maintenance.on(maintainer.table()).run()).hasMessage("gone away");

    assertThat(runMaintenance().recovered())
        .map(Recovery.Step::kind)
        .containsExactly(Recovery.Kind.FINISH_CLEAN);
    assertThat(exists(first)).isFalse();
    assertThat(table.timeline().pending()).isEmpty();
  }

  @Test
  void pendingCleanThatNamesALiveFileIsRejected() {
    CleanPlan plan =
        new CleanPlan(first.time().value(), "commit", "", List.of(), List.of(first.path()));
    storage.put(
        getTimelinePath("20270601000000100.clean.requested"), plan.encode("file:/elsewhere"));
    assertThatThrownBy(this::runMaintenance).hasMessageContaining(first.path().value());
    assertThat(exists(first)).isTrue();
  }

  @Test
  void corruptCommitStopsEveryDeletion() {
    TextRows.updateRows(table, first.group(), "a=2");
    storage.put(getInstant(first.time()).latestFile().path(), new byte[] {'O', 'b', 'j'});
    Table fresh = startProcess("fresh").table();
    List<String> before = listAllFiles();

    assertThatThrownBy(() -> Maintenance.on(fresh).run())
        .isInstanceOf(DamagedMetadataException.class);

    assertThat(listAllFiles()).isEqualTo(before);
    assertThat(TextRows.readRows(fresh)).containsExactly("a=2", "b=1");
  }

  @Test
  void dryRunListsWhatWouldGoAndWritesNothing() {
    clusterFiles(first, second);
    commitToOtherPartition(4);
    List<String> before = listAllFiles();

    Report preview = Maintenance.on(table).dryRun();

    assertThat(listAllFiles()).isEqualTo(before);
    assertThat(preview.cleanedFiles()).hasSize(2);
    assertThat(preview.archived()).hasSize(5);
    assertThat(runMaintenance()).isEqualTo(preview);
  }

  @Test
  void adoptedTableLosesNothingCommittedUntilARetentionIsSet(@TempDir Path dir) {
    Table adopted =
        Table.builder(SampleTables.unpackTable("a_cow_v9_nomdt", dir).toString())
            .environment(ManualEnvironment.startNow())
            .open();
    adopted.adopt();
    Report report = Maintenance.on(adopted).run();
    assertThat(report.cleanedFiles()).isEmpty();
    assertThat(report.notes()).singleElement().asString().contains("retention");

    adopted.configure(Map.of("housekeeping.min-age", "0", "retention", "1commit"));
    assertThat(Maintenance.on(adopted).run().cleanedFiles()).hasSize(2);
    assertThat(adopted.snapshot().files()).hasSize(4);
  }
}
