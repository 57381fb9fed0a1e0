package dev.giveway.internal.parquet;

import dev.giveway.GivewayException;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;

/**
 * Connects parquet-java to {@link Storage}. Its builders fall back on Hadoop's configuration and
 * codecs, which need Hadoop's runtime, so always give them both {@link #createConfiguration} and
 * {@link #createCodecFactory}, and give Avro's its data model:
 *
 * <pre>{@code
 * AvroParquetReader.<GenericRecord>builder(toInputFile(storage, path), createConfiguration())
 *     .withDataModel(GenericData.get()).withCodecFactory(createCodecFactory()).build();
 * AvroParquetWriter.<GenericRecord>builder(toOutputFile(storage, path)).withSchema(schema)
 *     .withDataModel(GenericData.get()).withConf(createConfiguration()).withCodecFactory(createCodecFactory())
 *     .withCompressionCodec(ZSTD).build();
 * }</pre>
 */
public final class ParquetFiles {
  /** The zstd level used unless another is asked for. */
  public static final int DEFAULT_ZSTD_LEVEL = 3;

  /**
   * The length to which a chunk's min and max are truncated. parquet-java omits all statistics if
   * together they exceed 4,096 bytes, and Hudi then indexes the column as all null.
   */
  public static final int MAX_BOUND_BYTES = 2000;

  private ParquetFiles() {}

  /** A file of a known length, which saves asking the store for it. */
  public static InputFile toInputFile(Storage storage, StoragePath path, long bytes) {
    return new StorageInputFile(storage, path, bytes);
  }

  /** A file whose length the store is asked for now. */
  public static InputFile toInputFile(Storage storage, StoragePath path) {
    FileStatus status = storage.stat(path).orElseThrow(() -> new MissingFileException(path));
    return toInputFile(storage, path, status.bytes());
  }

  /** A file to be streamed through {@link Storage#create}. The caller syncs it. */
  public static OutputFile toOutputFile(Storage storage, StoragePath path) {
    return toOutputFile(path, () -> storage.create(path));
  }

  /** A file to be written to a stream, which is opened when the writer asks for it. */
  public static OutputFile toOutputFile(StoragePath path, Supplier<OutputStream> stream) {
    return new StreamOutputFile(path.value(), stream);
  }

  /** A file to be built in memory. */
  public static OutputFile toOutputFile(ByteArrayOutputStream bytes) {
    return new StreamOutputFile("memory", () -> bytes);
  }

  /** A file to be put together from column chunks. The caller starts, ends and syncs it. */
  public static ParquetFileWriter create(Storage storage, StoragePath path, MessageType schema)
      throws IOException {
    return new ParquetFileWriter(
        toOutputFile(storage, path),
        schema,
        ParquetFileWriter.Mode.CREATE,
        0,
        0,
        null,
        ParquetProperties.builder().withStatisticsTruncateLength(MAX_BOUND_BYTES).build());
  }

  /**
   * Opens a file and reads its footer.
   *
   * @throws DamagedFileException if it has no readable footer
   */
  public static ParquetFileReader openReader(Storage storage, StoragePath path, long bytes) {
    if (bytes == 0) {
      throw new DamagedFileException(path, "it is empty", null);
    }
    try {
      return ParquetFileReader.open(toInputFile(storage, path, bytes), createReadOptions());
    } catch (IOException | RuntimeException e) {
      throw toReadFailure(path, e);
    }
  }

  /** Reads only a file's footer, failing as {@link #openReader} does. */
  public static ParquetMetadata readFooter(Storage storage, StoragePath path, long bytes) {
    try (ParquetFileReader reader = openReader(storage, path, bytes)) {
      return reader.getFooter();
    } catch (IOException e) {
      throw toReadFailure(path, e);
    }
  }

  /**
   * Reads a footer as it is stored, without the cost of converting it. Fails as {@link #openReader}
   * does.
   */
  public static FileMetaData readRawFooter(Storage storage, StoragePath path, long bytes) {
    byte[] magic = ParquetFileWriter.MAGIC;
    byte[] tail = new byte[Integer.BYTES + magic.length];
    if (bytes < magic.length + tail.length) {
      throw new DamagedFileException(
          path, bytes == 0 ? "it is empty" : "it is not a Parquet file", null);
    }
    try (SeekableInputStream in = toInputFile(storage, path, bytes).newStream()) {
      in.seek(bytes - tail.length);
      in.readFully(tail);
      if (!Arrays.equals(tail, Integer.BYTES, tail.length, magic, 0, magic.length)) {
        throw new IOException("it is not a Parquet file, or is truncated or encrypted");
      }
      int length = BytesUtils.readIntLittleEndian(tail, 0);
      if (length < 0 || length > bytes - tail.length - magic.length) {
        throw new IOException("its footer length " + length + " exceeds its size " + bytes);
      }
      byte[] footer = new byte[length];
      in.seek(bytes - tail.length - length);
      in.readFully(footer);
      return Util.readFileMetaData(ByteBufferInputStream.wrap(ByteBuffer.wrap(footer)));
    } catch (IOException | RuntimeException e) {
      throw toReadFailure(path, e);
    }
  }

  /** Options for a {@link ParquetFileReader} that verifies page checksums. */
  public static ParquetReadOptions createReadOptions() {
    return ParquetReadOptions.builder(createConfiguration())
        .withCodecFactory(createCodecFactory())
        .usePageChecksumVerification()
        .build();
  }

  /** A new configuration for a reader or writer, to which the caller may add. */
  public static ParquetConfiguration createConfiguration() {
    ParquetConfiguration configuration = new PlainParquetConfiguration();
    configuration.setBoolean("parquet.page.verify-checksum.enabled", true);
    return configuration;
  }

  /** Thread-safe gzip, snappy, zstd, lz4_raw and uncompressed codecs, which need no release. */
  public static CompressionCodecFactory createCodecFactory() {
    return createCodecFactory(DEFAULT_ZSTD_LEVEL);
  }

  /** The same with another zstd level. */
  public static CompressionCodecFactory createCodecFactory(int zstdLevel) {
    return new Codecs(zstdLevel);
  }

  /**
   * Converts an exception of parquet-java to the storage failure that caused it, if any, and
   * otherwise to a {@link DamagedFileException}.
   */
  public static GivewayException toReadFailure(StoragePath path, Exception failure) {
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof GivewayException known) {
        return known;
      }
      root = cause;
    }
    String problem = root.getMessage() == null ? root.toString() : root.getMessage();
    return new DamagedFileException(path, problem, failure);
  }
}
