package dev.giveway.records;

import static dev.giveway.records.TestTable.parseSchema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.records.internal.input.AvroBlockReader;
import dev.giveway.records.internal.input.AvroRowReader;
import dev.giveway.table.TableDefinition;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AvroInputTest {
  private static final byte[] MARKER = new byte[16];

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2"})
  void readsWhatAvroReads(String codec) throws IOException {
    Schema schema =
        parseSchema(
            "a:?'string'",
            "b:'bytes'",
            "c:'boolean'",
            "d:'int'",
            "e:'long'",
            "f:'float'",
            "g:'double'",
            "h:{'type':'fixed','name':'h','size':3}",
            "i:{'type':'enum','name':'i','symbols':['x','y']}",
            "j:{'type':'array','items':{'type':'map','values':['null','long']}}");
    Path file = directory.resolve("in.avro");
    try (var writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      writer.setCodec(CodecFactory.fromString(codec)).create(schema, file.toFile());
      for (Object row : new RandomData(schema, 1000, 1L)) {
        writer.append(row);
      }
      GenericRecord large = (GenericRecord) new RandomData(schema, 1, 2L).iterator().next();
      large.put("a", "z".repeat(4_500_000));
      writer.append(large);
    }

    try (var expected = new DataFileReader<>(file.toFile(), new GenericDatumReader<>());
        AvroBlockReader blocks = AvroBlockReader.open(file)) {
      AvroRowReader rows = new AvroRowReader(blocks);
      for (Object row : expected) {
        assertThat(rows.readRow()).isEqualTo(row);
      }
      assertThat(rows.readRow()).isNull();
    }
  }

  /** Numbers as Avro's longs, text as its strings, and bytes as they are. */
  private static byte[] encodeValues(Object... parts) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Encoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
    for (Object part : parts) {
      if (part instanceof Number number) {
        out.writeLong(number.longValue());
      } else if (part instanceof String text) {
        out.writeString(text);
      } else {
        out.writeFixed((byte[]) part);
      }
    }
    return bytes.toByteArray();
  }

  private static byte[] encodeHeader(String type, String codec) throws IOException {
    return encodeValues(
        DataFileConstants.MAGIC,
        2,
        "avro.schema",
        parseSchema("v:" + type).toString(),
        "avro.codec",
        codec,
        0,
        MARKER);
  }

  private static byte[] writeFile(String type, String codec, long rows, byte[] block)
      throws IOException {
    return encodeValues(encodeHeader(type, codec), rows, block.length, block, MARKER);
  }

  private void assertRejectedInBoundedMemory(byte[] content, String problem) throws IOException {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    TestTable t =
        new TestTable(Files.createTempDirectory(directory, "t"), TableDefinition.appendOnly());
    Input input = Input.files(t.writeFile("in.avro", content));
    long before = threads.getCurrentThreadAllocatedBytes();

    t.assertRejected(() -> t.writer.insert(input), "in.avro", problem);

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(100 << 20);
  }

  @Test
  void rejectsALengthThatExceedsTheFile() throws IOException {
    int huge = 2_000_000_000;
    String list = "{'type':'array','items':'long'}";
    assertRejectedInBoundedMemory(
        encodeValues(DataFileConstants.MAGIC, 1, "avro.schema", huge), "64 MiB");
    assertRejectedInBoundedMemory(encodeValues(encodeHeader("'long'", "null"), 1, huge), "256 MiB");
    assertRejectedInBoundedMemory(
        encodeValues(encodeHeader("'long'", "null"), 1, 200 << 20), "truncated");
    assertRejectedInBoundedMemory(
        writeFile("'long'", "null", huge, encodeValues(1)), "invalid row count");
    assertRejectedInBoundedMemory(
        writeFile("'long'", "null", 1, encodeValues(1, 2)), "after its last row");
    assertRejectedInBoundedMemory(
        writeFile("'string'", "null", 1, encodeValues(huge)), "more bytes");
    assertRejectedInBoundedMemory(writeFile("'bytes'", "null", 1, encodeValues(-1)), "more bytes");
    assertRejectedInBoundedMemory(
        writeFile(list, "null", 1, encodeValues(huge)), "16000000 values");
    assertRejectedInBoundedMemory(
        writeFile(list, "null", 1, encodeValues(Long.MIN_VALUE, 1)), "16000000 values");
    assertRejectedInBoundedMemory(
        writeFile("{'type':'map','values':'long'}", "null", 1, encodeValues(-huge, 1)), "values");
    assertRejectedInBoundedMemory(
        writeFile("'long'", "snappy", 1, new byte[] {-1, -1, -1, -1, 7, 0, 0, 0, 0}), "corrupt");
    assertRejectedInBoundedMemory(
        writeFile("'long'", "xz", 1, encodeValues(1)), "'xz' is not supported");
  }

  @Test
  void rejectsAShortSchemaThatDoublesAtEveryLevel() throws IOException {
    String type = "{'type':'record','name':'r0','fields':[{'name':'a','type':'null'}]}";
    for (int level = 1; level < 60; level++) {
      type =
          "{'type':'record','name':'r%d','fields':[{'name':'a','type':%s},{'name':'b','type':'r%d'}]}"
              .formatted(level, type, level - 1);
    }
    assertRejectedInBoundedMemory(writeFile(type, "null", 1, new byte[0]), "100000 columns");
  }

  @Test
  void rejectsABlockThatExpandsPastTheLimit() throws IOException {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (OutputStream out = new com.github.luben.zstd.ZstdOutputStream(stored, 1)) {
      byte[] mebibyte = new byte[1 << 20];
      for (int i = 0; i <= 256; i++) {
        out.write(mebibyte);
      }
    }
    assertRejectedInBoundedMemory(
        writeFile("'long'", "zstandard", 1, stored.toByteArray()), "256 MiB");
  }
}
