package dev.giveway.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.giveway.Environment;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.MemoryStorage;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Lives in this module because parquet-avro does, with Hadoop's API but not its runtime. */
class ParquetFilesTest {
  private static final StoragePath PATH = StoragePath.of("a.parquet");
  private final Storage storage = new MemoryStorage(Environment.system());

  @Test
  void acceptsTheSizeOfAPageOnlyIfItsBytesCouldHoldIt() throws IOException {
    byte[] zeros = new byte[64 << 20];
    BytesInput page =
        BytesInput.from(
            ParquetFiles.createCodecFactory()
                .getCompressor(CompressionCodecName.ZSTD)
                .compress(BytesInput.from(zeros))
                .toInputStream()
                .readAllBytes());
    var decompressor = ParquetFiles.createCodecFactory().getDecompressor(CompressionCodecName.ZSTD);

    assertThatThrownBy(() -> decompressor.decompress(page, Integer.MAX_VALUE - 8))
        .hasMessageContaining("claims to hold");
    assertThat(decompressor.decompress(page, zeros.length).size()).isEqualTo(zeros.length);
  }

  @ParameterizedTest
  @EnumSource(names = {"UNCOMPRESSED", "GZIP", "SNAPPY", "ZSTD", "LZ4_RAW"})
  void servesAvroAndVerifiesChecksums(CompressionCodecName codec) throws IOException {
    Schema schema = SchemaBuilder.record("row").fields().requiredString("text").endRecord();
    String text = new BigInteger(4000, new Random(1)).toString(36);
    try (var writer =
        AvroParquetWriter.<GenericRecord>builder(ParquetFiles.toOutputFile(storage, PATH))
            .withSchema(schema)
            .withDataModel(GenericData.get())
            .withConf(ParquetFiles.createConfiguration())
            .withCodecFactory(ParquetFiles.createCodecFactory())
            .withCompressionCodec(codec)
            .build()) {
      writer.write(new GenericRecordBuilder(schema).set("text", text).build());
    }
    assertThat(firstRow().get("text")).hasToString(text);

    byte[] bytes = storage.read(PATH).orElseThrow();
    bytes[200] ^= 1;
    storage.put(PATH, bytes);
    assertThat(
            ParquetFiles.toReadFailure(PATH, catchThrowableOfType(Exception.class, this::firstRow)))
        .isInstanceOf(DamagedFileException.class)
        .hasMessageContainingAll("a.parquet", "checksum");
  }

  private GenericRecord firstRow() throws IOException {
    try (var reader =
        AvroParquetReader.<GenericRecord>builder(
                ParquetFiles.toInputFile(storage, PATH), ParquetFiles.createConfiguration())
            .withDataModel(GenericData.get())
            .withCodecFactory(ParquetFiles.createCodecFactory())
            .build()) {
      return reader.read();
    }
  }

  @Test
  void doesNotReportAStorageFailureAsCorruption() {
    StorageException fault = new StorageException("The store is down.", null);

    assertThat(ParquetFiles.toReadFailure(PATH, new IOException(new RuntimeException(fault))))
        .isSameAs(fault);
  }
}
