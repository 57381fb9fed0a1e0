package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import dev.giveway.files.BaseFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.journal.CommitUnknownException;
import dev.giveway.storage.Storage;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Operation;
import dev.giveway.table.PlanExecution;
import dev.giveway.table.Table;
import dev.giveway.table.TextRows;
import dev.giveway.table.Write;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/**
 * Simulates a power failure at every storage call, and keeps a seeded part of what was not synced.
 */
class PowerFailureTest {
  private static final int OUTCOMES_PER_FAILURE = 4;
  private static final Duration PAST_GRACE = Duration.ofMinutes(11);

  private final Random random = new Random(1);

  /** Two processes alternate on a table, and record the results that were acknowledged. */
  private static final class Workload {
    final ManualEnvironment clock = new ManualEnvironment(7);
    final VolatileDisk disk = new VolatileDisk(clock);
    final Table one;
    final Table other;
    final List<InstantTime> cancelled = new ArrayList<>();
    List<String> acknowledged = List.of();
    List<String> attempted = List.of();

    Workload() {
      one = createBuilder(disk, clock.createProcess("one")).create(TextRows.DEFINITION);
      one.configure(
          Map.of("archive.keep", "2", "housekeeping.min-age", "0", "retention", "1commit"));
      other = createBuilder(disk, clock.createProcess("other")).open();
    }

    /** Returns false if the disk halted it. */
    boolean runFor(int calls) {
      disk.haltAfter(calls);
      try {
        runSteps();
        return true;
      } catch (VolatileDisk.Halt halt) {
        return false;
      } catch (CommitUnknownException e) {
        assertThat(e).hasCauseInstanceOf(VolatileDisk.Halt.class);
        return false;
      }
    }

    private void runSteps() {
      BaseFile a = runWrite(() -> TextRows.insertRows(one, "ams", "a=1"), "a=1");
      BaseFile b = runWrite(() -> TextRows.insertRows(other, "ams", "b=1"), "a=1", "b=1");
      Write abandoned = other.beginWrite(Operation.INSERT);
      TextRows.addNewFile(other, abandoned, "nyc", "z=1");
      abandoned.abandon();
      PlanExecution overtaken = TextRows.executePlan(one, TextRows.schedulePlan(one, true, a, b));
      cancelled.addAll(
          runWrite(() -> TextRows.updateRows(other, a.group(), "a=2"), "a=2", "b=1")
              .cancelledPlans());
      overtaken.finish();
      other
          .store()
          .getTransactionManager()
          .runTransaction(
              "an entry with no effects",
              transaction -> {
                transaction.fence();
                return true;
              });
      BaseFile[] files = one.snapshot().files().toArray(BaseFile[]::new);
      TextRows.executePlan(one, TextRows.schedulePlan(one, true, files)).finish();
      runWrite(() -> TextRows.insertRows(other, "sfo", "c=1"), "a=2", "b=1", "c=1");
      runWrite(() -> TextRows.insertRows(one, "sfo", "d=1"), "a=2", "b=1", "c=1", "d=1");
      clock.advance(PAST_GRACE);
      assertThat(Maintenance.on(other).run().archived()).hasSizeGreaterThan(3);
    }

    private <T> T runWrite(Supplier<T> step, String... rowsAfter) {
      attempted = List.of(rowsAfter);
      T result = step.get();
      acknowledged = attempted;
      return result;
    }
  }

  @Test
  void whatWasAcknowledgedLastsAndNothingElseAppears() {
    int calls = 0;
    for (boolean whole = false; !whole; calls++) {
      Workload workload = new Workload();
      whole = workload.runFor(calls);
      for (int outcome = 0; outcome < OUTCOMES_PER_FAILURE; outcome++) {
        verifyTable(workload, "cut after " + calls + " calls");
      }
    }
    assertThat(calls).isGreaterThan(200);
  }

  /** The next process finishes the dead one's entry, and must sync what that one had not. */
  @Test
  void powerFailureAfterAKillLosesNothing() {
    int calls = 0;
    for (boolean whole = false; !whole; calls++) {
      Workload workload = new Workload();
      whole = workload.runFor(calls);
      workload.disk.haltAfter(Integer.MAX_VALUE);
      Table next = createBuilder(workload.disk, workload.clock.createProcess("next")).open();
      TextRows.insertRows(next, "lhr", "e=1");
      workload.acknowledged = TextRows.readRows(next);
      workload.attempted = workload.acknowledged;
      verifyTable(workload, "kill after " + calls + " calls");
    }
  }

  private void verifyTable(Workload workload, String when) {

    ManualEnvironment clock = new ManualEnvironment(8);
    clock.advance(Duration.ofDays(1));
    Storage disk = workload.disk.simulatePowerFailure(random, clock);
    Table table = createBuilder(disk, clock).open();
    assertThat(TextRows.readRows(table))
        .as("%s, before any replay", when)
        .isIn(workload.acknowledged, workload.attempted);
    List<Long> slots =
        disk.names(TablePaths.JOURNAL.resolve("0")).stream()
            .map(name -> Long.valueOf(name.replace(".json", "")))
            .toList();
    assertThat(Collections.max(slots)).as("%s, the last entry", when).isEqualTo(slots.size());

    table.store().getJournal().replayPendingEntry();
    List<String> rows = TextRows.readRows(table);
    assertThat(rows).as(when).isIn(workload.acknowledged, workload.attempted);
    assertThat(table.timeline().pending())
        .as("%s, the cancelled plans", when)
        .noneMatch(plan -> workload.cancelled.contains(plan.time()) && !plan.isCancelled());

    // Archival passes every instant, which would show any file that has outlived its instant.
    for (int pass = 0; pass < 3; pass++) {
      clock.advance(Duration.ofDays(2));
      TextRows.insertRows(table, "empty");
      TextRows.insertRows(table, "empty");
      Maintenance.on(table).run();
    }
    assertThat(Maintenance.on(table).run().notes()).as(when).isEmpty();
    assertThat(table.timeline().pending()).as(when).isEmpty();
    assertThat(TextRows.readRows(table)).as("%s, after archival", when).isEqualTo(rows);
  }

  /** The journal alone keeps the table safe, and a lock would outlive its halted holder. */
  private static Table.Builder createBuilder(Storage disk, Environment environment) {
    return Table.builder(disk)
        .environment(environment)
        .housekeeping(Housekeeping.NONE)
        .lock(timeout -> () -> {});
  }
}
