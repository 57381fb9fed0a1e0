package dev.giveway.internal.timeline;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.util.Fields;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * One row of the archived timeline.
 *
 * @param metadata the completed file's bytes; empty if it had none, or they were not asked for
 * @param plan likewise, the requested file of a table service
 */
public record ArchivedInstant(
    InstantTime time,
    Action action,
    Optional<InstantTime> completionTime,
    ByteBuffer metadata,
    ByteBuffer plan) {
  public byte[] getMetadataBytes() {
    return toBytes(metadata);
  }

  /** The content of a commit, or empty if it is absent or corrupt. */
  public Optional<CommitMetadata> decodeCommit() {
    return decodeMetadata(CommitMetadata::decode);
  }

  /** The instants that a rollback undid; none if its content is absent or corrupt. */
  public List<InstantTime> decodeRollbackTargets() {
    return decodeMetadata(content ->
            Fields.ofAvro(content).get("commitsRollback").asTextList().stream()
                .map(InstantTime::of)
                .toList())
        .orElse(List.of());
  }

  private <T> Optional<T> decodeMetadata(Function<byte[], T> decoder) {
    try {
      return Optional.of(
          DamagedMetadataException.decode(
              StoragePath.of(time.value()), getMetadataBytes(), decoder));
    } catch (DamagedMetadataException e) {
      return Optional.empty();
    }
  }

  public byte[] getPlanBytes() {
    return toBytes(plan);
  }

  private static byte[] toBytes(ByteBuffer buffer) {
    byte[] copy = new byte[buffer.remaining()];
    buffer.duplicate().get(copy);
    return copy;
  }
}
