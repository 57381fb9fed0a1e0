package dev.giveway.internal.parquet.schema;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/**
 * Maps one output leaf to a file's column chunk. A leaf that the file lacks is null in every row,
 * and takes from a sibling leaf which of its enclosing structs and lists exist.
 *
 * @param chunkIndex the index of the leaf, or of that sibling, in the file; or -1 if none is needed
 * @param hasValues false for a leaf that the file lacks
 * @param definitionLevels the output's definition level for each of the chunk's
 * @param maxRepetitionLevel entries of the chunk that repeat at a deeper level are left out
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record LeafSource(
    int chunkIndex, boolean hasValues, int[] definitionLevels, int maxRepetitionLevel) {
  /** The source of each of the output's leaves, in order. The output is a union with the file. */
  public static List<LeafSource> of(MessageType file, MessageType output) {
    List<LeafSource> sources = new ArrayList<>();
    matchLeaves(
        ParquetSchemas.toStandard(file),
        ParquetSchemas.toStandard(output),
        0,
        new int[] {0},
        0,
        sources);
    return sources;
  }

  /** The last of {@code levels} is always the output's level when the present group exists. */
  private static void matchLeaves(
      Type file, Type output, int firstChunk, int[] levels, int repetition, List<LeafSource> into) {
    if (output.isPrimitive()) {
      into.add(new LeafSource(firstChunk, true, levels, repetition));
      return;
    }
    Map<String, Integer> chunks = new HashMap<>();
    int next = firstChunk;
    for (Type field : file.asGroupType().getFields()) {
      chunks.put(field.getName(), next);
      next += countLeaves(field);
    }
    for (Type field : output.asGroupType().getFields()) {
      Integer chunk = chunks.get(field.getName());
      if (chunk == null) {
        int siblingIndex = levels.length == 1 ? -1 : firstChunk;
        LeafSource absent = new LeafSource(siblingIndex, false, levels, repetition);
        into.addAll(Collections.nCopies(countLeaves(field), absent));
      } else {
        Type stored = file.asGroupType().getType(field.getName());
        int[] deeper = Arrays.copyOf(levels, levels.length + countDefinitionLevels(stored));
        deeper[deeper.length - 1] = levels[levels.length - 1] + countDefinitionLevels(field);
        int repeats = field.isRepetition(Repetition.REPEATED) ? 1 : 0;
        matchLeaves(stored, field, chunk, deeper, repetition + repeats, into);
      }
    }
  }

  private static int countDefinitionLevels(Type field) {
    return field.isRepetition(Repetition.REQUIRED) ? 0 : 1;
  }

  private static int countLeaves(Type type) {
    return type.isPrimitive()
        ? 1
        : type.asGroupType().getFields().stream().mapToInt(LeafSource::countLeaves).sum();
  }

  /** The output's level for an entry that holds no value of the leaf. */
  public int mapDefinitionLevel(int stored) {
    return definitionLevels[Math.min(stored, definitionLevels.length - 1)];
  }
}
