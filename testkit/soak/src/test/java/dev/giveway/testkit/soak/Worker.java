package dev.giveway.testkit.soak;

import dev.giveway.Environment;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringResult;
import dev.giveway.clustering.PlanBuilder;
import dev.giveway.maintenance.AutomaticMaintenance;
import dev.giveway.table.Table;
import java.time.Duration;
import java.util.Random;

/** A process that writes or clusters, with housekeeping on, until it is killed. */
final class Worker {
  /** What a process does. */
  enum Role {
    WRITER,
    MERGER,
    SORTER
  }

  private static final Duration CLUSTERING_REST = Duration.ofSeconds(2);

  private Worker() {}

  /** Takes the role, the table's location, a name that no other process has had, and a seed. */
  public static void main(String[] arguments) {
    ProcessHandle.current()
        .parent()
        .orElseThrow()
        .onExit()
        .thenRun(() -> Runtime.getRuntime().halt(1));
    Role role = Role.valueOf(arguments[0]);
    Table table = Table.builder(arguments[1]).housekeeping(Worker::runHousekeeping).open();
    Random random = new Random(Long.parseLong(arguments[3]));
    Runnable step =
        role == Role.WRITER
            ? new Upserts(table, arguments[2], random)::next
            : () -> runClustering(table, role, random);
    Event.READY.send();
    while (true) {
      runReportingFaults(step);
    }
  }

  private static void runClustering(Table table, Role role, Random random) {
    Environment.system().sleep(Duration.ofMillis(random.nextLong(CLUSTERING_REST.toMillis())));
    PlanBuilder plans = Clustering.on(table).newPlan();
    ClusteringResult result = (role == Role.SORTER ? plans.sortBy("id") : plans).run();
    result.failures().forEach(Worker::reportFault);
  }

  private static void runHousekeeping(Table table) {
    runReportingFaults(() -> {
      new AutomaticMaintenance().run(table);
      Event.COUNT.send("housekeeping passes");
    });
  }

  private static void runReportingFaults(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      reportFault(e);
    }
  }

  private static void reportFault(RuntimeException e) {
    e.printStackTrace();
    Event.FAULT.send(e);
  }
}
