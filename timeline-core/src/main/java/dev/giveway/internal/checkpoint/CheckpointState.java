package dev.giveway.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.util.Fields;
import dev.giveway.internal.util.Json;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What each of Giveway's commits stores under {@link #KEY}, so that the next need not read the
 * commits that completed before it.
 *
 * @param checkpoints every writer's latest, also those that the commit does not show to Hudi
 * @param pendingWrites the instants that can still complete, with a newer checkpoint
 */
record CheckpointState(List<Checkpoint> checkpoints, List<InstantTime> pendingWrites) {
  static final String KEY = "giveway.checkpoints";

  /** Empty if {@code extra}, the metadata of {@code commit}, has no state that can be decoded. */
  static Optional<CheckpointState> find(TableInstant commit, Map<String, String> extra) {
    try {
      return Optional.ofNullable(extra.get(KEY))
          .map(json ->
              DamagedMetadataException.decode(
                  commit.latestFile().path(), json.getBytes(UTF_8), CheckpointState::decode));
    } catch (DamagedMetadataException e) {
      return Optional.empty();
    }
  }

  private static CheckpointState decode(byte[] json) {
    Fields state = Fields.ofJson(json);
    return new CheckpointState(
        state.get("checkpoints").asList().stream()
            .map(checkpoint ->
                new Checkpoint(
                    CheckpointType.valueOf(checkpoint.get("type").asText()),
                    checkpoint.get("name").asText(),
                    checkpoint.get("values").asTextMap(),
                    InstantTime.of(checkpoint.get("source").asText()),
                    checkpoint.get("age").asLong()))
            .toList(),
        state.get("pendingWrites").asTextList().stream().map(InstantTime::of).toList());
  }

  String encode() {
    List<Map<String, Object>> entries =
        checkpoints.stream()
            .map(checkpoint ->
                Map.<String, Object>of(
                    "type", checkpoint.type().name(),
                    "name", checkpoint.name(),
                    "values", checkpoint.values(),
                    "source", checkpoint.source().value(),
                    "age", checkpoint.age()))
            .toList();
    List<String> times = pendingWrites.stream().map(InstantTime::value).toList();
    return new String(Json.encode(Map.of("checkpoints", entries, "pendingWrites", times)), UTF_8)
        .strip();
  }
}
