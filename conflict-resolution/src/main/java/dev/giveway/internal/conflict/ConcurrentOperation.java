package dev.giveway.internal.conflict;

import dev.giveway.timeline.InstantTime;

/** Another operation on the table, with the attributes that conflict resolution depends on. */
public sealed interface ConcurrentOperation {
  InstantTime time();

  WriteSet writeSet();

  /** A commit that completed after the caller's snapshot. */
  record Completed(InstantTime time, WriteSet writeSet) implements ConcurrentOperation {}

  /** A plan that has not completed; {@code cancelled} if it is aborted or has a cancel request. */
  record Plan(
      InstantTime time,
      WriteSet writeSet,
      Priority priority,
      boolean cancellable,
      boolean cancelled)
      implements ConcurrentOperation {}

  /**
   * A pending writer.
   *
   * @param writeSet the file groups that it has declared
   * @param undeclared the file groups that it may still change without declaring, as Hudi writers
   *     do
   */
  record Writer(
      InstantTime time, WriteSet writeSet, WriteSet undeclared, Priority priority, boolean alive)
      implements ConcurrentOperation {}
}
