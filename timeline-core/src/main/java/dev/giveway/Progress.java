package dev.giveway;

/**
 * Receives the progress of long work. It can be called from several threads, and must not throw.
 */
@FunctionalInterface
public interface Progress {
  /** Ignores every report. */
  Progress NONE = (stage, done, total) -> {};

  /** Reports that {@code done} of {@code total} units of a stage, such as "Rewriting", are over. */
  void report(String stage, long done, long total);
}
