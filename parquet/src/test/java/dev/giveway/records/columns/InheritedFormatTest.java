package dev.giveway.records.columns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.bloom.BloomFilterFormat;
import dev.giveway.internal.parquet.bloom.KeyFooter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a rewrite's output inherits from its inputs. */
class InheritedFormatTest {
  private static final int ROW_COUNT = 5000;

  private final TestFiles files = new TestFiles();

  @Test
  void outputKeepsTheCodecAndColumnBloomFilters() throws IOException {
    MessageType schema =
        TestFiles.schema(
            "required int64 unique; optional binary few (STRING); required int32 other;");
    List<Group> rows =
        IntStream.range(0, ROW_COUNT)
            .mapToObj(i ->
                new SimpleGroup(schema)
                    .append("unique", (long) i)
                    .append("few", "v" + i % 5)
                    .append("other", i))
            .toList();
    files.addFile(
        schema,
        rows,
        writer ->
            writer
                .withDictionaryEncoding(false)
                .withBloomFilterEnabled("unique", true)
                .withBloomFilterEnabled("few", true));
    files.addFile(
        schema,
        rows.subList(0, 1),
        writer -> writer.withCompressionCodec(CompressionCodecName.SNAPPY));

    ColumnRewriter.Output output =
        files.rewrite(RewriteSettings.defaults(), RowOrder.none()).get(0);
    try (ParquetFileReader reader =
        ParquetFiles.openReader(files.storage, output.path(), output.bytes())) {
      List<ColumnChunkMetaData> chunks = reader.getRowGroups().get(0).getColumns();
      assertThat(chunks).allMatch(chunk -> chunk.getCodec() == CompressionCodecName.SNAPPY);
      BloomFilter unique = reader.readBloomFilter(chunks.get(0));
      assertThat(IntStream.range(0, ROW_COUNT))
          .allMatch(i -> unique.findHash(unique.hash((long) i)));
      assertThat(IntStream.range(-ROW_COUNT, 0).filter(i -> unique.findHash(unique.hash((long) i))))
          .hasSizeLessThan(ROW_COUNT / 50);
      BloomFilter few = reader.readBloomFilter(chunks.get(1));
      assertThat(
              IntStream.range(0, 20)
                  .filter(i -> few.findHash(few.hash(Binary.fromString("v" + i)))))
          .containsExactly(0, 1, 2, 3, 4);
      assertThat(reader.readBloomFilter(chunks.get(2))).isNull();
    }

    RewriteSettings gzip = RewriteSettings.defaults().withCodec(CompressionCodecName.GZIP);
    assertThat(readFirstChunk(files.rewrite(gzip, RowOrder.none())).getCodec())
        .isEqualTo(CompressionCodecName.GZIP);
  }

  @Test
  void chunkWithNegativeZeroHasNoDictionary() {
    files.addFile(
        "required double x;", ROW_COUNT, (row, i) -> row.append("x", i % 2 == 0 ? -0d : -1d));
    assertThat(
            readFirstChunk(files.rewrite(RewriteSettings.defaults(), RowOrder.none()))
                .hasDictionaryPage())
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    // keysPerFilter, filterCount and saturated of the input; keys; the same two of the output
    "0, 1, false, 3000, 1, false",
    "1000, 1, false, 2500, 3, false",
    "1000, 2, true, 2000, 2, false",
    "1000, 2, true, 5000, 2, true",
    "60000, 1, false, 130000, 2, true"
  })
  void keyFilterKeepsItsParametersAndLimit(
      int keysPerFilter,
      int filterCount,
      boolean saturated,
      int keyCount,
      int expectedFilterCount,
      boolean expectedSaturated) {
    BloomFilterFormat input =
        new BloomFilterFormat(5, 1_000_003, keysPerFilter, filterCount, saturated);
    KeyFooter.Builder builder = KeyFooter.builder(input);
    IntStream.range(0, keyCount).forEach(i -> builder.add("key" + i));
    Map<String, String> entries = builder.buildEntries();

    assertThat(KeyFooter.readFilterFormat(entries))
        .isEqualTo(
            new BloomFilterFormat(
                5, 1_000_003, keysPerFilter, expectedFilterCount, expectedSaturated));
    KeyFooter footer = KeyFooter.read(entries);
    assertThat(IntStream.range(0, keyCount).allMatch(i -> footer.mightContain("key" + i))).isTrue();
    assertThat(IntStream.range(0, 1000).filter(i -> footer.mightContain("key1x" + i)))
        .hasSizeLessThan(20);
  }

  private ColumnChunkMetaData readFirstChunk(List<ColumnRewriter.Output> outputs) {
    return files.readFooter(outputs.get(0).path()).getBlocks().get(0).getColumns().get(0);
  }
}
