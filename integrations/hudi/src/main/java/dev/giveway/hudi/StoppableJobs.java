package dev.giveway.hudi;

/** The engine's jobs that this thread starts until it closes this. */
interface StoppableJobs extends AutoCloseable {
  /** For an engine that cannot stop its jobs. */
  StoppableJobs NONE = () -> {};

  /** Stops those that are running. Any thread may call it. */
  void stop();

  @Override
  default void close() {}
}
