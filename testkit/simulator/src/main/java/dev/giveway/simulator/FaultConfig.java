package dev.giveway.simulator;

import dev.giveway.internal.layout.TablePaths;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * The configuration of one seed. Each seed enables only some fault types, since a run with all of
 * them rarely reaches the later protocol steps.
 *
 * @param switchRate how often a storage call yields to another process
 * @param locked whether the lease lock is used; the guarantees must hold without any
 * @param objectStore whether a move is a copy and then a delete
 * @param hudiWriters whether a writer that cancels nothing and an archiver that deletes no data
 *     file take part
 * @param parquet whether the data files are Parquet, written by the built-in writer and rewriter
 */
record FaultConfig(
    List<Fault> faults,
    double faultRate,
    double switchRate,
    Duration maxSkew,
    boolean locked,
    boolean objectStore,
    boolean hudiWriters,
    boolean parquet) {
  static final Duration LEASE = Duration.ofSeconds(2);
  static final Duration HEARTBEAT = Duration.ofSeconds(6);
  static final Duration GRACE = Duration.ofSeconds(30);

  private static final int PARQUET_EVERY = 100;

  static FaultConfig of(long seed, RandomGenerator random) {
    List<Fault> faults = Stream.of(Fault.values()).filter(fault -> random.nextBoolean()).toList();
    return new FaultConfig(
        faults.isEmpty() ? List.of(Fault.NONE) : faults,
        List.of(0.002, 0.005, 0.015).get(random.nextInt(3)),
        List.of(0.02, 0.05, 0.2).get(random.nextInt(3)),
        Duration.ofSeconds(List.of(0, 0, 1, 10).get(random.nextInt(4))),
        random.nextInt(3) == 0,
        random.nextBoolean(),
        random.nextInt(3) == 0 && seed % PARQUET_EVERY != 0,
        seed % PARQUET_EVERY == 0);
  }

  /** One process at a time, on a healthy store. */
  static FaultConfig withoutFaults(boolean objectStore) {
    return new FaultConfig(
        List.of(Fault.NONE), 0, 0, Duration.ZERO, true, objectStore, false, false);
  }

  /**
   * Faults are likelier where they matter: at data files, and at the journal's one conditional
   * write.
   */
  Fault.Source createFaultSource(RandomGenerator random) {
    return (path, change) -> {
      boolean crucial =
          change
              && (path.value().endsWith(".parquet")
                  || path.value().startsWith(TablePaths.JOURNAL.value()));
      double rate = faultRate * (crucial ? 12 : change ? 1 : 0.2);
      return random.nextDouble() < rate ? faults.get(random.nextInt(faults.size())) : Fault.NONE;
    };
  }
}
