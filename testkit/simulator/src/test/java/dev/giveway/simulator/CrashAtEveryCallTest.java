package dev.giveway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Progress;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringAttempt;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kills one process at each storage call of a plan's lifecycle in turn, then recovers. */
class CrashAtEveryCallTest {
  @ParameterizedTest
  @CsvSource({"CRASH_BEFORE,false", "CRASH_AFTER,true", "FAIL_AFTER,true", "APPLY_LATE,false"})
  void tableRecoversFromAFaultAtAnyCall(Fault fault, boolean objectStore) {
    AtomicInteger calls = new AtomicInteger();
    Simulation.Statistics whole =
        run(
            objectStore,
            (path, change) -> calls.incrementAndGet() < 0 ? fault : Fault.NONE,
            "No fault");
    assertThat(whole.cancelledPlans()).isEqualTo(2);
    assertThat(whole.archivedCommits()).isPositive();
    int faults = 0;
    for (int target = 1; target <= calls.get(); target++) {
      AtomicInteger countdown = new AtomicInteger(target);
      // A fault after a read, or a late read, is the same as one before the next call.
      Fault.Source source =
          (path, change) ->
              countdown.decrementAndGet() == 0 && (change || fault == Fault.CRASH_BEFORE)
                  ? fault
                  : Fault.NONE;
      faults += run(objectStore, source, fault + " at call " + target).faults();
    }
    System.out.println(fault + ": " + faults + " of " + calls + " calls");
    assertThat(faults).isGreaterThan(calls.get() / 5);
  }

  private static Simulation.Statistics run(boolean objectStore, Fault.Source faults, String name) {
    SimulationContext context =
        new SimulationContext(new SplittableRandom(1), FaultConfig.withoutFaults(objectStore));
    Actors actors = new Actors(context);
    return Simulation.run(
        context,
        actors,
        List.of(),
        faults,
        List.of(
            actors.createActor(
                "victim",
                1,
                Duration.ZERO,
                (process, table) -> runWorkload(context, actors, process, table))),
        name);
  }

  /** Commit, cancel by a writer and by an operator, abort, retire, cluster, clean and archive. */
  private static void runWorkload(
      SimulationContext context, Actors actors, SimulatedProcess process, Table table) {
    Clustering clustering = Clustering.on(table).using(context.format.rewriter());
    actors.commitChange(process, table, createUpsert("a", "1"));
    actors.commitChange(process, table, createUpsert("b", "1"));
    try (ClusteringAttempt attempt =
        clustering.begin(clustering.newPlan().schedule().orElseThrow())) {
      attempt.rewrite(context.format.rewriter());
      actors.commitChange(process, table, createUpsert("a", "2"));
      actors.recordOutcome(attempt.finish());
    }
    table.abort(
        clustering.newPlan().schedule().orElseThrow().time(), "an operator asked", Progress.NONE);
    actors.recordOutcome(clustering.run(clustering.newPlan().schedule().orElseThrow()));
    actors.commitChange(process, table, createUpsert("b", "2"));
    actors.commitChange(process, table, createUpsert("c", "1"));
    process.sleep(FaultConfig.GRACE.plusSeconds(1));
    Maintenance.on(table).run();
  }

  private static Change createUpsert(String key, String value) {
    return new Change(Operation.UPSERT, "p0", new TreeMap<>(Map.of(key, value)));
  }
}
