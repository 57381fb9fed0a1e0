package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.files.BaseFile;
import dev.giveway.table.Operation;
import dev.giveway.table.Snapshot;
import dev.giveway.table.TextRows;
import dev.giveway.table.Write;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Cleaning keeps what a running reader needs. */
class RunningReaderTest extends LifecycleScenario {
  private static final Duration PAST_MIN_AGE = Duration.ofMinutes(11);

  @BeforeEach
  void restoreDefaultMinAge() {
    table.configure(Map.of("housekeeping.min-age", ""));
  }

  @Test
  void tableServicesDoNotCountTowardsTheRetention() {
    table.configure(Map.of("retention", "10commits"));
    List<BaseFile> files =
        IntStream.range(0, 30)
            .mapToObj(index -> TextRows.insertRows(table, "p" + index, "c=1"))
            .toList();
    InstantTime tenthLastWrite = files.get(20).time();
    files.forEach(this::clusterFiles);
    clock.advance(PAST_MIN_AGE);

    assertThat(runMaintenance().cleanedFiles()).isEmpty();
    assertThat(TextRows.readRows(table, table.snapshot().asOf(tenthLastWrite))).hasSize(23);
    commitToOtherPartition(9);
    assertThat(runMaintenance().cleanedFiles()).isEmpty();
    commitToOtherPartition(1);
    assertThat(runMaintenance().cleanedFiles()).containsExactlyInAnyOrderElementsOf(files);
  }

  @Test
  void recentlyLiveFilesAreKeptByDefault() {
    clusterFiles(first, second);

    assertThat(Maintenance.on(table).dryRun().cleanedFiles()).isEmpty();
    assertThat(runMaintenance().notes())
        .singleElement()
        .asString()
        .contains("housekeeping.min-age", ": 2.");
    assertThat(List.of(first, second)).allMatch(this::exists);
    clock.advance(PAST_MIN_AGE);
    assertThat(runMaintenance().cleanedFiles()).containsExactlyInAnyOrder(first, second);
  }

  @Test
  void minAgeOfAnArchivedWriteCountsFromItsCompletion() {
    InstantTime slow;
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      TextRows.addVersion(table, write, first.group(), "a=2");
      clock.advance(PAST_MIN_AGE);
      slow = write.commit().time();
    }
    commitToOtherPartition(5);
    runMaintenance();
    assertThat(isActive(slow)).isFalse();

    assertThat(runMaintenance().cleanedFiles()).isEmpty();
    clock.advance(PAST_MIN_AGE);
    assertThat(runMaintenance().cleanedFiles()).containsExactly(first);
  }

  @Test
  void snapshotListsItsFilesAfterArchivalAndAnUnrelatedClean() {
    TextRows.updateRows(table, first.group(), "a=2");
    clock.advance(PAST_MIN_AGE);
    Snapshot held = table.snapshot();
    TextRows.updateRows(table, second.group(), "b=2");
    commitToOtherPartition(5);

    Report report = runMaintenance();

    assertThat(report.cleanedFiles()).containsExactly(first);
    assertThat(report.archived()).hasSizeGreaterThan(4);
    assertThat(TextRows.readRows(table, held)).containsExactly("a=2", "b=1");
  }
}
