package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Progress;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.timeline.InstantTime;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class InterruptedAbortTest {
  /** Unwinds a process past every handler, as a kill does. */
  private static final class Killed extends Error {}

  private static final class Run extends TableScenario {
    /** Returns false if the abort needed no more than this many storage calls. */
    boolean killedAfter(int calls) {
      InstantTime plan = TextRows.schedulePlan(table, true, first, second);
      Process executor = startProcess("executor");
      TextRows.executePlan(executor.table(), plan);
      executor.environment().kill();
      clock.advance(PAST_HEARTBEAT);

      Process operator = startProcess("operator");
      AtomicInteger left = new AtomicInteger(calls);
      operator
          .storage()
          .addBeforeHook((operation, path) -> {
            if (left.decrementAndGet() < 0) {
              operator.environment().kill();
              throw new Killed();
            }
          });
      try {
        operator.table().abort(plan, "stuck", Progress.NONE);
      } catch (Killed e) {
        clock.advance(PAST_HEARTBEAT);
      }

      table.abort(plan, "stuck", Progress.NONE);
      assertThat(table.timeline().instants().stream().skip(2))
          .as("after %d calls", calls)
          .map(instant -> instant.action() + " " + instant.state())
          .containsExactly("clustering ABORTED", "rollback COMPLETED");
      assertThat(TextRows.listFilesOf(storage, plan)).isEmpty();
      assertThat(storage.names(TablePaths.CANCEL_REQUESTS)).isEmpty();
      clock.advance(PAST_GRACE);
      runRecovery();
      assertThat(listTimelineFiles(plan)).containsExactly("clustering.aborted");
      assertThat(storage.names(TablePaths.CANCELLED)).isEmpty();
      assertThat(table.store().getMarkers().listMarkedFiles(plan))
          .as("after %d calls", calls)
          .isEmpty();
      assertThat(readRows()).containsExactly("a=1", "b=1");
      return left.get() < 0;
    }
  }

  @Test
  void anAbortKilledAtAnyCallAndRunAgainLeavesOneRollbackAndNoData() {
    int calls = 0;
    while (new Run().killedAfter(calls)) {
      calls++;
    }
    assertThat(calls).isGreaterThan(20);
  }
}
