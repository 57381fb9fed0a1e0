package dev.giveway.simulator;

import dev.giveway.clustering.Clustering;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.maintenance.Report;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.util.List;

/** Verifies the invariants that hold after the faults have stopped and maintenance has run. */
final class FinalStateVerifier {
  private final SimulationContext context;
  private final Actors actors;
  private final InvariantChecker checker;

  FinalStateVerifier(SimulationContext context, Actors actors) {
    this.context = context;
    this.actors = actors;
    this.checker = context.checker;
  }

  void verifyFinalState() {
    context.stopFaults();
    SimulatedProcess process = context.newProcess("janitor");
    // Long enough for late writes to take effect, and for unclaimed plans to expire.
    process.sleep(FaultConfig.GRACE.multipliedBy(4));
    Table table = context.createTableBuilder(process).open();
    if (context.faultConfig.faults().contains(Fault.DISK_FULL)) {
      // P6 does not wait for an operator to free space.
      table.store().getEmergencySpace().allocateSpace();
      context.disk.fill(0);
      Maintenance.on(table).run();
      context.disk.deleteForeignFiles();
    }
    // One pass to publish a dead process's last entry, one to abort what that began, one to retire
    // it.
    for (int pass = 0; pass < 2; pass++) {
      Maintenance.on(table).run();
      process.sleep(FaultConfig.GRACE.plusSeconds(1));
    }
    Report report = Maintenance.on(table).run();
    checker.require(
        table.timeline().pending().isEmpty() && checker.hudi.findFirstPending().isEmpty(),
        () ->
            "P6: still pending: "
                + table.timeline().pending()
                + " "
                + checker.hudi.findFirstPending());
    for (StoragePath directory :
        List.of(
            TablePaths.CANCEL_REQUESTS,
            TablePaths.CANCELLED,
            TablePaths.STAGING,
            TablePaths.HEARTBEATS,
            TablePaths.MARKERS)) {
      checker.require(
          context.disk.names(directory).isEmpty(),
          () -> "P6: " + directory + " still has " + context.disk.names(directory));
    }
    checker
        .hudi
        .files
        .values()
        .forEach(file ->
            checker.require(
                checker.wasPublished(file.time()),
                () -> "P6: the orphan file " + file.path() + " still exists"));
    checker.require(
        report.notes().stream().allMatch(note -> note.contains("is the last write")),
        () -> "P6: " + report.notes());
    checker
        .getCancelledPlans()
        .forEach(plan -> actors.requireReadable(table, InstantTime.of(plan)));
    Clustering.on(table)
        .using(context.format.rewriter())
        .newPlan()
        .run()
        .outcomes()
        .forEach(actors::recordOutcome);
    Snapshot snapshot = table.snapshot();
    snapshot
        .partitions()
        .forEach(partition ->
            checker.require(
                snapshot.files(partition).size() == 1,
                () -> "P7: " + partition + " is left with " + snapshot.files(partition)));
    actors.runReader(process, table);
  }
}
