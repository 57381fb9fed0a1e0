package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.journal.CommitUnknownException;
import dev.giveway.storage.StorageException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReceiptTest extends TableScenario {
  private static final Receipt SEVENTH = new Receipt("job", 7);

  private static void insertRow(Table table, Receipt receipt, String row) {
    try (Write write = table.beginWrite(Operation.INSERT)) {
      write.once(receipt);
      TextRows.addNewFile(table, write, "ams", row);
      write.commit();
    }
  }

  @Test
  void aNumberAndThoseBelowItCommitOnce() {
    assertThat(table.hasCommitted(SEVENTH)).isFalse();
    insertRow(table, SEVENTH, "c=1");

    for (Receipt used : List.of(SEVENTH, new Receipt("job", 6))) {
      assertThat(table.hasCommitted(used)).isTrue();
      assertThatThrownBy(() -> insertRow(table, used, "c=2"))
          .isInstanceOf(AlreadyCommittedException.class);
    }
    insertRow(table, new Receipt("job", 8), "d=1");
    insertRow(table, new Receipt("other", 1), "e=1");

    assertThat(readRows()).containsExactly("a=1", "b=1", "c=1", "d=1", "e=1");
  }

  @Test
  void aProcessThatStallsPastItsCheckCannotCommitASecondTime() {
    Process zombie = startProcess("zombie");
    try (Write write = zombie.table().beginWrite(Operation.INSERT)) {
      write.once(SEVENTH);
      TextRows.addNewFile(zombie.table(), write, "ams", "c=1");
      zombie
          .storage()
          .onceBefore(
              "createIfAbsent",
              "journal",
              () -> {
                zombie.environment().pause();
                clock.advance(Duration.ofSeconds(30));
                insertRow(table, SEVENTH, "c=1");
              });
      assertThatThrownBy(write::commit).isInstanceOf(AlreadyCommittedException.class);
    }

    assertThat(readRows()).containsExactly("a=1", "b=1", "c=1");
  }

  @Test
  void aCommitWhoseOutcomeWasUnknownIsFound() {
    Process dying = startProcess("dying");
    dying
        .storage()
        .addBeforeHook((operation, path) -> {
          if (operation.equals("move") && path.value().contains("receipts")) {
            throw new StorageException("down", new IOException());
          }
        });
    assertThatThrownBy(() -> insertRow(dying.table(), SEVENTH, "c=1"))
        .isInstanceOf(CommitUnknownException.class);

    assertThat(table.hasCommitted(SEVENTH)).isTrue();
    assertThat(readRows()).containsExactly("a=1", "b=1", "c=1");
  }

  @Test
  void aWriteThatFailsLeavesNoReceipt() {
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      write.once(SEVENTH);
      TextRows.addVersion(table, write, first.group(), "a=2");
      TextRows.updateRows(table, first.group(), "a=3");
      assertThatThrownBy(write::commit).isInstanceOf(ConflictException.class);
    }

    assertThat(table.hasCommitted(SEVENTH)).isFalse();
  }

  @Test
  void aProducerCannotNameAnotherFile() {
    assertThatThrownBy(() -> new Receipt("../lock", 1)).hasMessageContaining("producer must be");
  }
}
