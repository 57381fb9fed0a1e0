package dev.giveway.internal.parquet.read;

import dev.giveway.internal.parquet.column.ColumnVector;
import dev.giveway.internal.parquet.schema.LeafSource;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are stored together: a row group of an input, or a sorted run in the spill.
 *
 * @param sources the source chunk of each output leaf
 */
public record Segment(long rowCount, List<InputChunk> chunks, List<LeafSource> sources) {
  /** The chunk that must be read for a leaf of the output, if any. */
  public @Nullable InputChunk findChunk(int leaf) {
    int index = sources.get(leaf).chunkIndex();
    return index < 0 ? null : chunks.get(index);
  }

  /** Whether two leaves hold the same entries if their chunks hold the same bytes. */
  public boolean mayBeDuplicates(int one, int other) {
    InputChunk first = findChunk(one);
    InputChunk second = findChunk(other);
    return first != null
        && second != null
        && first.hasSameMetadata(second)
        && sources.get(one).hasValues()
        && sources.get(other).hasValues()
        && Arrays.equals(
            sources.get(one).definitionLevels(), sources.get(other).definitionLevels());
  }

  public long getCompressedBytes() {
    return chunks.stream().mapToLong(chunk -> chunk.end - chunk.start).sum();
  }

  /** At least one for each row, and more for a leaf in a list. */
  public long getEntryCount(int leaf) {
    InputChunk chunk = findChunk(leaf);
    return chunk == null ? rowCount : chunk.entryCount;
  }

  /** Estimates the memory of a leaf as a {@link ColumnVector} that is being written. */
  public long estimateDecodedBytes(int leaf) {
    return getEntryCount(leaf) * ColumnVector.BYTES_PER_ENTRY + getUncompressedBytes(leaf);
  }

  public long getUncompressedBytes(int leaf) {
    InputChunk chunk = findChunk(leaf);
    return chunk == null ? 0 : chunk.uncompressedBytes;
  }
}
