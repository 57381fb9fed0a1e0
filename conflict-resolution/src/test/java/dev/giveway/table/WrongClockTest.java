package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WrongClockTest extends TableScenario {
  private static final Duration MONTH = Duration.ofDays(30);

  /** Moves the storage's clock too, so that the check passes. */
  private <T> T runAMonthAhead(Supplier<T> action) {
    clock.shiftWallClock(MONTH);
    try {
      return action.get();
    } finally {
      clock.shiftWallClock(MONTH.negated());
    }
  }

  @ParameterizedTest
  @CsvSource({"P30D, 30d ahead of", "PT3M, 3m ahead of", "PT-3M, 3m behind"})
  void skewedProcessIsRejectedAndChangesNothing(Duration skew, String expectedMessage) {
    ManualEnvironment skewed = new ManualEnvironment();
    skewed.shiftWallClock(skew);
    Table other = Table.builder(storage).environment(skewed).open();
    List<String> before = listAllFiles();

    assertThatThrownBy(() -> other.beginWrite(Operation.INSERT))
        .hasMessageContaining(expectedMessage + " the storage's");

    assertThat(listAllFiles()).isEqualTo(before);
    assertThat(TextRows.readRows(other)).isEqualTo(readRows());
  }

  @Test
  void clockThatIsSetDuringATransactionGivesOutNoTime() {
    ManualEnvironment skewed = new ManualEnvironment();
    HookedStorage hooked = new HookedStorage(storage);
    Table other = Table.builder(hooked).environment(skewed).open();
    TextRows.insertRows(other, "ams", "c=1");
    hooked.onceAfter("names", ".hoodie/timeline", () -> skewed.shiftWallClock(MONTH));

    assertThatThrownBy(() -> other.beginWrite(Operation.INSERT))
        .hasMessageContaining("30d ahead of");

    assertThat(table.timeline().pending()).isEmpty();
    skewed.shiftWallClock(MONTH.negated());
    TextRows.insertRows(other, "ams", "d=1");
    assertThat(readRows()).hasSize(4);
  }

  @Test
  void futureCommitStopsWritesUntilItIsAborted() {
    List<String> before = readRows();
    InstantTime future = runAMonthAhead(() -> TextRows.insertRows(table, "ams", "c=1")).time();
    assertThatThrownBy(() -> table.beginWrite(Operation.INSERT))
        .hasMessageContainingAll("the commit " + future, "giveway doctor");

    table.abort(future, "its clock was wrong", Progress.NONE);

    assertThat(readRows()).isEqualTo(before);
    assertThat(TextRows.insertRows(table, "ams", "c=2").time()).isLessThan(future);
    assertThat(readRows()).hasSize(3);
  }

  @Test
  void onlyTheLastFutureCommitCanBeAborted() {
    InstantTime earlier = runAMonthAhead(() -> TextRows.insertRows(table, "ams", "c=1")).time();
    InstantTime later = runAMonthAhead(() -> TextRows.insertRows(table, "ams", "d=1")).time();

    assertThatThrownBy(() -> table.abort(earlier, "", Progress.NONE))
        .hasMessageContaining(later + " is later");
    assertThatThrownBy(() -> table.abort(second.time(), "", Progress.NONE))
        .hasMessageContaining("has completed");
    assertThat(readRows()).hasSize(4);
  }

  @Test
  void futureCommitThatACleanFollowedCannotBeAborted() {
    InstantTime future = runAMonthAhead(() -> TextRows.insertRows(table, "ams", "c=1")).time();
    storage.put(getTimelinePath("20270702000000000.clean.requested"), new byte[0]);

    assertThatThrownBy(() -> table.abort(future, "", Progress.NONE))
        .hasMessageContaining("may have deleted");
    assertThat(readRows()).hasSize(3);
  }

  @Test
  void journalForgetsTheTimeOfAFutureCommitThatWasRemoved() {
    BaseFile future = runAMonthAhead(() -> TextRows.insertRows(table, "ams", "c=1"));
    getInstant(future.time()).files().forEach(file -> storage.delete(file.path()));
    storage.delete(future.path());

    InstantTime next = TextRows.insertRows(startProcess("restarted").table(), "ams", "c=2").time();

    assertThat(next).isStrictlyBetween(second.time(), future.time());
  }

  @Test
  void futurePendingWriteStopsNothingAndIsRolledBack() {
    Process dead = startProcess("dead");
    InstantTime future = runAMonthAhead(() -> dead.table().beginWrite(Operation.INSERT)).instant();
    dead.environment().kill();

    TextRows.insertRows(table, "ams", "c=1");

    assertThat(runRecovery()).containsExactly(Recovery.Kind.ROLL_BACK_DEAD_WRITER);
    assertThat(getInstant(future).state()).isEqualTo(State.ABORTED);
  }
}
