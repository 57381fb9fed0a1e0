package dev.giveway.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.internal.layout.TablePaths;
import dev.giveway.journal.CommitUnknownException;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A process stalls or fails at the worst moment, with the lock held. */
class FencingTest extends TableScenario {
  private static final Duration PAST_LEASE = Duration.ofSeconds(20);

  private final Process slow = startProcess("slow");

  private Write beginUpdateOfFirstFile() {
    Write write = slow.table().beginWrite(Operation.UPSERT);
    write.declare(first.group());
    TextRows.addVersion(table, write, first.group(), "a=slow");
    return write;
  }

  private void stallAndRun(Runnable meanwhile) {
    slow.environment().pause();
    clock.advance(PAST_LEASE);
    meanwhile.run();
  }

  private static void fail() {
    throw new StorageException("connection reset", null);
  }

  @Test
  void holderStalledPastItsLeaseCannotOverwriteALaterCommit() {
    try (Write write = beginUpdateOfFirstFile()) {
      slow.storage()
          .onceBefore(
              "createIfAbsent",
              "journal",
              () -> stallAndRun(() -> TextRows.updateRows(table, first.group(), "a=quick")));

      assertThatThrownBy(write::commit).isInstanceOf(ConflictException.class);
    }
    assertThat(readRows()).containsExactly("a=quick", "b=1");
  }

  @Test
  void executorStalledPastItsLeaseCannotCompleteACancelledPlan() {
    PlanExecution execution =
        TextRows.executePlan(slow.table(), TextRows.schedulePlan(table, true, first, second));
    slow.storage()
        .onceBefore(
            "createIfAbsent",
            "journal",
            () -> stallAndRun(() -> TextRows.updateRows(table, first.group(), "a=2")));

    assertThat(execution.finish()).isInstanceOf(Outcome.Aborted.class);
    assertThat(readRows()).containsExactly("a=2", "b=1");
  }

  @Test
  void nextHolderFinishesADecisionWhoseAuthorStalled() {
    Write write = beginUpdateOfFirstFile();
    try (Write rival = table.beginWrite(Operation.UPSERT)) {
      TextRows.addVersion(table, rival, first.group(), "a=rival");
      slow.storage()
          .onceAfter(
              "createIfAbsent",
              "journal",
              () ->
                  stallAndRun(() ->
                      assertThatThrownBy(rival::commit).isInstanceOf(ConflictException.class)));
      write.commit();
    }
    assertThat(readRows()).containsExactly("a=slow", "b=1");
  }

  @Test
  void stalledAuthorDoesNotPublishASecondTime() {
    Write write = beginUpdateOfFirstFile();
    slow.storage()
        .onceAfter(
            "createIfAbsent",
            "journal",
            () ->
                stallAndRun(() -> {
                  TextRows.insertRows(table, "sfo", "c=1");
                  getInstant(write.instant()).files().forEach(file -> storage.delete(file.path()));
                }));

    write.commit();

    assertThat(listTimelineFiles(write.instant())).isEmpty();
  }

  @Test
  void commitWhoseReplyWasLostSucceeds() {
    Write write = beginUpdateOfFirstFile();
    slow.storage().onceAfter("createIfAbsent", "journal", FencingTest::fail);

    assertThat(write.commit().time()).isEqualTo(write.instant());
    assertThat(readRows()).containsExactly("a=slow", "b=1");
  }

  @Test
  void slotOfAFailedEntryIsFilledSoThatItCannotBeWrittenLate() {
    Write write = beginUpdateOfFirstFile();
    List<StoragePath> slots = new ArrayList<>();
    slow.storage()
        .addBeforeHook((operation, path) -> {
          if (operation.equals("createIfAbsent") && slots.add(path) && slots.size() == 1) {
            fail();
          }
        });

    write.commit();

    assertThat(new String(storage.read(slots.get(0)).orElseThrow(), UTF_8))
        .contains("\"effects\":[]");
    assertThat(readRows()).containsExactly("a=slow", "b=1");
  }

  @Test
  void unknownOutcomeDeletesNothingAndRecoveryPublishesTheCommit() {
    try (Write write = beginUpdateOfFirstFile()) {
      slow.storage()
          .onceAfter(
              "createIfAbsent",
              "journal",
              () -> {
                slow.storage().addBeforeHook((operation, path) -> fail());
                fail();
              });
      assertThatThrownBy(write::commit)
          .isInstanceOf(CommitUnknownException.class)
          .hasMessageContaining(write.instant().value());
      slow.storage().clearHooks();
    }
    runRecovery();
    assertThat(readRows()).containsExactly("a=slow", "b=1");
  }

  @Test
  void dataAndEntryAreSyncedBeforeTheCommitIsPublishedAndItBeforeItIsAcknowledged() {
    Write write = beginUpdateOfFirstFile();
    List<String> calls = new ArrayList<>();
    slow.storage()
        .addBeforeHook((operation, path) -> {
          if (Set.of("sync", "createIfAbsent", "move").contains(operation)) {
            calls.add(
                operation
                    + " "
                    + path.value().replaceAll(".*(parquet|staging|journal|timeline).*", "$1"));
          }
        });

    write.commit();

    assertThat(calls)
        .containsExactly(
            "sync parquet",
            "sync staging",
            "createIfAbsent journal",
            "sync journal",
            "move timeline",
            "sync timeline");
  }

  @Test
  void stagedFilesAreClearedOnlyOnceTheirSlotIsSettled() {
    Write write = beginUpdateOfFirstFile();
    slow.storage()
        .onceBefore(
            "createIfAbsent",
            "journal",
            () -> {
              clock.shiftWallClock(Duration.ofMinutes(1));
              assertThat(table.store().getJournal().clearStaging(Instant.EPOCH)).isZero();
            });
    write.commit();
    assertThat(readRows()).containsExactly("a=slow", "b=1");

    storage.put(TablePaths.STAGING.resolve("1_lost_0"), new byte[0]);
    assertThat(table.store().getJournal().clearStaging(Instant.EPOCH)).isOne();
  }

  @Test
  void anyFailureOfADecisionThatWasOvertakenIsVoid() {
    AtomicInteger runs = new AtomicInteger();
    int result =
        table
            .store()
            .getJournal()
            .runTransaction(
                "a stalled decision",
                entry -> {
                  if (runs.incrementAndGet() == 1) {
                    TextRows.updateRows(startProcess("rival").table(), first.group(), "a=2");
                    throw new IllegalStateException("it read a file that has gone since");
                  }
                  return runs.get();
                });
    assertThat(result).isEqualTo(2);
  }
}
