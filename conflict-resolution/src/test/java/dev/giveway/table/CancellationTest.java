package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.giveway.Environment;
import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.format.CancelRequest;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.storage.StorageException;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CancellationTest extends TableScenario {
  @Test
  void upsertCancelsARequestedPlanAndWritesItsTombstone() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);

    Commit commit = TextRows.updateRows(table, first.group(), "a=2");

    assertThat(commit.cancelledPlans()).containsExactly(plan);
    assertThat(storage.names(TablePaths.CANCEL_REQUESTS))
        .containsExactly(plan + "_" + commit.time() + ".cancel");
    assertThat(listTimelineFiles(plan)).containsExactly("replacecommit.requested");
    assertThat(
            ClusteringPlanMetadata.decode(
                    storage.read(getTimelinePath(plan + ".replacecommit.requested")).orElseThrow())
                .orElseThrow()
                .getInputs())
        .isEmpty();
    assertThat(getInstant(plan))
        .extracting(TableInstant::action, TableInstant::state, TableInstant::cancelRequested)
        .containsExactly(Action.CLUSTERING, State.REQUESTED, true);
    assertThat(ClusteringPlans.on(table).claimPlan(plan)).isEmpty();
    assertThat(getInstant(plan).state()).isEqualTo(State.ABORTED);
    assertThat(readRows()).containsExactly("a=2", "b=1");
  }

  @Test
  void runningPlanSeesTheRequestWithinASecondAndAborts() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    PlanExecution execution = TextRows.executePlan(startProcess("executor").table(), plan);

    Commit commit = TextRows.updateRows(table, first.group(), "a=2");
    assertThat(getInstant(plan).state()).isEqualTo(State.INFLIGHT);
    clock.advance(Duration.ofSeconds(1));

    assertThat(execution.isCancelled()).isTrue();
    assertThat(((Outcome.Aborted) execution.finish()).requestedBy()).isEqualTo(commit.time());
    assertThat(TextRows.listFilesOf(storage, plan)).isEmpty();
    assertThat(storage.names(TablePaths.CANCEL_REQUESTS)).isEmpty();
    assertThat(listTimelineFiles(plan))
        .containsExactly("clustering.aborted", "replacecommit.requested");
    assertThat(
            table
                .store()
                .getInstantReader()
                .readAbortRecord(getInstant(plan))
                .orElseThrow()
                .deletedFiles())
        .hasSize(1);
    assertThat(readRows()).containsExactly("a=2", "b=1");
  }

  @Test
  void declaredGroupsAreExcludedFromNewPlans() {
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      Snapshot before = table.snapshot();
      write.declare(first.group());
      ClusteringPlans.on(table)
          .schedulePlan(
              before,
              reserved -> {
                assertThat(reserved.groups()).containsExactly(first.group());
                return Optional.empty();
              });
      assertThatThrownBy(() -> TextRows.schedulePlan(table, true, first, second))
          .hasMessageContaining("reserved file groups");
    }
  }

  @Test
  void planIsCancelledByAWriterWhoseHeartbeatResumed() {
    Process writer = startProcess("writer");
    Write write = writer.table().beginWrite(Operation.UPSERT);
    write.declare(first.group());
    writer.environment().pause();
    clock.advance(PAST_HEARTBEAT);
    PlanExecution execution =
        TextRows.executePlan(table, TextRows.schedulePlan(table, true, first, second));
    writer.environment().resume();
    clock.advance(Duration.ofSeconds(1));

    assertThat(((Outcome.Aborted) execution.finish()).requestedBy()).isEqualTo(write.instant());
    TextRows.addVersion(table, write, first.group(), "a=2");
    write.commit();
    assertThat(readRows()).containsExactly("a=2", "b=1");
  }

  @Test
  void declareSaysAtOnceThatClusteringCompletedFirst() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      assertThat(TextRows.executePlan(table, plan).finish()).isEqualTo(new Outcome.Completed(plan));

      ConflictException conflict =
          catchThrowableOfType(ConflictException.class, () -> write.declare(first.group()));

      assertThat(conflict.rival()).isEqualTo(plan);
      assertThat(conflict.sharedGroups()).containsExactly(first.group());
      assertThat(conflict.retryable()).isTrue();
    }
    assertThat(readRows()).containsExactly("a=1", "b=1");
  }

  @Test
  void writerThatNeverDeclaredCancelsAtItsCommit() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      TextRows.addVersion(table, write, first.group(), "a=2");
      assertThat(write.commit().cancelledPlans()).containsExactly(plan);
    }
  }

  @Test
  void planThatIsNotCancellableFailsTheWriterAndNoOtherPlanIsCancelled() {
    InstantTime cancellable = TextRows.schedulePlan(table, true, first);
    InstantTime nonCancellable = TextRows.schedulePlan(table, false, second);
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      ConflictException conflict =
          catchThrowableOfType(
              ConflictException.class, () -> write.declare(first.group(), second.group()));
      assertThat(conflict.rival()).isEqualTo(nonCancellable);
      assertThat(conflict.retryable()).isFalse();
    }
    assertThat(getInstant(cancellable).cancelRequested()).isFalse();
    assertThatThrownBy(() -> table.cancel(nonCancellable, ""))
        .hasMessageContaining("not cancellable");
    table.abort(nonCancellable, "in the way", Progress.NONE);
    assertThat(getInstant(nonCancellable).state()).isEqualTo(State.ABORTED);
  }

  @ParameterizedTest
  @EnumSource(names = {"INSERT_OVERWRITE", "INSERT_OVERWRITE_TABLE", "DELETE_PARTITION"})
  void overwritesCancelPlansInTheirPartitionsAndConflictWithNonCancellableOnes(
      Operation operation) {
    InstantTime nonCancellable = TextRows.schedulePlan(table, false, first);
    try (Write write = table.beginWrite(operation)) {
      assertThatThrownBy(() -> write.declarePartitions(List.of("ams")))
          .isInstanceOf(ConflictException.class);
    }
    table.abort(nonCancellable, "", Progress.NONE);
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    PlanExecution execution = TextRows.executePlan(table, plan);

    try (Write write = table.beginWrite(operation)) {
      write.declarePartitions(List.of("ams"));
      assertThat(write.commit().cancelledPlans()).containsExactly(plan);
    }

    assertThat(execution.finish()).isInstanceOf(Outcome.Aborted.class);
    assertThat(readRows()).isEmpty();
  }

  @Test
  void appendNeitherCancelsNorDelaysAPlan() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    try (Write append = table.beginWrite(Operation.INSERT)) {
      TextRows.addNewFile(table, append, "ams", "c=1");
      assertThat(TextRows.executePlan(table, plan).finish()).isInstanceOf(Outcome.Completed.class);
      assertThat(append.commit().cancelledPlans()).isEmpty();
    }
    assertThat(readRows()).containsExactly("a=1", "b=1", "c=1");
  }

  @Test
  void cancellingTwiceChangesNothingAndACompletedPlanIsRejected() {
    InstantTime plan = TextRows.schedulePlan(table, true, first);
    CancelRequest request = table.cancel(plan, "too costly");
    List<String> before = listAllFiles();

    assertThat(table.cancel(plan, "again")).isEqualTo(request);
    assertThat(listAllFiles()).isEqualTo(before);

    InstantTime done = TextRows.schedulePlan(table, true, second);
    TextRows.executePlan(table, done).finish();
    assertThatThrownBy(() -> table.cancel(done, "")).hasMessageContaining("has completed");
    assertThatThrownBy(() -> table.cancel(InstantTime.of("20200101000000000"), ""))
        .hasMessageContaining("no instant 20200101000000000");
  }

  @Test
  void planStaysReadableFromAListingTakenBeforeItsAbort() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    TableInstant listed = getInstant(plan);
    List<FileGroupId> inputs = List.of(first.group(), second.group());

    table.cancel(plan, "why");
    assertThat(
            startProcess("reader")
                .table()
                .store()
                .getInstantReader()
                .readPlan(listed)
                .orElseThrow()
                .getFileGroups())
        .isEqualTo(inputs);
    runRecovery();
    clock.advance(PAST_GRACE);
    runRecovery();

    assertThat(listTimelineFiles(plan)).containsExactly("clustering.aborted");
    assertThat(
            startProcess("reader")
                .table()
                .store()
                .getInstantReader()
                .readPlan(listed)
                .orElseThrow()
                .getFileGroups())
        .isEqualTo(inputs);
    assertThat(
            table
                .store()
                .getInstantReader()
                .readCancelRequest(getInstant(plan))
                .orElseThrow()
                .reason())
        .isEqualTo("why");
  }

  @Test
  void planThatHudiDeletedIsGoneButAStorageFaultIsNot() {
    InstantTime plan = TextRows.schedulePlan(table, true, first);
    TableInstant listed = getInstant(plan);
    Process reader = startProcess("reader");
    reader
        .storage()
        .onceBefore(
            "read",
            "clustering.requested",
            () -> {
              throw new StorageException("503", null);
            });
    assertThatThrownBy(() -> reader.table().store().getInstantReader().readPlan(listed))
        .isInstanceOf(StorageException.class);

    storage.delete(listed.latestFile().path());
    assertThat(reader.table().store().getInstantReader().readPlan(listed)).isEmpty();
  }

  @Test
  void emptyRequestFromAnotherToolCancelsAndTheNextWriterWritesTheTombstone() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    storage.put(
        TablePaths.getCancelRequestPath(plan, InstantTime.of("20270601000000500")), new byte[0]);

    assertThat(TextRows.updateRows(table, first.group(), "a=2").cancelledPlans()).isEmpty();

    assertThat(listTimelineFiles(plan)).containsExactly("replacecommit.requested");
    assertThat(runRecovery()).containsExactly(Recovery.Kind.FINISH_ABORT);
  }

  @Test
  void planWhoseInputChangedWithoutACancelRequestAborts() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    PlanExecution execution = TextRows.executePlan(table, plan);
    FakeHudiWriter hudiWriter = new FakeHudiWriter(table);
    hudiWriter.commit(first, "a=2");

    assertThat(((Outcome.Aborted) execution.finish()).requestedBy()).isEqualTo(hudiWriter.time());
    assertThat(readRows()).containsExactly("a=2", "b=1");
  }

  @Test
  void planWhoseInputChangedBeforeItsClaimAborts() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    new FakeHudiWriter(table).commit(first, "a=2");

    assertThat(TextRows.executePlan(table, plan).finish()).isInstanceOf(Outcome.Aborted.class);
    assertThat(readRows()).containsExactly("a=2", "b=1");
  }

  @Test
  void planWaitsOutsideTheLockForAHudiWriterAndCompletesIfTheyDoNotOverlap() {
    BaseFile elsewhere = TextRows.insertRows(table, "sfo", "c=1");
    PlanExecution execution =
        TextRows.executePlan(table, TextRows.schedulePlan(table, true, first, second));
    FakeHudiWriter hudiWriter = new FakeHudiWriter(table);
    Instant began = clock.now();
    Environment.Timer later =
        clock
            .createProcess("stock")
            .every(
                Duration.ofSeconds(20),
                () -> {
                  TextRows.insertRows(table, "nyc", "d=1");
                  hudiWriter.commit(elsewhere, "c=2");
                });

    assertThat(execution.finish()).isInstanceOf(Outcome.Completed.class);
    later.close();

    assertThat(Duration.between(began, clock.now()))
        .isBetween(Duration.ofSeconds(20), Duration.ofSeconds(22));
    assertThat(readRows()).containsExactly("a=1", "b=1", "c=2", "d=1");
  }

  @Test
  void planIsCancelledByAHudiWriterThatExceedsTheWaitButNotByADeadOne() {
    table.configure(Map.of("plan.writer-wait", "10s"));
    FakeHudiWriter hudiWriter = new FakeHudiWriter(table);
    Outcome outcome =
        TextRows.executePlan(table, TextRows.schedulePlan(table, true, first, second)).finish();
    assertThat(((Outcome.Aborted) outcome).requestedBy()).isEqualTo(hudiWriter.time());

    clock.advance(PAST_HUDI_HEARTBEAT);
    Instant began = clock.now();
    assertThat(
            TextRows.executePlan(table, TextRows.schedulePlan(table, true, first, second)).finish())
        .isInstanceOf(Outcome.Completed.class);
    assertThat(clock.now()).isEqualTo(began);
  }
}
