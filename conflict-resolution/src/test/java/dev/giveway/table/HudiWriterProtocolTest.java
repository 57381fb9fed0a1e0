package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.internal.external.ExternalPlanCoordinator;
import dev.giveway.internal.external.ExternalWriteCoordinator;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** The steps that the Hudi adapter takes for a Hudi process, which the journal cannot fence. */
class HudiWriterProtocolTest extends TableScenario {
  private final FakeHudiWriter hudiWriter = new FakeHudiWriter(table);

  private void reserveExternalCommit() {
    storage.put(getTimelinePath(hudiWriter.time() + ".inflight"), new byte[0]);
    CommitMetadata commit =
        new CommitMetadata(
            "UPSERT", List.of(WriteStat.ofDeclaredGroup(first.group())), Map.of(), Map.of());
    ExternalWriteCoordinator.on(table)
        .reserveExternalCommit(hudiWriter.time(), commit, Optional.of(second.time()));
  }

  @Test
  void writerWaitsForAReservedHudiCommitThatLostTheLockAndThenConflicts() {
    Process rival = startProcess("rival");
    try (Write write = rival.table().beginWrite(Operation.UPSERT)) {
      TextRows.addVersion(rival.table(), write, first.group(), "a=rival");
      reserveExternalCommit();
      AtomicBoolean committed = new AtomicBoolean();
      try (Environment.Timer later =
          clock.every(
              Duration.ofSeconds(30),
              () -> {
                if (!committed.getAndSet(true)) {
                  hudiWriter.commit(first, "a=stock");
                }
              })) {
        assertThatThrownBy(write::commit).isInstanceOf(ConflictException.class);
      }
    }
    assertThat(readRows()).containsExactly("a=stock", "b=1");
  }

  @Test
  void nobodyWaitsForAHudiCommitThatWasWithdrawn() {
    reserveExternalCommit();
    table.store().getTransactionManager().releaseReservation(hudiWriter.time());
    Duration before = clock.elapsed();
    TextRows.updateRows(table, first.group(), "a=2");
    assertThat(clock.elapsed()).isEqualTo(before);
  }

  @Test
  void theWaitForADeadHudiProcessEndsWithItsHeartbeat() {
    table.store().getWriterRegistry().registerWriter(hudiWriter.time(), Duration.ofMinutes(2));
    reserveExternalCommit();
    Duration before = clock.elapsed();
    TextRows.updateRows(table, first.group(), "a=2");
    assertThat(clock.elapsed().minus(before)).isBetween(Duration.ofMinutes(2), PAST_HEARTBEAT);
  }

  @Test
  void hudiWriterConflictsWithANewerBaseFileAndCancelsNothing() {
    Commit newer = TextRows.updateRows(table, first.group(), "a=2");
    InstantTime plan =
        TextRows.schedulePlan(table, true, table.snapshot().files().toArray(BaseFile[]::new));
    assertThatThrownBy(this::reserveExternalCommit)
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining(newer.time().value());
    assertThat(getInstant(plan).cancelRequested()).isFalse();
  }

  @Test
  void hudiWriterIsAliveBetweenTwoOfItsHeartbeats() {
    table.configure(Map.of("heartbeat.timeout", "2s"));
    clock.advance(Duration.ofSeconds(90));
    assertThat(runRecovery()).isEmpty();
  }

  @Test
  void eachKindOfExecutorIsRejectedOnTheOthersTable() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    assertThatThrownBy(
            () -> ExternalPlanCoordinator.of(table, plan).claimPlan(State.REQUESTED, false))
        .hasMessageContaining("clustering.executor=hudi");
    table.configure(Map.of("clustering.executor", "hudi"));
    assertThatThrownBy(() -> ClusteringPlans.on(table).claimPlan(plan))
        .hasMessageContaining("clustering.executor is hudi");

    ExternalPlanCoordinator.of(table, plan).claimPlan(State.REQUESTED, false);
    assertThatThrownBy(() ->
            ExternalPlanCoordinator.of(startProcess("second job").table(), plan)
                .claimPlan(State.REQUESTED, false))
        .isInstanceOf(PlanTakenException.class);
  }

  @Test
  void cancelRequestStopsAHudiJobWhoseFailureThenAbortsThePlan() {
    AtomicBoolean jobsStopped = new AtomicBoolean();
    ExternalPlanCoordinator execution = startHudiPlan(() -> jobsStopped.set(true));
    clock.advance(Duration.ofSeconds(1));
    assertThat(jobsStopped).isFalse();

    table.cancel(execution.time(), "an operator asked");
    clock.advance(Duration.ofSeconds(1));
    assertThat(jobsStopped).isTrue();
    assertThatThrownBy(() -> execution.reserveExternalCommit(Optional.empty()))
        .hasMessageContaining("an operator asked");
    assertThat(execution.abortAfterFailure("job cancelled")).isTrue();
    assertThat(getInstant(execution.time()).state()).isEqualTo(State.ABORTED);
  }

  @Test
  void writtenHudiPlanIsAbortedAtItsCommitDeadline() {
    table.configure(Map.of("plan.writer-wait", "5s", "lock.timeout", "5s"));
    ExternalPlanCoordinator execution = startHudiPlan(() -> {});
    execution.markWritten();
    clock.advance(Duration.ofSeconds(14));
    assertThat(getInstant(execution.time()).state()).isEqualTo(State.INFLIGHT);
    clock.advance(Duration.ofSeconds(2));
    assertThat(getInstant(execution.time()).state()).isEqualTo(State.ABORTED);
  }

  private ExternalPlanCoordinator startHudiPlan(Runnable stopJobs) {
    InstantTime plan = TextRows.schedulePlan(table, true, second);
    table.configure(Map.of("clustering.executor", "hudi"));
    storage.put(getTimelinePath(plan + ".clustering.inflight"), new byte[0]);
    ExternalPlanCoordinator execution = ExternalPlanCoordinator.of(table, plan);
    execution.startExecution(false, stopJobs);
    return execution;
  }

  @Test
  void tombstoneStaysWhileAHudiWriterRunsForAtMostAnHour() {
    table.configure(Map.of("abort.grace", "0s"));
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    table.abort(plan, "an operator asked", Progress.NONE);

    assertThat(runRecovery()).isEmpty();
    table.context().rollbackExecutor().retireAborted(List.of(getInstant(plan)));
    assertThat(getInstant(plan).awaitsRetirement()).isTrue();

    clock.advance(Duration.ofMinutes(61));
    storage.put(TablePaths.getHeartbeatPath(hudiWriter.time()), new byte[0]);
    assertThat(runRecovery()).containsExactly(Recovery.Kind.RETIRE);
  }
}
