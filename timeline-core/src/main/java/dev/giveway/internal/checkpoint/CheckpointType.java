package dev.giveway.internal.checkpoint;

import dev.giveway.timeline.Action;

/** The kinds of writer state, which differ in how Hudi looks them up. The names are stored. */
enum CheckpointType {
  /**
   * Hudi Streamer takes all its keys from the commit with the greatest requested time that has a
   * checkpoint.
   */
  STREAMER,

  /** A stream takes its batch id from the greatest requested time that has its identifier. */
  STRUCTURED_STREAMING,

  /** Kafka Connect reads only the commit or deltacommit with the greatest requested time. */
  KAFKA_CONNECT,

  /** Flink's validator compares a commit's offsets with those of the commit before it, if any. */
  FLINK,

  /** Any other key may be a rolling key, which is sought in the ten commits that completed last. */
  CUSTOM;

  boolean isOrderedByCompletion() {
    return this == CUSTOM;
  }

  /**
   * Whether a copy must not be made while an earlier write is pending, since it would hide that
   * write's newer value. Kafka Connect is exempt: where it finds no offsets, it starts from zero.
   */
  boolean yieldsToPendingWrites() {
    return this != CUSTOM && this != KAFKA_CONNECT;
  }

  /**
   * Whether a value is dropped once other writers' commits alone would have displaced it. The
   * exceptions have a single value, whose loss makes their writer ingest everything again.
   */
  boolean canExpire() {
    return this != STREAMER && this != KAFKA_CONNECT;
  }

  /** Whether the lookup reads commits of {@code action}. */
  boolean isReadFrom(Action action) {
    return this != KAFKA_CONNECT || !action.equals(Action.REPLACE_COMMIT);
  }
}
