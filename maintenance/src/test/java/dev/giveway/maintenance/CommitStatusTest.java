package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.giveway.journal.CommitUnknownException;
import dev.giveway.storage.StorageException;
import dev.giveway.table.CommitStatus;
import dev.giveway.table.Operation;
import dev.giveway.table.TextRows;
import dev.giveway.table.Write;
import dev.giveway.timeline.InstantTime;
import org.junit.jupiter.api.Test;

class CommitStatusTest extends LifecycleScenario {
  /** Commits a row while every {@code failingOperation} fails. */
  private InstantTime commitWithUnknownOutcome(String failingOperation) {
    Process writer = startProcess("writer");
    try (Write write = writer.table().beginWrite(Operation.INSERT)) {
      TextRows.addNewFile(writer.table(), write, "ams", "c=1");
      writer
          .storage()
          .addBeforeHook((operation, path) -> {
            if (operation.equals(failingOperation) && !path.value().contains("/lock")) {
              throw new StorageException("unreachable", null);
            }
          });
      CommitUnknownException unknown =
          catchThrowableOfType(CommitUnknownException.class, write::commit);
      assertThat(unknown).hasMessageContaining("commit-status TABLE " + write.instant());
      return unknown.getInstant().orElseThrow();
    }
  }

  private void archivePast(InstantTime time) {
    clock.advance(PAST_GRACE);
    commitToOtherPartition(5);
    runMaintenance();
    assertThat(table.timeline().start().orElseThrow()).isGreaterThan(time);
  }

  @Test
  void decidedCommitIsCommittedBeforeAndAfterArchival() {
    InstantTime time = commitWithUnknownOutcome("move");
    assertThat(getInstant(time).isPending()).isTrue();

    assertThat(table.getCommitStatus(time)).isEqualTo(CommitStatus.COMMITTED);
    archivePast(time);
    assertThat(table.getCommitStatus(time)).isEqualTo(CommitStatus.COMMITTED);
    assertThat(readRows()).containsOnlyOnce("c=1");
  }

  @Test
  void undecidedCommitIsPendingUntilItIsRolledBack() {
    InstantTime time = commitWithUnknownOutcome("createIfAbsent");

    assertThat(table.getCommitStatus(time)).isEqualTo(CommitStatus.PENDING);
    clock.advance(PAST_HEARTBEAT);
    runMaintenance();
    assertThat(table.getCommitStatus(time)).isEqualTo(CommitStatus.NOT_COMMITTED);
    archivePast(time);
    assertThat(table.getCommitStatus(time)).isEqualTo(CommitStatus.NOT_COMMITTED);
    assertThat(readRows()).doesNotContain("c=1");
  }

  @Test
  void writeThatLeftOnlyARollbackDidNotCommit() {
    Write write = table.beginWrite(Operation.INSERT);
    write.abandon();

    assertThat(table.getCommitStatus(write.instant())).isEqualTo(CommitStatus.NOT_COMMITTED);
    archivePast(write.instant());
    assertThat(table.getCommitStatus(write.instant())).isEqualTo(CommitStatus.NOT_COMMITTED);
  }

  @Test
  void instantWithoutARecordHasNoStatus() {
    archivePast(first.time());
    storage.deleteFolder(table.config().getLayout().getHistoryDirectory());

    assertThatThrownBy(() -> table.getCommitStatus(first.time()))
        .hasMessageContainingAll("Cannot tell", first.time().value(), storage.location());
    assertThatThrownBy(() -> table.getCommitStatus(InstantTime.of("29990101000000000")))
        .hasMessageContaining("Cannot tell");
  }

  @Test
  void cleanHasNoCommitStatus() {
    clusterFiles(first, second);
    runMaintenance();

    assertThatThrownBy(() -> table.getCommitStatus(table.timeline().instants().getLast().time()))
        .hasMessageContaining("it is a clean");
  }
}
