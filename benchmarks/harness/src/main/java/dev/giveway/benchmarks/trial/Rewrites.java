package dev.giveway.benchmarks.trial;

import java.nio.file.Path;
import java.util.List;

/** A system that rewrites a Hudi table's rows. Its constructor takes {@code tuned}. */
public interface Rewrites {
  /** What to do to a table. */
  enum Task {
    MERGE,
    /** By {@code country}, then {@code ts}. */
    SORT,
    UPSERT,
    /** Sorts while a stream upserts into a twentieth of the file groups. */
    BUSY,
    /** Sorts again and again while a writer commits, and cancels the plans. */
    LATENCY,
    /** Sorts the table's files, each taken several times, as one group. */
    SPILL,
    /** By {@code fare} and {@code distance}, into many small files and row groups. */
    LINEAR,
    ZORDER,
    HILBERT
  }

  /**
   * Does a task, timing it through {@code figures}, and returns the table's live files.
   *
   * @param changes a Parquet file of rows for the tasks that upsert
   */
  List<Path> run(Task task, Path table, Path changes, Measurements figures) throws Exception;
}
