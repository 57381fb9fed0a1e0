package dev.giveway.simulator;

import dev.giveway.storage.StoragePath;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.testkit.LimitedStorage;
import dev.giveway.testkit.MemoryStorage;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;

/** What the processes of one simulation share: the store, the clock, the faults and the checker. */
final class SimulationContext {
  static final List<String> PARTITIONS = List.of("p0", "p1");

  private static final int MAX_STEPS = 2_000_000;
  private static final int TRACE_LINES = 60;
  private static final long DISK_BYTES = 8 << 20;

  final RandomGenerator random;
  final FaultConfig faultConfig;
  final Scheduler scheduler;
  final LimitedStorage disk;
  final RowFormat format;
  final InvariantChecker checker;

  /** The commits that {@link SimulatedHudiWriter} archived. Unlike Hudi, it archives no plans. */
  final Set<String> archivedByHudi = new HashSet<>();

  /** Counts the changes made to the store. */
  long changes;

  /** The listings that have begun and not ended. */
  int openListings;

  long steps;
  long faultCount;

  /** A digest of every step, equal for equal runs. */
  long fingerprint;

  private final Deque<Step> trace = new ArrayDeque<>();
  private Fault.Source faults = (path, change) -> Fault.NONE;
  private boolean concurrent;
  private int processes;

  private record Step(
      Duration at, String process, String operation, StoragePath path, Fault fault) {}

  SimulationContext(RandomGenerator random, FaultConfig faultConfig) {
    this.random = random;
    this.faultConfig = faultConfig;
    this.scheduler = new Scheduler(random);
    this.disk =
        new LimitedStorage(
            new MemoryStorage(new SimulatedProcess("store", scheduler, random)), DISK_BYTES);
    this.format = faultConfig.parquet() ? new ParquetRows() : new LineRows();
    this.checker = new InvariantChecker(this);
  }

  /** Starts the faults and the races. */
  void startFaults(Fault.Source source) {
    faults = source;
    concurrent = true;
  }

  void stopFaults() {
    faults = (path, change) -> Fault.NONE;
    concurrent = false;
  }

  SimulatedProcess newProcess(String role) {
    SimulatedProcess process = new SimulatedProcess(role + "-" + ++processes, scheduler, random);
    process.setClockSkew(concurrent ? pickClockSkew() : Duration.ZERO);
    return process;
  }

  Table.Builder createTableBuilder(SimulatedProcess process) {
    Table.Builder builder =
        Table.builder(new FaultyStorage(this, process))
            .environment(process)
            .housekeeping(Housekeeping.NONE);
    return faultConfig.locked() ? builder : builder.lock(timeout -> () -> {});
  }

  void fillDisk() {
    disk.fill(0);
    scheduler.scheduleAfter(pickStallDuration(), disk::deleteForeignFiles);
  }

  void maybeSwitch() {
    if (concurrent && random.nextDouble() < faultConfig.switchRate()) {
      scheduler.pause(Duration.ofMillis(random.nextInt(60)));
    }
  }

  Fault nextFault(SimulatedProcess process, String operation, StoragePath path, boolean change) {
    Fault fault = faults.next(path, change);
    if (scheduler.inEvent() && fault.compareTo(Fault.APPLY_LATE) > 0) {
      // A timer's calls can fail, but its process stalls or dies only on its own thread.
      fault = Fault.NONE;
    }
    faultCount += fault == Fault.NONE ? 0 : 1;
    fingerprint = fingerprint * 31 + operation.hashCode() + path.value().hashCode();
    if (change || fault != Fault.NONE) {
      trace.add(new Step(scheduler.elapsed(), process.owner(), operation, path, fault));
      if (trace.size() > Integer.getInteger("giveway.trace", TRACE_LINES)) {
        trace.remove();
      }
    }
    checker.require(++steps < MAX_STEPS, () -> "P6: the simulation does not end");
    return fault;
  }

  /** From very short to longer than the lease, the heartbeat timeout and the grace period. */
  Duration pickStallDuration() {
    Duration limit =
        List.of(
                FaultConfig.LEASE.multipliedBy(2),
                FaultConfig.HEARTBEAT.multipliedBy(3),
                FaultConfig.HEARTBEAT.multipliedBy(3),
                FaultConfig.GRACE.multipliedBy(3))
            .get(random.nextInt(4));
    return Duration.ofMillis(random.nextLong(limit.toMillis()));
  }

  Duration pickClockSkew() {
    long limit = faultConfig.maxSkew().toMillis();
    return Duration.ofMillis(random.nextLong(-limit, limit + 1));
  }

  /** The last changes and faults, for a failure's message. */
  String formatTrace() {
    return trace.stream()
        .map(step ->
            String.format(
                Locale.ROOT,
                "%8d ms %-12s %-14s %s %s",
                step.at().toMillis(),
                step.process(),
                step.operation(),
                step.path(),
                step.fault() == Fault.NONE ? "" : step.fault()))
        .collect(Collectors.joining("\n"));
  }
}
