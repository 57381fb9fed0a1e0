package dev.giveway.benchmarks.trial;

import java.util.concurrent.atomic.LongAdder;

/** What an adapter's storage and lock report. Static, since peers build both by reflection. */
public final class Meter {
  /** Requests to the S3 server or, for a table on local disk, calls of Giveway's storage. */
  public static final LongAdder REQUESTS = new LongAdder();

  public static final LongAdder LOCKED_NANOS = new LongAdder();

  /** The system property that turns metering on. */
  public static final String PROPERTY = "benchmark.metered";

  private Meter() {}

  public static boolean isOn() {
    return Boolean.getBoolean(PROPERTY);
  }
}
