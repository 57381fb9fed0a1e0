package dev.giveway.records.internal.write;

import dev.giveway.internal.parquet.bloom.KeyFooter;
import dev.giveway.records.internal.batch.PartitionRows;
import dev.giveway.records.internal.merge.RecordMerger;
import java.util.BitSet;
import java.util.function.Supplier;
import org.apache.avro.util.Utf8;

/**
 * Maps each key of a partition to its winning input row, as chosen by the {@link RecordMerger}. It
 * holds hashes, 11 bytes a row, and rereads keys to confirm a match.
 */
final class KeyIndex {
  static final int ABSENT = -1;

  /** The high half of a key's hash, and its row plus one. Zero is an empty slot. */
  private final long[] slots;

  private final BitSet upserts = new BitSet();
  private final BitSet unconditionallyDeleted = new BitSet();
  private String minKey = "";
  private String maxKey = "";

  KeyIndex(int rowCount, Supplier<PartitionRows.Cursor> cursors, RecordMerger.Ordering ordering) {
    slots = new long[rowCount + rowCount / 3 + 1];
    PartitionRows.Cursor later = cursors.get();
    PartitionRows.Cursor earlier = cursors.get();
    for (int row = 0; row < rowCount; row++) {
      Utf8 key = later.seek(row).getKey();
      long hash = hashKey(key);
      int slot = findSlot(key, hash, earlier);
      unconditionallyDeleted.set(
          row,
          later.isUnconditionalDelete()
              || (slots[slot] != 0 && unconditionallyDeleted.get((int) slots[slot] - 1)));
      if (slots[slot] != 0) {
        if (!ordering.supersedes(later, earlier)) {
          continue;
        }
        upserts.clear((int) slots[slot] - 1);
      }
      slots[slot] = (hash & 0xffffffff00000000L) | (row + 1);
      upserts.set(row, !later.isDelete());
      String text = key.toString();
      minKey = row == 0 || text.compareTo(minKey) < 0 ? text : minKey;
      maxKey = text.compareTo(maxKey) > 0 ? text : maxKey;
    }
  }

  /** The row for a key, with the cursor on it, or {@link #ABSENT}. */
  int findRow(Utf8 key, PartitionRows.Cursor cursor) {
    return (int) slots[findSlot(key, hashKey(key), cursor)] - 1;
  }

  /** A copy of the set of winning rows that are not deletes. */
  BitSet copyUpserts() {
    return (BitSet) upserts.clone();
  }

  /**
   * Whether this row or an earlier one deletes its key unconditionally, so that no stored row
   * supersedes it.
   */
  boolean isUnconditionallyDeleted(int row) {
    return unconditionallyDeleted.get(row);
  }

  boolean mightOverlap(KeyFooter footer) {
    return footer.mightOverlap(minKey, maxKey);
  }

  private int findSlot(Utf8 key, long hash, PartitionRows.Cursor cursor) {
    int slot = (int) (((hash & 0xffffffffL) * slots.length) >>> 32);
    while (slots[slot] != 0
        && ((slots[slot] ^ hash) >>> 32 != 0
            || !cursor.seek((int) slots[slot] - 1).getKey().equals(key))) {
      slot = slot + 1 == slots.length ? 0 : slot + 1;
    }
    return slot;
  }

  /** FNV-1a, with a finalizer so that both halves depend on every byte. */
  private static long hashKey(Utf8 key) {
    byte[] bytes = key.getBytes();
    long hash = 0xcbf29ce484222325L;
    for (int i = 0; i < key.getByteLength(); i++) {
      hash = (hash ^ (bytes[i] & 0xff)) * 0x100000001b3L;
    }
    hash = (hash ^ (hash >>> 32)) * 0x9e3779b97f4a7c15L;
    return hash ^ (hash >>> 29);
  }
}
