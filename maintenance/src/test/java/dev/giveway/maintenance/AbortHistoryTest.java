package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Progress;
import dev.giveway.files.DataFileName;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.external.ExternalWriteCoordinator;
import dev.giveway.internal.journal.JournalReader;
import dev.giveway.internal.rollback.AbortHistory;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.TextRows;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AbortHistoryTest extends LifecycleScenario {
  AbortHistoryTest() {
    table.configure(Map.of("retention", "forever", "abort.grace", "0s"));
  }

  private InstantTime abortPlan() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    table.abort(plan, "a test asked", Progress.NONE);
    return plan;
  }

  private List<InstantTime> listAborted(Timeline timeline) {
    return timeline.instants().stream()
        .filter(instant -> instant.state() == State.ABORTED)
        .map(TableInstant::time)
        .toList();
  }

  @Test
  void abortsLeaveTheTimelineAndThenHistoryAlthoughNoCommitIsArchived() {
    table.configure(Map.of("abort.history", "5"));
    List<InstantTime> plans = Stream.generate(this::abortPlan).limit(10).toList();

    assertThat(runMaintenance().archived()).hasSize(8);

    assertThat(listAborted(table.timeline())).isEqualTo(plans.subList(8, 10));
    assertThat(listAborted(table.store().loadAbortedTimeline())).isEqualTo(plans.subList(3, 8));
    assertThat(ClusteringPlans.on(table).readPlan(plans.get(3)).getFileGroups()).hasSize(2);
  }

  @Test
  void abortLeavesTheTimelineOnceHudisArchiverHasPassedIt() {
    InstantTime plan = abortPlan();
    runRecovery();
    commitToOtherPartition(1);
    assertThat(new AbortHistory(table.store()).archiveAborts()).isEmpty();
    Stream.of(first, second)
        .flatMap(file -> getInstant(file.time()).files().stream())
        .forEach(file -> storage.delete(file.path()));

    new AbortHistory(table.store()).archiveAborts();

    assertThat(isActive(plan)).isFalse();
    assertThat(listAborted(table.store().loadAbortedTimeline())).containsExactly(plan);
  }

  @Test
  void lateFileOfAnAbortWhoseRecordHasExpiredIsStillDeleted() {
    table.configure(Map.of("abort.history", "1"));
    List<InstantTime> plans = Stream.generate(this::abortPlan).limit(5).toList();
    table.configure(Map.of("retention", "1commit"));
    commitToOtherPartition(5);
    clock.advance(Duration.ofHours(1));
    runMaintenance();
    StoragePath late =
        DataFileName.createBaseFilePath(FileGroupId.of("ams", "late-0"), plans.get(0));
    storage.put(late, new byte[1]);

    runMaintenance();

    assertThat(storage.stat(late)).isEmpty();
  }

  @Test
  void hudisWritersTrimTheJournal() {
    clock.advance(Duration.ofDays(8));
    commitToOtherPartition(1);

    ExternalWriteCoordinator.trimMetadata(table);

    assertThat(new JournalReader(storage).hasEntry(1)).isFalse();
  }
}
