package dev.giveway.clustering.internal;

import dev.giveway.GivewayException;

/** Bounds on plan and file sizes. */
public final class PlanSizes {
  private static final long MIN_BYTES = 1024;
  private static final long MAX_BYTES = 1L << 40;

  private PlanSizes() {}

  /** Returns {@code bytes}, or rejects it with an error that cites {@code name}. */
  public static long requireValidSize(String name, long bytes) {
    if (bytes < MIN_BYTES || bytes > MAX_BYTES) {
      throw GivewayException.refused(
          "The " + name + " must be between 1KB and 1TB, got " + bytes + " bytes.");
    }
    return bytes;
  }
}
