package dev.giveway.internal.checkpoint;

import dev.giveway.timeline.InstantTime;
import java.util.Map;

/**
 * The state of one writer.
 *
 * @param name distinguishes the checkpoints of one type: a stream's identifier, or the key
 * @param values the entries of {@code extraMetadata} that belong together; for a stream, its
 *     identifier and batch id
 * @param source the commit in which the writer stored it
 * @param age how many commits of Hudi's writers have completed since {@code source}
 */
record Checkpoint(
    CheckpointType type, String name, Map<String, String> values, InstantTime source, long age) {
  String getId() {
    return type + ":" + name;
  }

  Checkpoint incrementAge() {
    return new Checkpoint(type, name, values, source, age + 1);
  }
}
