package dev.giveway.internal.parquet.column;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.parquet.schema.ColumnOrder;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Gives each row one or more words that compare, as signed numbers, in the order of the rows. */
@FunctionalInterface
public interface SortKey {
  long getWord(int row, int depth);

  /** Whether rows that share this word may differ in the next. */
  default boolean hasNextWord(long word) {
    return false;
  }

  static boolean supports(PrimitiveType type) {
    return type.getPrimitiveTypeName() == PrimitiveTypeName.INT96
        || !type.columnOrder().equals(ColumnOrder.undefined());
  }

  static boolean isUnsigned(PrimitiveType type) {
    return type.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer
        && !integer.isSigned();
  }

  /** The keys, most significant first, that sort a flat column with its nulls first. */
  static List<SortKey> of(ColumnVector column) {
    List<SortKey> keys = new ArrayList<>();
    if (IntStream.range(0, column.getRowCount()).anyMatch(row -> column.getSlot(row) < 0)) {
      keys.add((row, depth) -> column.getSlot(row) < 0 ? 0 : 1);
    }
    PrimitiveType type = column.leaf.getPrimitiveType();
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    ValueBuffer values = column.values;
    switch (values.type) {
      case BOOLEAN, INT32, INT64 -> {
        long flip = isUnsigned(type) ? Long.MIN_VALUE : 0;
        keys.add(getWord(column, slot -> values.getNumber(slot) ^ flip));
      }
      case FLOAT ->
          keys.add(
              getWord(
                  column,
                  slot ->
                      encodeFloatingPoint(values.getNumber(slot), 0x7f800000, Integer.MAX_VALUE)));
      case DOUBLE ->
          keys.add(
              getWord(
                  column,
                  slot ->
                      encodeFloatingPoint(values.getNumber(slot), 0x7ffL << 52, Long.MAX_VALUE)));
      case INT96 -> {
        // The Julian day is stored after the nanoseconds of the day.
        keys.add(
            getWord(
                column,
                slot ->
                    ByteArrayBuilder.readInt(values.getArray(slot), values.getOffset(slot) + 8)));
        keys.add(
            getWord(
                column,
                slot -> ByteArrayBuilder.readLong(values.getArray(slot), values.getOffset(slot))));
      }
      case BINARY, FIXED_LEN_BYTE_ARRAY -> {
        if (logical instanceof DecimalLogicalTypeAnnotation) {
          keys.addAll(createDecimalKeys(column));
        } else if (logical instanceof Float16LogicalTypeAnnotation) {
          keys.add(
              getWord(
                  column, slot -> encodeFloat16(values.getArray(slot), values.getOffset(slot))));
        } else {
          keys.add(new Bytewise(column));
        }
      }
    }
    return keys;
  }

  private static SortKey getWord(ColumnVector column, IntToLongFunction ofSlot) {
    return (row, depth) -> {
      int slot = column.getSlot(row);
      return slot < 0 ? 0 : ofSlot.applyAsLong(slot);
    };
  }

  /** Orders as {@link Double#compare} does: -0.0 before 0.0, and every NaN last. */
  private static long encodeFloatingPoint(long bits, long infinity, long magnitudeMask) {
    long magnitude = bits & magnitudeMask;
    return magnitude > infinity ? infinity + 1 : bits < 0 ? ~magnitude : magnitude;
  }

  private static long encodeFloat16(byte[] bytes, int at) {
    return encodeFloatingPoint(
        (bytes[at + 1] << Byte.SIZE) | (bytes[at] & 0xff), 0x7c00, Short.MAX_VALUE);
  }

  /** Big-endian two's complement numbers, with the sign extended to the length of the longest. */
  private static List<SortKey> createDecimalKeys(ColumnVector column) {
    ValueBuffer values = column.values;
    int maxLength = IntStream.range(0, values.size()).map(values::getLength).max().orElse(0);
    int words = (maxLength + Long.BYTES - 1) / Long.BYTES;
    List<SortKey> keys = new ArrayList<>();
    for (int i = 0; i < words; i++) {
      int fromEnd = (words - i) * Long.BYTES;
      long flip = i == 0 ? 0 : Long.MIN_VALUE; // Only the first word carries a sign.
      keys.add(getWord(column, slot -> getDecimalWord(values, slot, fromEnd) ^ flip));
    }
    return keys;
  }

  private static long getDecimalWord(ValueBuffer values, int slot, int fromEnd) {
    byte[] bytes = values.getArray(slot);
    int offset = values.getOffset(slot);
    int length = values.getLength(slot);
    long word = length > 0 && bytes[offset] < 0 ? -1 : 0;
    for (int i = Math.max(0, length - fromEnd); i < length - fromEnd + Long.BYTES; i++) {
      word = (word << Byte.SIZE) | (bytes[offset + i] & 0xff);
    }
    return word;
  }

  /** Unsigned lexicographic order. A word holds 7 bytes, then the remaining length, capped at 8. */
  record Bytewise(ColumnVector column) implements SortKey {
    private static final int STEP = 7;

    @Override
    public long getWord(int row, int depth) {
      int slot = column.getSlot(row);
      if (slot < 0) {
        return 0;
      }
      byte[] bytes = column.values.getArray(slot);
      int at = column.values.getOffset(slot) + STEP * depth;
      int left = column.values.getLength(slot) - STEP * depth;
      long word = 0;
      if (left > STEP) {
        word = Long.reverseBytes(ByteArrayBuilder.readLong(bytes, at)) & ~0xffL;
      } else {
        for (int i = 0; i < left; i++) {
          word |= (bytes[at + i] & 0xffL) << (Byte.SIZE * (STEP - i));
        }
      }
      return (word | Math.min(left, STEP + 1)) ^ Long.MIN_VALUE;
    }

    @Override
    public boolean hasNextWord(long word) {
      return (word & 0xff) > STEP;
    }
  }
}
