package dev.giveway.flink;

/** What the sink does with a row. */
public enum WriteMode {
  /** Adds it without looking for its key. Updates and deletions are rejected. */
  APPEND,
  /** Leaves one row for its key in its partition, or none if it is a deletion. */
  UPSERT
}
