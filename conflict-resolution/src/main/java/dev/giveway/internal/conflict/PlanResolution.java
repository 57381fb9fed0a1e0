package dev.giveway.internal.conflict;

/** What a plan that has written its files does next. */
public sealed interface PlanResolution {
  /** Commit. */
  record Complete() implements PlanResolution {}

  /** Roll back and abort, because of a cancel request or a rollback. */
  record Abort() implements PlanResolution {}

  /** Cancel the plan, because it conflicts with {@code operation}. */
  record Conflict(ConcurrentOperation operation) implements PlanResolution {}

  /** Retry after a delay outside the lock, and cancel the plan after {@code plan.writer-wait}. */
  record Wait(ConcurrentOperation writer) implements PlanResolution {}
}
