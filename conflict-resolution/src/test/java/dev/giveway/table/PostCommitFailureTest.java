package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.journal.CommitUnknownException;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import dev.giveway.timeline.InstantTime;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No failure, not even an {@link Error}, reports a commit as failed or deletes its files. */
class PostCommitFailureTest {
  private enum Result {
    RETURNED,
    UNKNOWN,
    FAILED
  }

  private static final class Scenario extends TableScenario {
    private final Process owner = startProcess("owner");
    private final AtomicInteger callCount = new AtomicInteger();

    /** Commits with an error after storage call {@code index}, and checks what was reported. */
    Result commitWithError(boolean plan, int index) {
      InstantTime time;
      Result result;
      if (plan) {
        time = TextRows.schedulePlan(table, true, first, second);
        PlanExecution execution = TextRows.executePlan(owner.table(), time);
        result = runWithError(owner.storage(), index, execution::finish, execution::close);
      } else {
        Write write = owner.table().beginWrite(Operation.UPSERT);
        time = write.instant();
        TextRows.addVersion(owner.table(), write, first.group(), "a=2");
        result = runWithError(owner.storage(), index, write::commit, write::close);
      }
      boolean committed = table.getCommitStatus(time) == CommitStatus.COMMITTED;
      if (result != Result.UNKNOWN) {
        assertThat(committed).as("call %s", index).isEqualTo(result == Result.RETURNED);
      }
      assertThat(readRows()).containsExactly(committed && !plan ? "a=2" : "a=1", "b=1");
      return result;
    }

    private Result runWithError(HookedStorage hooked, int index, Runnable commit, Runnable close) {
      hooked.addAfterHook((_, _) -> {
        if (callCount.getAndIncrement() == index) {
          throw new OutOfMemoryError("Java heap space");
        }
      });
      try {
        commit.run();
        return Result.RETURNED;
      } catch (CommitUnknownException _) {
        return Result.UNKNOWN;
      } catch (OutOfMemoryError _) {
        return Result.FAILED;
      } finally {
        close.run();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void errorAtEveryStorageCallOfACommit(boolean plan) {
    Set<Result> results = EnumSet.noneOf(Result.class);
    for (int index = 0; ; index++) {
      Scenario scenario = new Scenario();
      Result result = scenario.commitWithError(plan, index);
      if (scenario.callCount.get() <= index) {
        break;
      }
      results.add(result);
    }
    assertThat(results).containsExactly(Result.values());
  }

  @Test
  void failingHousekeepingAndLockReleaseFailNoCommit() {
    ManualEnvironment clock = new ManualEnvironment(1);
    AtomicInteger passCount = new AtomicInteger();
    List<String> rows;
    try (Table table =
        Table.builder(new MemoryStorage(clock))
            .environment(clock)
            .lock(_ ->
                () -> {
                  throw new IllegalStateException("session closed");
                })
            .housekeeping(_ -> {
              passCount.incrementAndGet();
              throw new OutOfMemoryError("Java heap space");
            })
            .create(TextRows.DEFINITION)) {
      table.configure(Map.of("archive.keep", "1"));
      for (int index = 0; index < 4; index++) {
        TextRows.insertRows(table, "ams", "a=" + index);
      }
      rows = TextRows.readRows(table);
    }
    assertThat(rows).hasSize(4);
    assertThat(passCount).hasValue(1);
  }
}
