package dev.giveway.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.file.DataFileConstants;
import org.jspecify.annotations.Nullable;

/**
 * Reads the header and the blocks of an Avro object container file, and checks each length before
 * it allocates. Avro's own reader does not, and its limits are system properties that exclude
 * blocks. This class reads no further than it must, and leaves the stream open.
 */
public final class AvroContainerReader {
  private static final int MAX_HEADER_BYTES = 64 << 20;
  private static final int MAX_HEADER_ENTRIES = 10_000;

  /** A block as it is stored: {@code bytes} are compressed with {@link #getCodec}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Block(long rowCount, byte[] bytes) {}

  private final InputStream in;
  private final long sizeInBytes;
  private final String schemaJson;
  private final String codec;
  private final byte[] syncMarker;
  private long position;

  /** Reads the header of a file of {@code sizeInBytes}. */
  public AvroContainerReader(InputStream in, long sizeInBytes) throws IOException {
    this.in = in;
    this.sizeInBytes = sizeInBytes;
    if (sizeInBytes < DataFileConstants.MAGIC.length
        || !Arrays.equals(readBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new IOException("it is not an Avro file");
    }
    Map<String, String> header = readHeader();
    syncMarker = readBytes(DataFileConstants.SYNC_SIZE);
    String schema = header.get(DataFileConstants.SCHEMA);
    if (schema == null) {
      throw new IOException("its header has no schema");
    }
    schemaJson = schema;
    codec = header.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC);
  }

  public String getSchemaJson() {
    return schemaJson;
  }

  public String getCodec() {
    return codec;
  }

  /** Returns the next block, or null at the end of the file. */
  public @Nullable Block readBlock(int maxBlockBytes) throws IOException {
    if (position == sizeInBytes) {
      return null;
    }
    long rowCount = readLong();
    byte[] bytes = readBytes(requireLength("a block", readLong(), maxBlockBytes));
    long markerOffset = position;
    if (!Arrays.equals(readBytes(syncMarker.length), syncMarker)) {
      throw new IOException(
          "invalid Avro sync marker at offset %s (block length %s)"
              .formatted(markerOffset, bytes.length));
    }
    return new Block(rowCount, bytes);
  }

  /** Returns {@code length} if it is in {@code [0, maxLength]}. */
  public static int requireLength(String subject, long length, int maxLength) throws IOException {
    if (length < 0 || length > maxLength) {
      throw new IOException(
          "%s is corrupt, or over the limit of %s MiB (length %s)"
              .formatted(subject, maxLength >> 20, length));
    }
    return (int) length;
  }

  private Map<String, String> readHeader() throws IOException {
    Map<String, String> header = new HashMap<>();
    int entryCount = 0;
    for (long count = readLong(); count != 0; count = readLong()) {
      if (count < 0) {
        readLong(); // A negative count is followed by the size of its entries.
      }
      for (long i = Math.abs(count); i != 0; i--) {
        if (++entryCount > MAX_HEADER_ENTRIES) {
          throw new IOException("its header has more than " + MAX_HEADER_ENTRIES + " entries");
        }
        header.put(readHeaderString(), readHeaderString());
      }
    }
    return header;
  }

  private String readHeaderString() throws IOException {
    long length = requireLength("its header", readLong(), MAX_HEADER_BYTES);
    requireLength("its header", position + length, MAX_HEADER_BYTES);
    return new String(readBytes((int) length), UTF_8);
  }

  /** Reads a zigzag varint. */
  private long readLong() throws IOException {
    long bits = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = readBytes(1)[0];
      bits |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return (bits >>> 1) ^ -(bits & 1);
      }
    }
    throw new IOException("invalid varint before offset " + position);
  }

  private byte[] readBytes(int length) throws IOException {
    if (length <= sizeInBytes - position) {
      byte[] bytes = new byte[length];
      if (in.readNBytes(bytes, 0, length) == length) {
        position += length;
        return bytes;
      }
    }
    throw new EOFException(
        "it is truncated: expected %s bytes at offset %s of %s"
            .formatted(length, position, sizeInBytes));
  }
}
