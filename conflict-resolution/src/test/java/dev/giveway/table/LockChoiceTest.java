package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.format.Setting;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.lock.InProcessLock;
import dev.giveway.lock.LockChoice;
import dev.giveway.lock.LockProvider;
import dev.giveway.lock.LockTimeoutException;
import dev.giveway.storage.Storage;
import dev.giveway.testkit.MemoryStorage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LockChoiceTest extends TableScenario {
  private final AtomicInteger iterationCount = new AtomicInteger();
  private final LockProvider counting =
      timeout -> {
        iterationCount.incrementAndGet();
        return () -> {};
      };

  private Table.Builder withOwnLock(Storage storage) {
    return Table.builder(storage).environment(clock).housekeeping(Housekeeping.NONE).lock(counting);
  }

  private static void chooseLock(Table table, String lock) {
    table.configure(Map.of("lock.provider", lock));
  }

  @Test
  void aLockOfOnesOwnChangesNothingUntilTheTableRecordsIt() {
    Table own = withOwnLock(storage).open();
    List<String> files = listAllFiles();
    assertThat(TextRows.readRows(own)).hasSize(2);
    assertThatThrownBy(() -> own.beginWrite(Operation.INSERT))
        .hasMessageContaining("but lock.provider is storage");
    assertThatThrownBy(() -> chooseLock(table, "custom")).hasMessageContaining("supplies no lock");
    assertThat(listAllFiles()).isEqualTo(files);

    chooseLock(own, "Custom");
    TextRows.insertRows(own, "ams", "c=1");

    assertThat(iterationCount).hasValueGreaterThan(1);
    assertThatThrownBy(() -> table.beginWrite(Operation.INSERT))
        .hasMessageContaining("supplies no lock");
    chooseLock(table, "");
    TextRows.insertRows(table, "ams", "d=1");
    assertThatThrownBy(() -> own.beginWrite(Operation.INSERT))
        .hasMessageContaining("supplies its own lock");
  }

  @Test
  void aTableCreatedWithALockOfOnesOwnRecordsIt() {
    Table created = withOwnLock(new MemoryStorage(clock)).create(TextRows.DEFINITION);
    assertThat(created.settings().get(Setting.LOCK_PROVIDER)).isEqualTo(LockChoice.CUSTOM);
  }

  @Test
  void aLockThatCannotBeTakenIsNotRecorded() {
    assertThatThrownBy(() -> chooseLock(table, "zookeeper://127.0.0.1:1/trips"))
        .hasMessageContaining("Add giveway-zookeeper");
    assertThatThrownBy(() -> chooseLock(table, "zookeper"))
        .hasMessageContaining("'zookeper' is not a lock");
    assertThat(table.settings().get(Setting.LOCK_PROVIDER)).isEqualTo(LockChoice.STORAGE);
    TextRows.insertRows(table, "ams", "c=1");
  }

  @Test
  void aRunningProcessFollowsAChangeBeforeItDecidesAnything() {
    Table running = startProcess("running").table();
    chooseLock(table, "in-process");

    try (LockProvider.Lease held =
        InProcessLock.named(storage.location(), clock).acquire(Duration.ZERO)) {
      assertThatThrownBy(() -> running.beginWrite(Operation.INSERT))
          .isInstanceOf(LockTimeoutException.class);
      InProcessLock.named("another table", clock).acquire(Duration.ZERO).close();
    }

    TextRows.insertRows(running, "ams", "c=1");
    assertThat(storage.names(TablePaths.LOCK)).isEmpty();
  }

  @Test
  void aProcessThatWasRejectedLearnsThatItsLockIsNowTheTables() {
    Table early = withOwnLock(storage).open();
    chooseLock(withOwnLock(storage).open(), "custom");
    TextRows.insertRows(early, "ams", "c=1");
    assertThat(readRows()).contains("c=1");
  }
}
