package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.format.Setting;
import dev.giveway.internal.external.ExternalWriteCoordinator;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.internal.metadata.RollbackPlan;
import dev.giveway.internal.rollback.ExternalRollbackValidator;
import dev.giveway.internal.timeline.MetadataTable;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Hudi's rollbacks, restores and truncations, which change the timeline without the lock. */
class ExternalRollbackTest extends TableScenario {
  private InstantTime requestRollback(InstantTime target) {
    InstantTime time = nextTime();
    storage.put(
        getTimelinePath(time + ".rollback.requested"),
        new RollbackPlan(target, Action.COMMIT, List.of()).encode("file:/t"));
    return time;
  }

  private InstantTime nextTime() {
    clock.advance(Duration.ofSeconds(1));
    return InstantTime.at(clock.now(), ZoneOffset.UTC);
  }

  private void revertToInflight(InstantTime commit) {
    storage.delete(getInstant(commit).latestFile().path());
  }

  @Test
  void planThatReadACommitUnderRollbackIsAborted() {
    PlanExecution execution =
        TextRows.executePlan(table, TextRows.schedulePlan(table, true, first, second));
    requestRollback(second.time());
    assertThat(execution.finish()).isInstanceOf(Outcome.Aborted.class);
  }

  @Test
  void writeThatReadARolledBackCommitDoesNotBringItsRowsBack() {
    InstantTime bad = TextRows.updateRows(table, first.group(), "a=bad").time();
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      TextRows.addVersion(table, write, first.group(), "a=bad", "c=1");
      getInstant(bad).files().forEach(file -> storage.delete(file.path()));
      assertThatThrownBy(write::commit).isInstanceOf(ConflictException.class);
    }
    assertThat(readRows()).containsExactly("a=1", "b=1");
  }

  @Test
  void runningRollbackIsNotTakenOver() {
    requestRollback(second.time());
    revertToInflight(second.time());
    assertThat(runRecovery()).isEmpty();

    clock.advance(PAST_HUDI_HEARTBEAT);
    assertThat(runRecovery()).containsExactly(Recovery.Kind.FINISH_ROLLBACK);
  }

  @Test
  void onlyTheLatestCommitCanBeRolledBack() {
    InstantTime ofLatest = requestRollback(second.time());
    ExternalRollbackValidator.rejectOutOfOrder(table.store(), table.timeline(), ofLatest);
    assertThat(listTimelineFiles(ofLatest)).containsExactly("rollback.requested");

    InstantTime ofOlder = requestRollback(first.time());
    assertThatThrownBy(() ->
            ExternalRollbackValidator.rejectOutOfOrder(table.store(), table.timeline(), ofOlder))
        .hasMessageContaining("the later commits [" + second.time() + "]");
    assertThat(listTimelineFiles(ofOlder)).isEmpty();
  }

  @Test
  void nothingChangesTheTableDuringARestore() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    PlanExecution execution = TextRows.executePlan(table, plan);
    storage.put(getTimelinePath(nextTime() + ".restore.requested"), new byte[0]);
    revertToInflight(second.time());
    clock.advance(Duration.ofDays(2));
    List<TableInstant> before = table.timeline().instants();

    assertThat(runRecovery()).isEmpty();
    assertThatThrownBy(execution::finish).hasMessageContaining("while the restore");
    assertThatThrownBy(execution::close).hasMessageContaining("while the restore");
    assertThatThrownBy(() -> table.beginWrite(Operation.INSERT))
        .hasMessageContaining("while the restore");
    assertThat(table.timeline().instants()).isEqualTo(before);
    assertThat(TextRows.listFilesOf(storage, plan)).isEmpty();
  }

  @Test
  void slowCommitIsNotPublishedIntoATableThatWasTruncatedMeanwhile() {
    Process executor = startProcess("executor");
    PlanExecution execution =
        TextRows.executePlan(executor.table(), TextRows.schedulePlan(table, true, first, second));
    executor
        .storage()
        .onceAfter(
            "list",
            "statements",
            () -> {
              clock.advance(Duration.ofMillis(200));
              byte[] properties = storage.read(TablePaths.PROPERTIES).orElseThrow();
              storage
                  .names(StoragePath.ROOT)
                  .forEach(name -> storage.deleteFolder(StoragePath.of(name)));
              storage.put(TablePaths.PROPERTIES, properties);
            });

    assertThat(execution.finish()).isInstanceOf(Outcome.Aborted.class);
    assertThat(table.timeline().instants()).isEmpty();
  }

  @Test
  void overwrittenTableIsAdoptedAgainDespiteAPlanThatSurvivedTheDeletion() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    StoragePath planFile = getInstant(plan).latestFile().path();
    byte[] planContent = storage.read(planFile).orElseThrow();
    Map<String, String> jobProperties = table.config().properties();
    byte[] plainProperties =
        HudiWriterProperties.removeFrom(table.config(), table.settings()).encode();
    storage.names(StoragePath.ROOT).forEach(name -> storage.deleteFolder(StoragePath.of(name)));
    storage.put(planFile, planContent);
    storage.put(TablePaths.PROPERTIES, plainProperties);

    ExternalWriteCoordinator.on(table).adoptIfReplaced(jobProperties);

    assertThat(table.settings().text(Setting.RETENTION)).isEqualTo("10commits");
    assertThat(ClusteringPlans.on(table).claimPlan(plan).orElseThrow().finish())
        .isInstanceOf(Outcome.Aborted.class);
  }

  @Test
  void commitThatTheMetadataTableHasCompactedCannotBeRolledBack() {
    InstantTime compaction = nextTime();
    storage.put(
        MetadataTable.TIMELINE.resolve(compaction + "_" + compaction + ".commit"), new byte[0]);
    InstantTime rollback = requestRollback(second.time());

    assertThatThrownBy(() ->
            ExternalRollbackValidator.rejectOutOfOrder(table.store(), table.timeline(), rollback))
        .hasMessageContaining("compacted after it");
    assertThat(listTimelineFiles(rollback)).isEmpty();
  }
}
