package dev.giveway.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.util.Fields;
import dev.giveway.internal.util.Json;
import dev.giveway.timeline.InstantTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Converts between checkpoints and the keys of a commit's {@code extraMetadata}. */
final class CheckpointKeys {
  private static final Set<String> STREAMER_KEYS =
      Set.of(
          "deltastreamer.checkpoint.key",
          "deltastreamer.checkpoint.reset_key",
          "streamer.checkpoint.key.v2",
          "streamer.checkpoint.reset.key.v2");
  private static final String STREAMER_IGNORE_KEY = "deltastreamer.checkpoint.ignore_key";
  private static final String STREAMING_SINK_KEY = "_hudi_streaming_sink_checkpoint";
  private static final Map<String, CheckpointType> SINGLE_KEYS =
      Map.of(
          "kafka.commit.offsets", CheckpointType.KAFKA_CONNECT,
          "flink_checkpoint_id", CheckpointType.FLINK,
          "HoodieMetadataKey", CheckpointType.FLINK);

  /** Keys that describe their own commit, and would be false in another. */
  private static final Set<String> DESCRIPTIVE_KEYS =
      Set.of(CommitMetadata.SCHEMA, CommitMetadata.INTERNAL_SCHEMA, "hudi.version", "engine");

  private static final List<String> DESCRIPTIVE_PREFIXES = List.of("giveway.", "config.hoodie.");

  private CheckpointKeys() {}

  /** The checkpoints in the commit at {@code source}. Like Hudi, it skips empty values. */
  static List<Checkpoint> decode(Map<String, String> extra, InstantTime source) {
    List<Checkpoint> checkpoints = new ArrayList<>();
    Map<String, String> streamer = new TreeMap<>();
    extra.forEach((key, value) -> {
      if (value.isEmpty() || isDescriptive(key)) {
        return;
      }
      if (STREAMER_KEYS.contains(key) || key.equals(STREAMER_IGNORE_KEY)) {
        streamer.put(key, value);
      } else if (key.equals(STREAMING_SINK_KEY)) {
        decodeBatchIds(value)
            .forEach((identifier, batchId) ->
                checkpoints.add(
                    new Checkpoint(
                        CheckpointType.STRUCTURED_STREAMING,
                        identifier,
                        Map.of(identifier, batchId),
                        source,
                        0)));
      } else {
        CheckpointType type = SINGLE_KEYS.getOrDefault(key, CheckpointType.CUSTOM);
        checkpoints.add(new Checkpoint(type, key, Map.of(key, value), source, 0));
      }
    });
    if (streamer.keySet().stream().anyMatch(STREAMER_KEYS::contains)) {
      checkpoints.add(new Checkpoint(CheckpointType.STREAMER, "", streamer, source, 0));
    }
    return checkpoints;
  }

  /** The keys under which Hudi finds {@code checkpoints}. All streams share one. */
  static Map<String, String> encode(Collection<Checkpoint> checkpoints) {
    Map<String, String> extra = new TreeMap<>();
    Map<String, String> batchIds = new TreeMap<>();
    for (Checkpoint checkpoint : checkpoints) {
      (checkpoint.type() == CheckpointType.STRUCTURED_STREAMING ? batchIds : extra)
          .putAll(checkpoint.values());
    }
    if (!batchIds.isEmpty()) {
      extra.put(STREAMING_SINK_KEY, new String(Json.encode(batchIds), UTF_8).strip());
    }
    return extra;
  }

  private static boolean isDescriptive(String key) {
    return DESCRIPTIVE_KEYS.contains(key)
        || DESCRIPTIVE_PREFIXES.stream().anyMatch(key::startsWith);
  }

  /** Empty for a value that Hudi cannot parse either, which must not fail Giveway's commits. */
  private static Map<String, String> decodeBatchIds(String json) {
    try {
      return Fields.ofJson(json.getBytes(UTF_8)).asTextMap();
    } catch (IllegalArgumentException e) {
      return Map.of();
    }
  }
}
