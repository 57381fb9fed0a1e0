package dev.giveway.internal.metadata;

import dev.giveway.storage.StoragePath;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * An immutable set of paths, held as sorted 64-bit FNV-1a hashes. With a billion members, the
 * probability that it contains a given other path is below 1e-10.
 */
public final class PathSet {
  public static final PathSet EMPTY = new PathSet(new long[0]);

  private final long[] hashes;

  private PathSet(long[] sortedHashes) {
    this.hashes = sortedHashes;
  }

  public static PathSet of(Stream<StoragePath> paths) {
    return ofHashes(paths.mapToLong(PathSet::computeHash));
  }

  public static PathSet union(List<PathSet> sets) {
    return ofHashes(sets.stream().flatMapToLong(PathSet::streamHashes));
  }

  public static PathSet ofHashes(LongStream hashes) {
    long[] sorted = hashes.sorted().toArray();
    int count = 0;
    for (long hash : sorted) {
      if (count == 0 || sorted[count - 1] != hash) {
        sorted[count++] = hash;
      }
    }
    return new PathSet(Arrays.copyOf(sorted, count));
  }

  public static long computeHash(StoragePath path) {
    String text = path.value();
    long hash = 0xcbf29ce484222325L;
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
    }
    return hash;
  }

  public boolean contains(StoragePath path) {
    return Arrays.binarySearch(hashes, computeHash(path)) >= 0;
  }

  /** The members that are not in {@code other}. */
  public PathSet minus(PathSet other) {
    return new PathSet(
        streamHashes().filter(hash -> Arrays.binarySearch(other.hashes, hash) < 0).toArray());
  }

  public int size() {
    return hashes.length;
  }

  public LongStream streamHashes() {
    return Arrays.stream(hashes);
  }

  /** The hashes and then their CRC-32, each as a big-endian 64-bit number. */
  public byte[] encode() {
    ByteBuffer buffer = ByteBuffer.allocate(Math.multiplyExact(hashes.length + 1, Long.BYTES));
    buffer.asLongBuffer().put(hashes).put(computeChecksum(buffer.array()));
    return buffer.array();
  }

  /** Returns the empty set if {@code content} is truncated or fails its checksum. */
  public static PathSet decodeOrEmpty(byte[] content) {
    ByteBuffer buffer = ByteBuffer.wrap(content);
    if (content.length < Long.BYTES
        || buffer.getLong(content.length - Long.BYTES) != computeChecksum(content)) {
      return EMPTY;
    }
    long[] hashes = new long[content.length / Long.BYTES - 1];
    buffer.asLongBuffer().get(hashes);
    return new PathSet(hashes);
  }

  private static long computeChecksum(byte[] content) {
    CRC32 checksum = new CRC32();
    checksum.update(content, 0, content.length - Long.BYTES);
    return checksum.getValue();
  }
}
