package dev.giveway.records.internal.write;

import dev.giveway.files.BaseFile;
import dev.giveway.records.internal.merge.RecordMerger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What an upsert or delete does to one partition. Each input key ends up in one row or none, even
 * if inserts had left it in several.
 *
 * @param newKeys the input rows to add, whose keys the partition does not have
 * @param absentKeys those, and the deletes that found nothing
 */
public record PartitionMerge(
    KeyLookup lookup, List<FileEdit> edits, BitSet newKeys, BitSet absentKeys) {
  /** The stored rows of one file whose keys are in the input, and which of them are the newer. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to box.
  public record Matches(BaseFile file, int[] positions, int[] rows, BitSet newerPositions) {
    public static Matches find(KeyLookup lookup, BaseFile file) {
      IntStream.Builder positions = IntStream.builder();
      IntStream.Builder rows = IntStream.builder();
      BitSet newerPositions = new BitSet();
      lookup.scanFile(
          file,
          (position, row, values) -> {
            positions.add(position);
            rows.add(row);
            newerPositions.set(position, values != null);
          });
      return new Matches(file, positions.build().toArray(), rows.build().toArray(), newerPositions);
    }
  }

  private record Winner(BaseFile file, int position, List<@Nullable Object> values) {}

  public static PartitionMerge of(KeyLookup lookup, List<Matches> files) {
    BitSet superseded = new BitSet();
    BitSet supersededTwice = new BitSet();
    BitSet absent = new BitSet();
    absent.set(0, lookup.getInput().getRowCount());
    for (Matches matches : files) {
      for (int i = 0; i < matches.rows.length; i++) {
        absent.clear(matches.rows[i]);
        if (matches.newerPositions.get(matches.positions[i])) {
          (superseded.get(matches.rows[i]) ? supersededTwice : superseded).set(matches.rows[i]);
        }
      }
    }
    Map<Integer, Winner> winners = findWinners(lookup, files, supersededTwice);
    BitSet unassigned = lookup.copyUpserts();
    unassigned.andNot(superseded);
    List<FileEdit> edits = new ArrayList<>();
    for (Matches matches : files) {
      // The edit overwrites the matches, which can be as many as the input's rows.
      int count = 0;
      for (int i = 0; i < matches.rows.length; i++) {
        int position = matches.positions[i];
        int row = matches.rows[i];
        Winner winner = winners.get(row);
        boolean retained =
            winner == null
                ? matches.newerPositions.get(position)
                : winner.file.equals(matches.file) && winner.position == position;
        if (!retained) {
          matches.positions[count] = position;
          matches.rows[count++] = unassigned.get(row) ? row : FileEdit.DROP;
          unassigned.clear(row);
        }
      }
      if (count > 0) {
        edits.add(
            new FileEdit(
                matches.file,
                lookup.getInput(),
                truncateArray(matches.positions, count),
                truncateArray(matches.rows, count)));
      }
    }
    return new PartitionMerge(lookup, edits, unassigned, absent);
  }

  private static int[] truncateArray(int[] values, int count) {
    return count == values.length ? values : Arrays.copyOf(values, count);
  }

  /**
   * Selects the newest of several stored rows that all supersede the input. That is rare, so it
   * rereads the files.
   */
  private static Map<Integer, Winner> findWinners(
      KeyLookup lookup, List<Matches> files, BitSet supersededTwice) {
    Map<Integer, Winner> winners = new HashMap<>();
    for (Matches matches : files) {
      if (Arrays.stream(matches.rows).anyMatch(supersededTwice::get)) {
        lookup.scanFile(
            matches.file,
            (position, row, values) -> {
              if (values != null && supersededTwice.get(row)) {
                winners.merge(
                    row,
                    new Winner(matches.file, position, values),
                    (a, b) -> RecordMerger.Ordering.compareValues(b.values, a.values) >= 0 ? b : a);
              }
            });
      }
    }
    return winners;
  }

  /** Whether a concurrently committed {@code file} holds a key that this write found absent. */
  public boolean conflictsWith(BaseFile file) {
    return !absentKeys.isEmpty()
        && Arrays.stream(Matches.find(lookup, file).rows).anyMatch(absentKeys::get);
  }
}
