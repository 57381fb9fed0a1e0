package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.giveway.Progress;
import dev.giveway.files.DataFileName;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.metadata.RollbackPlan;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecoveryTest extends TableScenario {
  @Test
  void abandonedWriteDeletesAFileWhoseMarkerAnInterruptedRollbackHasRemoved() {
    Process slow = startProcess("slow");
    Write write = slow.table().beginWrite(Operation.INSERT);
    StoragePath late = write.newFile("sfo");
    table.store().getHeartbeats().deleteHeartbeat(write.instant());
    Process maintainer = startProcess("janitor");
    maintainer
        .storage()
        .onceAfter(
            "deleteFolder",
            write.instant().value(),
            () -> {
              throw new IllegalStateException("killed");
            });
    assertThatThrownBy(() -> Recovery.on(maintainer.table()).runSteps(step -> true))
        .hasMessage("killed");

    TextRows.createFile(storage, late, List.of("z=1"));
    write.abandon();

    assertThat(table.timeline().find(write.instant())).isEmpty();
    assertThat(TextRows.listFilesOf(storage, write.instant())).isEmpty();
  }

  @Test
  void killedExecutorWithARequestPendingIsAbortedOnceItsHeartbeatExpires() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    Process executor = startProcess("executor");
    TextRows.executePlan(executor.table(), plan);
    executor.environment().kill();
    TextRows.updateRows(table, first.group(), "a=2");

    assertThat(runRecovery()).isEmpty();
    clock.advance(PAST_HEARTBEAT);
    assertThat(runRecovery()).containsExactly(Recovery.Kind.FINISH_ABORT);

    assertThat(getInstant(plan).state()).isEqualTo(State.ABORTED);
    assertThat(TextRows.listFilesOf(storage, plan)).isEmpty();
    assertThat(table.timeline().pending()).isEmpty();
    assertThat(readRows()).containsExactly("a=2", "b=1");
  }

  @Test
  void abortWaitsForADeadExecutorsHeartbeatToExpire() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    Process executor = startProcess("executor");
    TextRows.executePlan(executor.table(), plan);
    executor.environment().kill();
    Instant killed = clock.now();

    assertThat(table.abort(plan, "stuck", Progress.NONE).request().reason()).isEqualTo("stuck");

    assertThat(Duration.between(killed, clock.now())).isGreaterThanOrEqualTo(Duration.ofMinutes(2));
    assertThat(getInstant(plan).state()).isEqualTo(State.ABORTED);
  }

  @Test
  void secondExecutorIsToldWhoRunsThePlan() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    TextRows.executePlan(startProcess("job-7").table(), plan);

    assertThatThrownBy(() -> ClusteringPlans.on(table).claimPlan(plan))
        .hasMessageContaining("being run by job-7");
  }

  @Test
  void executorThatWakesAfterItsAbortCanNeitherCommitNorHarmTheNextPlan() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    Process sleeper = startProcess("sleeper");
    PlanExecution stale = TextRows.executePlan(sleeper.table(), plan);
    sleeper.environment().pause();
    clock.advance(PAST_HEARTBEAT);
    assertThat(runRecovery()).containsExactly(Recovery.Kind.ABORT_CRASHED_PLAN);
    TextRows.executePlan(table, TextRows.schedulePlan(table, true, first, second)).finish();

    stale.add(TextRows.createFile(storage, stale.newFile("ams"), List.of("a=1")));

    assertThat(stale.finish()).isInstanceOf(Outcome.Aborted.class);
    assertThat(TextRows.listFilesOf(storage, plan)).isEmpty();
    assertThat(readRows()).containsExactly("a=1", "b=1");
  }

  @Test
  void retirementWaitsForTheGracePeriodAndDeletesLateFiles() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    table.abort(plan, "", Progress.NONE);
    storage.put(DataFileName.createBaseFilePath(FileGroupId.of("ams", "late"), plan), new byte[1]);

    clock.advance(Duration.ofMinutes(9));
    assertThat(runRecovery()).isEmpty();
    clock.advance(Duration.ofMinutes(2));
    assertThat(runRecovery()).containsExactly(Recovery.Kind.RETIRE);

    assertThat(TextRows.listFilesOf(storage, plan)).isEmpty();
    assertThat(listTimelineFiles(plan)).containsExactly("clustering.aborted");
  }

  @Test
  void deadWriterLosesMarkedAndUnmarkedFilesAndItsCommitIsRejected() {
    Process writer = startProcess("writer");
    Write write = writer.table().beginWrite(Operation.INSERT);
    TextRows.addNewFile(table, write, "ams", "c=1");
    storage.put(
        DataFileName.createBaseFilePath(FileGroupId.of("2027/06", "unmarked"), write.instant()),
        new byte[1]);
    writer.environment().pause();
    clock.advance(PAST_HEARTBEAT);

    assertThat(runRecovery()).containsExactly(Recovery.Kind.ROLL_BACK_DEAD_WRITER);

    assertThat(TextRows.listFilesOf(storage, write.instant())).isEmpty();
    assertThat(listTimelineFiles(write.instant()))
        .containsExactly("commit.aborted", "commit.requested");
    assertThatThrownBy(write::commit)
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("rolled back");
  }

  @Test
  void writerIsRejectedFromTheMomentItsRollbackIsDecided() {
    Process writer = startProcess("writer");
    Write write = writer.table().beginWrite(Operation.INSERT);
    TextRows.addNewFile(table, write, "ams", "c=1");
    writer.environment().pause();
    clock.advance(PAST_HEARTBEAT);
    Process maintainer = startProcess("janitor");
    List<Throwable> rejections = new ArrayList<>();
    maintainer
        .storage()
        .onceBefore(
            "delete",
            ".parquet",
            () -> rejections.add(catchThrowableOfType(ConflictException.class, write::commit)));

    Recovery.on(maintainer.table()).runSteps(step -> true);

    assertThat(rejections).singleElement().isNotNull();
    assertThat(readRows()).containsExactly("a=1", "b=1");
  }

  @Test
  void writerThatCommitsAfterBeingListedAsDeadIsLeftAlone() {
    Process writer = startProcess("writer");
    Write write = writer.table().beginWrite(Operation.INSERT);
    TextRows.addNewFile(table, write, "ams", "c=1");
    writer.environment().pause();
    clock.advance(PAST_HEARTBEAT);

    List<Recovery.Step> taken = Recovery.on(table).runSteps(step -> write.commit() != null);

    assertThat(taken).isEmpty();
    assertThat(readRows()).containsExactly("a=1", "b=1", "c=1");
  }

  @Test
  void liveWriterIsLeftAloneHoweverLongItTakes() {
    try (Write write = startProcess("writer").table().beginWrite(Operation.INSERT)) {
      clock.advance(Duration.ofHours(1));
      assertThat(runRecovery()).isEmpty();
      assertThatThrownBy(() -> table.abort(write.instant(), "", Progress.NONE))
          .hasMessageContaining("owner is alive");
    }
  }

  @Test
  void forgottenPlanIsAbortedAfterItsExpiryAndNotBefore() {
    InstantTime plan = TextRows.schedulePlan(table, false, first, second);
    clock.advance(Duration.ofHours(23));
    assertThat(runRecovery()).isEmpty();
    clock.advance(Duration.ofHours(2));
    assertThat(runRecovery()).containsExactly(Recovery.Kind.ABORT_EXPIRED_PLAN);
    assertThat(getInstant(plan).state()).isEqualTo(State.ABORTED);
  }

  @Test
  void hudiRollbackThatDiedAfterRemovingItsTargetIsFinishedOnce() {
    InstantTime target = InstantTime.of("20270601000000100");
    InstantTime rollback = InstantTime.of("20270601000000101");
    storage.put(
        DataFileName.createBaseFilePath(FileGroupId.of("ams", "left"), target), new byte[1]);
    storage.put(
        getTimelinePath(rollback + ".rollback.requested"),
        new RollbackPlan(target, Action.COMMIT, List.of()).encode("file:/elsewhere"));

    assertThat(runRecovery()).as("while its job may be running").isEmpty();
    clock.advance(PAST_HUDI_HEARTBEAT);
    assertThat(runRecovery()).containsExactly(Recovery.Kind.FINISH_ROLLBACK);

    assertThat(getInstant(rollback).state()).isEqualTo(State.COMPLETED);
    assertThat(TextRows.listFilesOf(storage, target)).isEmpty();
  }

  @Test
  void corruptPlanRejectsWritesByNameUntilItIsAborted() {
    InstantTime plan = TextRows.schedulePlan(table, true, first);
    storage.put(getTimelinePath(plan + ".clustering.requested"), new byte[0]);
    Table fresh = startProcess("fresh").table();
    List<String> before = listAllFiles();

    assertThatThrownBy(() -> fresh.beginWrite(Operation.UPSERT))
        .hasMessageContaining(plan + ".clustering.requested is empty");
    assertThat(listAllFiles()).isEqualTo(before);

    fresh.abort(plan, "damaged", Progress.NONE);
    TextRows.updateRows(fresh, first.group(), "a=2");
    assertThat(readRows()).containsExactly("a=2", "b=1");
  }
}
