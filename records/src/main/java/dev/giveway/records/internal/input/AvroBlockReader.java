package dev.giveway.records.internal.input;

import com.github.luben.zstd.ZstdInputStream;
import dev.giveway.internal.avro.AvroContainerReader;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** The schema and the decompressed blocks of a user's Avro file, in bounded memory. */
public final class AvroBlockReader implements Closeable {
  /** Writers end a block after about 64 KB, or after one larger row. */
  private static final int MAX_BLOCK_BYTES = 256 << 20;

  /** A block that decompresses to more than this is measured before its buffer is allocated. */
  private static final int UNMEASURED_BYTES = 4 << 20;

  /** Rows of nothing but nulls take no bytes. */
  private static final int MAX_EMPTY_ROWS = 1 << 20;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Block(long rowCount, byte[] bytes) {}

  private interface Decompressor {
    InputStream open(InputStream compressed) throws IOException;
  }

  private final SeekableByteChannel file;
  private final long size;
  private final AvroContainerReader container;
  private final Schema schema;
  private final String codec;

  private AvroBlockReader(SeekableByteChannel file) throws IOException {
    this.file = file;
    size = file.size();
    container = new AvroContainerReader(Channels.newInputStream(file), size);
    codec = container.getCodec();
    if (!List.of("null", "deflate", "snappy", "zstandard", "bzip2").contains(codec)) {
      throw new SchemaMismatchException(
          "the Avro codec "
              + SchemaMismatchException.quoteValue(codec)
              + " is not supported; use deflate, snappy, zstandard or bzip2");
    }
    schema = parseSchema();
  }

  /**
   * Rereads the header, whose lengths are now checked, with Avro's reader. That skips validation of
   * names and defaults, for which Avro 1.11 and 1.12 have no parser method in common.
   */
  private Schema parseSchema() throws IOException {
    int headerLength = (int) file.position();
    file.position(0);
    try (DataFileStream<Object> header =
        new DataFileStream<>(
            new ByteArrayInputStream(Channels.newInputStream(file).readNBytes(headerLength)),
            new GenericDatumReader<>())) {
      return header.getSchema();
    }
  }

  public static AvroBlockReader open(Path path) throws IOException {
    SeekableByteChannel file = Files.newByteChannel(path);
    try {
      return new AvroBlockReader(file);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  Schema getSchema() {
    return schema;
  }

  double getFractionRead() throws IOException {
    return file.position() / (double) size;
  }

  /** The next block, decompressed, or null after the last. */
  @Nullable Block readBlock() throws IOException {
    AvroContainerReader.Block compressed = container.readBlock(MAX_BLOCK_BYTES);
    if (compressed == null) {
      return null;
    }
    long rowCount = compressed.rowCount();
    byte[] bytes = decompressBlock(compressed.bytes());
    if (rowCount < 0 || rowCount > Math.max(bytes.length, MAX_EMPTY_ROWS)) {
      throw new IOException(
          "an Avro block of %d bytes has the invalid row count %d"
              .formatted(bytes.length, rowCount));
    }
    return new Block(rowCount, bytes);
  }

  private byte[] decompressBlock(byte[] compressed) throws IOException {
    return switch (codec) {
      case "deflate" -> decompressBlock(compressed, AvroBlockReader::openInflater);
      case "zstandard" -> decompressBlock(compressed, ZstdInputStream::new);
      case "bzip2" -> decompressBlock(compressed, BZip2CompressorInputStream::new);
      case "snappy" -> decompressSnappy(compressed);
      default -> compressed;
    };
  }

  private static InputStream openInflater(InputStream compressed) {
    return new InflaterInputStream(compressed, new Inflater(true), 8192) {
      @Override
      public void close() {
        inf.end();
      }
    };
  }

  private static byte[] decompressBlock(byte[] compressed, Decompressor decompressor)
      throws IOException {
    int length;
    try (InputStream in = decompressor.open(new ByteArrayInputStream(compressed))) {
      byte[] start = in.readNBytes(UNMEASURED_BYTES);
      if (start.length < UNMEASURED_BYTES) {
        return start;
      }
      length = start.length;
      for (int more = in.read(start); more >= 0; more = in.read(start)) {
        length = requireBlockSize((long) length + more);
      }
    }
    try (InputStream in = decompressor.open(new ByteArrayInputStream(compressed))) {
      byte[] bytes = new byte[length];
      in.readNBytes(bytes, 0, length);
      return bytes;
    }
  }

  /** The block ends with a CRC-32 of its decompressed bytes. */
  private static byte[] decompressSnappy(byte[] compressed) throws IOException {
    int length = compressed.length - Integer.BYTES;
    if (length <= 0 || !Snappy.isValidCompressedBuffer(compressed, 0, length)) {
      throw new IOException("a snappy block of " + compressed.length + " bytes is corrupt");
    }
    byte[] bytes = new byte[requireBlockSize(Snappy.uncompressedLength(compressed, 0, length))];
    Snappy.uncompress(compressed, 0, length, bytes, 0);
    CRC32 crc = new CRC32();
    crc.update(bytes);
    if ((int) crc.getValue() != ByteBuffer.wrap(compressed).getInt(length)) {
      throw new IOException("a snappy block of " + compressed.length + " bytes fails its checksum");
    }
    return bytes;
  }

  private static int requireBlockSize(long blockBytes) throws IOException {
    return AvroContainerReader.requireLength("a block", blockBytes, MAX_BLOCK_BYTES);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
