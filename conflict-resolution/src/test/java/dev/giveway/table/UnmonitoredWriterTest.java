package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Progress;
import dev.giveway.files.DataFileName;
import dev.giveway.internal.external.ExternalWriteCoordinator;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.timeline.MetadataTable;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hudi's writers that send no heartbeat, or send one by settings of their own. */
class UnmonitoredWriterTest extends TableScenario {
  private InstantTime beginWithoutHeartbeat() {
    InstantTime time = new FakeHudiWriter(table).time();
    table.store().getHeartbeats().deleteHeartbeat(time);
    return time;
  }

  @Test
  void writeWithoutHeartbeatIsRolledBackOnlyAfterADayWithoutActivity() {
    InstantTime time = beginWithoutHeartbeat();
    clock.advance(Duration.ofHours(23));
    assertThat(runRecovery()).isEmpty();

    table
        .store()
        .getMarkers()
        .createMarker(time, DataFileName.createBaseFilePath(first.group(), time), true);
    clock.advance(Duration.ofHours(23));
    assertThat(runRecovery()).isEmpty();

    clock.advance(Duration.ofHours(2));
    assertThat(runRecovery()).containsExactly(Recovery.Kind.ROLL_BACK_DEAD_WRITER);
  }

  @Test
  void operatorCanAbortAWriteWithoutHeartbeatAtOnce() {
    InstantTime time = beginWithoutHeartbeat();
    table.abort(time, "its job has stopped", Progress.NONE);
    assertThat(getInstant(time).state()).isEqualTo(State.ABORTED);
  }

  @Test
  void planDoesNotCommitWhileAWriteWithoutHeartbeatIsPending() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    FakeHudiWriter writer = new FakeHudiWriter(table);
    table.store().getHeartbeats().deleteHeartbeat(writer.time());

    assertThat(TextRows.executePlan(table, plan).finish()).isInstanceOf(Outcome.Aborted.class);
    writer.commit(first, "a=2");

    assertThat(readRows()).containsExactly("a=2", "b=1");
  }

  @Test
  void planDoesNotCommitOverAWriteThatBeginsDuringItsCommit() {
    Process executor = startProcess("executor");
    PlanExecution execution =
        TextRows.executePlan(executor.table(), TextRows.schedulePlan(table, true, first, second));
    // The statements are listed after the timeline, in the plan's last transaction.
    executor.storage().onceAfter("list", "statements", this::beginWithoutHeartbeat);

    assertThat(execution.finish()).isInstanceOf(Outcome.Aborted.class);
  }

  @Test
  void adoptionRejectsATableWithARecentWrite() {
    table.release();
    InstantTime time = beginWithoutHeartbeat();
    clock.advance(Duration.ofSeconds(3));
    assertThatThrownBy(table::adopt)
        .hasMessageContaining(time + " began 2s ago and may still be running");

    clock.advance(PAST_HUDI_HEARTBEAT);
    assertThat(table.adopt()).isTrue();
    assertThat(runRecovery()).isEmpty();
  }

  @Test
  void hudiWriterThatRegisteredNothingGetsTenMissedBeats() {
    new FakeHudiWriter(table);
    clock.advance(Duration.ofMinutes(9));
    assertThat(runRecovery()).isEmpty();
    clock.advance(Duration.ofMinutes(2));
    assertThat(runRecovery()).containsExactly(Recovery.Kind.ROLL_BACK_DEAD_WRITER);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 45})
  void hudiWriterGetsTheTimeoutThatItRegistered(int minutes) {
    InstantTime time = new FakeHudiWriter(table).time();
    table.store().getWriterRegistry().registerWriter(time, Duration.ofMinutes(minutes));
    clock.advance(Duration.ofMinutes(minutes).minusSeconds(1));
    assertThat(runRecovery()).isEmpty();
    clock.advance(Duration.ofSeconds(2));
    assertThat(runRecovery()).containsExactly(Recovery.Kind.ROLL_BACK_DEAD_WRITER);

    ExternalWriteCoordinator.cleanRegistry(table);
    assertThat(table.store().getWriterRegistry().findHeartbeatTimeout(time)).isEmpty();
  }

  @Test
  void registeredWriterThatRemovedItsHeartbeatIsDeadAtOnce() {
    table
        .store()
        .getWriterRegistry()
        .registerWriter(beginWithoutHeartbeat(), Duration.ofMinutes(2));
    assertThat(runRecovery()).containsExactly(Recovery.Kind.ROLL_BACK_DEAD_WRITER);
  }

  @Test
  void planWaitsForASqlStatementUntilItExpires() {
    ExternalWriteCoordinator.on(table).registerStatement();
    Duration before = clock.elapsed();
    assertThat(
            TextRows.executePlan(table, TextRows.schedulePlan(table, true, first, second)).finish())
        .isInstanceOf(Outcome.Completed.class);
    assertThat(clock.elapsed().minus(before)).isBetween(Duration.ofMinutes(2), PAST_HEARTBEAT);
  }

  @Test
  void hudiCommitToAFileGroupThatWasReplacedBeforeItBeganIsRejected() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    TextRows.executePlan(table, plan).finish();
    InstantTime time = new FakeHudiWriter(table).time();

    assertThatThrownBy(() -> reserveExternalCommit(time, plan))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining(plan.value());
  }

  @Test
  void hudiCommitWhoseClockIsBehindTheTimelineIsRejected() {
    InstantTime time = new FakeHudiWriter(table).time();
    InstantTime ahead = InstantTime.at(clock.now().plus(Duration.ofHours(9)), ZoneOffset.UTC);
    storage.put(MetadataTable.TIMELINE.resolve(ahead + "_" + ahead + ".commit"), new byte[0]);

    assertThatThrownBy(() -> reserveExternalCommit(time, second.time()))
        .hasMessageContaining(ahead + ", which is ahead of this clock");
  }

  private void reserveExternalCommit(InstantTime time, InstantTime lastSeen) {
    storage.put(getTimelinePath(time + ".inflight"), new byte[0]);
    CommitMetadata commit =
        new CommitMetadata(
            "UPSERT", List.of(WriteStat.ofDeclaredGroup(first.group())), Map.of(), Map.of());
    ExternalWriteCoordinator.on(table).reserveExternalCommit(time, commit, Optional.of(lastSeen));
  }
}
