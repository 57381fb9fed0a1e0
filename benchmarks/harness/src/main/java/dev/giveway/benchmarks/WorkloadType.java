package dev.giveway.benchmarks;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What can be run, and by whom. */
enum WorkloadType {
  COMMIT(SystemUnderTest.HUDI_JAVA, SystemUnderTest.ICEBERG, SystemUnderTest.DELTA_KERNEL),
  REQUESTS(SystemUnderTest.HUDI_JAVA),
  HISTORY,
  OPEN(SystemUnderTest.HUDI_JAVA, SystemUnderTest.ICEBERG, SystemUnderTest.DELTA_KERNEL),
  CLUSTER(SystemUnderTest.HUDI_SPARK, SystemUnderTest.ICEBERG_SPARK, SystemUnderTest.DUCKDB),
  UPSERT(SystemUnderTest.HUDI_JAVA),
  BUSY,
  LATENCY,
  SKIPPING,
  SHAPES(SystemUnderTest.DUCKDB),
  SPILL,
  STARTUP;

  @SuppressWarnings("ImmutableEnumChecker") // An unmodifiable list.
  final List<SystemUnderTest> systems;

  WorkloadType(SystemUnderTest... peers) {
    systems = Stream.concat(Stream.of(SystemUnderTest.GIVEWAY), Stream.of(peers)).toList();
  }

  /** Whether a system runs untuned, tuned, or both. */
  List<Boolean> getTunings(SystemUnderTest system) {

    boolean tunable =
        system.isGiveway() ? this == COMMIT || this == CLUSTER : system != SystemUnderTest.DUCKDB;
    return tunable ? List.of(false, true) : List.of(false);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
