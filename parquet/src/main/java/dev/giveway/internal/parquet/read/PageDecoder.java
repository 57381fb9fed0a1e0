package dev.giveway.internal.parquet.read;

import dev.giveway.internal.parquet.column.ByteArrayBuilder;
import dev.giveway.internal.parquet.column.ColumnVector;
import dev.giveway.internal.parquet.column.RleBitPackingCodec;
import dev.giveway.internal.parquet.column.ValueBuffer;
import dev.giveway.internal.parquet.schema.LeafSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Turns a page into the slots and repetition levels of a {@link ColumnVector}. Plain and dictionary
 * pages are decoded in bulk here, and the other encodings by parquet-java. Buffers must have
 * arrays.
 */
final class PageDecoder {
  private final ValueBuffer values;
  private int[] slots = new int[0];
  private int[] repetitions = new int[0];
  private int[] definitions = new int[0];
  private boolean allDefined;
  private int dictionaryStart;
  private int dictionarySize;

  @SuppressWarnings("NullAway.Init") // Set by startChunk.
  private ColumnDescriptor leaf;

  @SuppressWarnings("NullAway.Init")
  private LeafSource source;

  PageDecoder(ValueBuffer values) {
    this.values = values;
  }

  void startChunk(ColumnDescriptor leaf, LeafSource source) {
    this.leaf = leaf;
    this.source = source;
    dictionarySize = 0;
  }

  int[] getSlots() {
    return slots;
  }

  int[] getRepetitions() {
    return repetitions;
  }

  void readDictionary(ByteBuffer body, int size) {
    dictionaryStart = values.addPlain(body, size);
    dictionarySize = size;
  }

  /** Reads the levels at the start of a version 1 page, and leaves the buffer at its values. */
  void readLevelsV1(ByteBuffer body, int count, Encoding ofRepetitions, Encoding ofDefinitions)
      throws IOException {
    ensureCapacity(count);
    readLevels(body, count, ofRepetitions, ValuesType.REPETITION_LEVEL, repetitions);
    allDefined = readLevels(body, count, ofDefinitions, ValuesType.DEFINITION_LEVEL, definitions);
  }

  /** The same for a version 2 page, whose header gives their lengths. */
  void readLevelsV2(ByteBuffer body, int count, int repetitionBytes, int definitionBytes) {
    ensureCapacity(count);
    readRleLevels(body, repetitionBytes, leaf.getMaxRepetitionLevel(), repetitions, count);
    allDefined =
        readRleLevels(body, definitionBytes, leaf.getMaxDefinitionLevel(), definitions, count);
  }

  private void ensureCapacity(int count) {
    if (count > slots.length) {
      slots = new int[count];
      repetitions = new int[count];
      definitions = new int[count];
    }
  }

  /** Returns true only if every level is the highest. */
  private boolean readLevels(
      ByteBuffer body, int count, Encoding encoding, ValuesType kind, int[] into)
      throws IOException {
    int maxLevel =
        kind == ValuesType.REPETITION_LEVEL
            ? leaf.getMaxRepetitionLevel()
            : leaf.getMaxDefinitionLevel();
    if (maxLevel == 0) {
      return true;
    }
    if (encoding == Encoding.RLE) {
      return readRleLevels(
          body, body.order(ByteOrder.LITTLE_ENDIAN).getInt(), maxLevel, into, count);
    }
    ByteBufferInputStream in = ByteBufferInputStream.wrap(body.slice());
    ValuesReader reader = encoding.getValuesReader(leaf, kind);
    reader.initFromPage(count, in);
    for (int i = 0; i < count; i++) {
      into[i] = reader.readInteger();
    }
    body.position(body.position() + (int) in.position());
    return false;
  }

  private static boolean readRleLevels(
      ByteBuffer body, int bytes, int maxLevel, int[] into, int count) {
    ByteBuffer levels = body.slice(body.position(), bytes);
    body.position(body.position() + bytes);
    return maxLevel == 0
        || RleBitPackingCodec.decode(
            levels, RleBitPackingCodec.getBitWidth(maxLevel), maxLevel, into, count);
  }

  /** Reads the values of the page whose levels were just read, and fills in {@link #slots}. */
  void values(ByteBuffer body, int count, Encoding encoding) throws IOException {
    int defined = leaf.getMaxDefinitionLevel();
    if (!source.hasValues()) {
      for (int i = 0; i < count; i++) {
        slots[i] = ColumnVector.toNullSlot(source.mapDefinitionLevel(definitions[i]));
      }
      return;
    }
    int nonNullCount = count;
    if (!allDefined) {
      for (int i = 0; i < count; i++) {
        nonNullCount -= definitions[i] == defined ? 0 : 1;
      }
    }
    if (nonNullCount > 0) {
      readNonNullValues(body, nonNullCount, encoding);
    }
    // Interleaves the nulls in place, from the end, until the remaining values need no move.
    for (int i = count - 1; i >= nonNullCount; i--) {
      slots[i] =
          definitions[i] == defined
              ? slots[--nonNullCount]
              : ColumnVector.toNullSlot(source.mapDefinitionLevel(definitions[i]));
    }
  }

  private void readNonNullValues(ByteBuffer body, int count, Encoding encoding) throws IOException {
    if (encoding.usesDictionary()) {
      int width = body.get();
      RleBitPackingCodec.decode(body, width, dictionarySize - 1, slots, count);
      for (int i = 0; i < count; i++) {
        slots[i] += dictionaryStart;
      }
      return;
    }
    boolean plain = encoding == Encoding.PLAIN && values.type != PrimitiveTypeName.BOOLEAN;
    int first = values.addPlain(plain ? body : toPlain(body, count, encoding), count);
    for (int i = 0; i < count; i++) {
      slots[i] = first + i;
    }
  }

  private ByteBuffer toPlain(ByteBuffer body, int count, Encoding encoding) throws IOException {
    ValuesReader reader = encoding.getValuesReader(leaf, ValuesType.VALUES);
    reader.initFromPage(count, ByteBufferInputStream.wrap(body.slice()));
    ByteArrayBuilder out = new ByteArrayBuilder();
    for (int i = 0; i < count; i++) {
      switch (values.type) {
        case BOOLEAN -> out.putByte(reader.readBoolean() ? 1 : 0);
        case INT32 -> out.putInt(reader.readInteger());
        case INT64 -> out.putLong(reader.readLong());
        case FLOAT -> out.putInt(Float.floatToRawIntBits(reader.readFloat()));
        case DOUBLE -> out.putLong(Double.doubleToRawLongBits(reader.readDouble()));
        case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> {
          byte[] value = reader.readBytes().getBytesUnsafe();
          if (values.type == PrimitiveTypeName.BINARY) {
            out.putInt(value.length);
          }
          out.put(value, 0, value.length);
        }
      }
    }
    return ByteBuffer.wrap(out.toArray());
  }
}
