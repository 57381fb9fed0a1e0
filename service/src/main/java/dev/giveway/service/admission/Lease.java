package dev.giveway.service.admission;

import java.time.Duration;
import java.util.OptionalLong;

/** The right to run one attempt. */
public interface Lease extends AutoCloseable {
  Lane lane();

  /** The maximum input size in bytes, if its queue sets a limit. */
  OptionalLong maxCost();

  /** The attempt's heap budget. */
  long memoryBytes();

  /** How long it waited in the queue. */
  Duration waited();

  /**
   * Whether the slot may be granted to another holder. Poll it often, and stop the work once it is
   * true.
   */
  boolean isLost();

  /** Frees the slot. It never throws, and calling it again does nothing. */
  @Override
  void close();
}
