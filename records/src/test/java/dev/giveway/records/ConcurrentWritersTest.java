package dev.giveway.records;

import static dev.giveway.records.TestTable.BY_CITY;
import static dev.giveway.records.TestTable.createTrips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.giveway.Progress;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConcurrentWritersTest {
  @TempDir Path directory;
  TestTable t;
  final AtomicInteger filesCreated = new AtomicInteger();

  @BeforeEach
  void createTable() {
    t = new TestTable(directory, BY_CITY);
    t.writer.insert(createTrips("a 1 ams old", "b 1 ams old"));
    t.storage.addBeforeHook(
        (operation, path) -> filesCreated.addAndGet(operation.equals("create") ? 1 : 0));
  }

  /** Runs something after the next write has declared, and before it writes its first file. */
  private void runDuringWrite(Runnable action) {
    t.storage.onceBefore("create", ".parquet", action);
  }

  @Test
  void twoUpsertsOfOneNewKeyLeaveOneRow() {
    runDuringWrite(() -> t.createConcurrentWriter().upsert(createTrips("n 1 ams theirs")));
    assertThat(t.writer.upsert(createTrips("n 2 ams ours")).updated()).isOne();
    assertThat(t.readTrips()).containsExactly("a 1 ams old", "b 1 ams old", "n 2 ams ours");
    assertThat(t.table.timeline().pending()).isEmpty();
  }

  @Test
  void upsertsOfDifferentNewKeysDoNotConflict() {
    runDuringWrite(
        () -> t.createConcurrentWriter().upsert(createTrips("m 1 ams", "o 1 ams", "n 1 sfo")));
    t.writer.maxAttempts(1).upsert(createTrips("n 1 ams"));
    assertThat(t.readTrips()).hasSize(6);
  }

  @Test
  void aRetryKeepsTheConcurrentWritersRowsAndReportsEarlierCancellations() {
    InstantTime plan = t.schedulePlan(true);
    runDuringWrite(() -> t.createConcurrentWriter().upsert(createTrips("b 2 ams theirs")));
    assertThat(t.writer.upsert(createTrips("a 2 ams ours")).cancelledPlans()).containsExactly(plan);
    assertThat(filesCreated).hasValue(2);
    assertThat(t.readTrips()).containsExactly("a 2 ams ours", "b 2 ams theirs");
  }

  @Test
  void aPlanIsCancelledBeforeAnyFileIsWritten() {
    InstantTime plan = t.schedulePlan(true);
    AtomicBoolean cancelled = new AtomicBoolean();
    runDuringWrite(() -> cancelled.set(t.table.timeline().find(plan).orElseThrow().isCancelled()));
    t.writer.upsert(createTrips("a 2 ams"));
    assertThat(cancelled).isTrue();
  }

  @Test
  void newKeysAndStaleRowsDoNotCancelAPlan() {
    t.schedulePlan(false);
    assertThat(t.writer.upsert(createTrips("n 1 ams", "a 0 ams")).inserted()).isOne();
  }

  @ParameterizedTest
  @EnumSource(names = "INSERT", mode = EnumSource.Mode.EXCLUDE)
  void everyChangeCancelsAPlanOrFailsAtOnceOnOneThatCannotBe(Operation operation) {
    Supplier<WriteResult> change =
        () ->
            switch (operation) {
              case UPSERT -> t.writer.upsert(createTrips("a 2 ams"));
              case DELETE -> t.writer.delete(createTrips("a 2 ams"));
              case INSERT_OVERWRITE -> t.writer.overwrite(createTrips("z 2 ams"));
              case INSERT_OVERWRITE_TABLE -> t.writer.overwriteTable(createTrips("z 2 sfo"));
              default -> t.writer.dropPartitions(List.of("ams"));
            };
    InstantTime firm = t.schedulePlan(false);
    assertThat(catchThrowableOfType(ConflictException.class, change::get).rival()).isEqualTo(firm);
    assertThat(filesCreated).hasValue(0);
    assertThat(t.table.timeline().instants())
        .filteredOn(instant -> instant.action().equals(Action.ROLLBACK))
        .hasSize(1);

    t.table.abort(firm, "test", Progress.NONE);
    InstantTime yielding = t.schedulePlan(true);
    assertThat(change.get().cancelledPlans()).containsExactly(yielding);
    assertThat(t.readTrips()).doesNotContain("a 1 ams old");
  }

  @Test
  void aRetryKeepsAColumnThatTheConcurrentWriterAdded() {
    Schema wider = TestTable.parseSchema("id:'string'", "ts:'long'", "city:'string'", "tip:?'int'");
    runDuringWrite(() ->
        t.createConcurrentWriter()
            .upsert(Input.of(List.of(TestTable.createRow(wider, "b", 2L, "ams", 7)))));
    t.writer.upsert(createTrips("a 2 ams"));
    assertThat(t.readColumns("id", "ts", "tip")).containsExactly("a 2 null", "b 2 7");
  }

  @Test
  void theLastAttemptsConflictIsThrown() {
    runDuringWrite(() -> t.createConcurrentWriter().upsert(createTrips("b 2 ams")));
    assertThatThrownBy(() -> t.writer.maxAttempts(1).upsert(createTrips("a 2 ams")))
        .isInstanceOf(ConflictException.class);
    assertThat(t.readTrips()).contains("a 1 ams old");
  }

  @Test
  void aStorageFaultRollsTheWriteBack() {
    t.storage.onceBefore(
        "create",
        "sfo/",
        () -> {
          throw new StorageException("disk full", null);
        });
    assertThatThrownBy(
            () -> TableWriter.on(t.table).upsert(createTrips("a 2 ams", "c 1 nyc", "d 1 sfo")))
        .hasMessage("disk full");
    assertThat(t.table.timeline().pending()).isEmpty();
    assertThat(t.storage.names(StoragePath.of("nyc"))).isEmpty();
    assertThat(t.readTrips()).containsExactly("a 1 ams old", "b 1 ams old");
  }

  @Test
  void eightWritersOnOneFileGroupAllCommit() throws Exception {
    String location = directory.resolve("table").toString();
    try (Table table = Table.create(location, BY_CITY)) {
      TableWriter.on(table)
          .insert(
              createTrips(
                  IntStream.range(0, 8).mapToObj(i -> i + " 0 ams").toArray(String[]::new)));
      ExecutorService pool = Executors.newFixedThreadPool(8);
      List<Callable<Void>> writers =
          IntStream.range(0, 8)
              .<Callable<Void>>mapToObj(id ->
                  () -> {
                    try (Table own = Table.open(location)) {
                      for (int ts = 1; ts <= 2; ts++) {
                        TableWriter.on(own)
                            .upsert(createTrips(id + " " + ts + " ams", "shared 2 ams"));
                      }
                    }
                    return null;
                  })
              .toList();
      for (Future<Void> writer : pool.invokeAll(writers)) {
        writer.get();
      }
      pool.shutdown();
      assertThat(TestTable.readColumns(table, "ts")).hasSize(9).containsOnly("2");
    }
  }
}
