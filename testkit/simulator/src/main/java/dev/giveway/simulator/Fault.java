package dev.giveway.simulator;

import dev.giveway.storage.StoragePath;

/** A fault that is injected into one storage call. */
enum Fault {
  NONE,
  FAIL_BEFORE,
  /** The change is applied, and the reply is lost. */
  FAIL_AFTER,
  /** The call fails, and the change is applied some time later. */
  APPLY_LATE,
  CRASH_BEFORE,
  CRASH_AFTER,
  STALL_BEFORE,
  STALL_AFTER,
  /** The process stalls, wakes, makes this one change and dies. */
  STALL_THEN_CRASH,
  CLOCK_JUMP,
  /** The process's clock is set 30 days ahead, until an operator restarts it. */
  CLOCK_FAR_AHEAD,
  /** Something else fills the disk for a while. Only what is deleted meanwhile can be written. */
  DISK_FULL;

  /** Picks the fault for each call. */
  @FunctionalInterface
  interface Source {
    Fault next(StoragePath path, boolean change);
  }
}
