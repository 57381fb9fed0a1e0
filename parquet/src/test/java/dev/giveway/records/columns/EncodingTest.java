package dev.giveway.records.columns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.internal.parquet.ParquetFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The encodings that reduce the output size, and the reuse of input pages. */
class EncodingTest {
  private static final String KEYED =
      "optional binary _hoodie_record_key (STRING); optional binary id (STRING); required int32 n;";

  @TempDir Path spill;
  private final TestFiles files = new TestFiles();
  private final Random random = new Random(1);

  private ColumnChunkMetaData readChunk(ColumnRewriter.Output output, int leaf) {
    return files.readFooter(output.path()).getBlocks().get(0).getColumns().get(leaf);
  }

  @ParameterizedTest
  @ValueSource(longs = {12_000_000, 100_000_000})
  void usesADictionaryWhereTheWholeChunkRepeatsThoughNoPageDoes(long memory) throws IOException {
    for (int file = 0; file < 10; file++) {
      files.addFile(
          "required int64 repeats; required int64 unique; optional double fraction;",
          20_000,
          (row, i) ->
              row.append("repeats", random.nextInt(25_000) * 7919L)
                  .append("unique", random.nextLong())
                  .append("fraction", random.nextInt(100) == 0 ? Double.NaN : random.nextInt(9)));
    }

    var outputs =
        files.rewrite(RewriteSettings.defaults().withMemoryBytes(memory), RowOrder.none());

    assertThat(readChunk(outputs.get(0), 0).getEncodingStats().hasNonDictionaryEncodedPages())
        .isFalse();
    assertThat(readChunk(outputs.get(0), 1).hasDictionaryPage()).isFalse();
    assertRowsKept(outputs);
  }

  @Test
  void turnsToPlainPagesWhenALaterBatchOutgrowsTheDictionary() throws IOException {
    String fields = "required binary text (STRING);";
    files.addFile(fields, 20_000, (row, i) -> row.add("text", "few" + i % 3));
    files.addFile(fields, 20_000, (row, i) -> row.add("text", "many" + i));

    var outputs =
        files.rewrite(RewriteSettings.defaults().withMemoryBytes(1_000_000), RowOrder.none());

    EncodingStats pages = readChunk(outputs.get(0), 0).getEncodingStats();
    assertThat(pages.hasDictionaryEncodedPages()).isTrue();
    assertThat(pages.getNumDataPagesEncodedAs(Encoding.PLAIN)).isPositive();
    assertRowsKept(outputs);
  }

  private void assertRowsKept(List<ColumnRewriter.Output> outputs) throws IOException {
    assertThat(files.read(outputs).stream().map(Rows::toLogicalValues).toList())
        .isEqualTo(inputRows());
    for (ColumnRewriter.Output output : outputs) {
      StatisticsAssertions.assertStatisticsCorrect(files, output.path());
    }
  }

  private List<Map<String, Object>> inputRows() {
    return files.inputs.stream()
        .flatMap(input -> files.read(input.path()).stream())
        .map(Rows::toLogicalValues)
        .toList();
  }

  private void addKeyed(int keys, UnaryOperator<String> idOfKey) {
    MessageType schema = TestFiles.schema(KEYED);
    List<Group> rows = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      String key = "k" + (1_000_000_000 + random.nextInt(keys));
      rows.add(
          new SimpleGroup(schema)
              .append("_hoodie_record_key", key)
              .append("id", i == 1234 ? idOfKey.apply(key) : key)
              .append("n", random.nextInt()));
    }
    // Uncompressed, the two columns are of one size even where they differ.
    files.addFile(
        schema, rows, writer -> writer.withCompressionCodec(CompressionCodecName.UNCOMPRESSED));
  }

  @ParameterizedTest
  @CsvSource({"1000000000,500000", "1000000000,90000000", "5,500000", "5,90000000"})
  void keepsAColumnThatIsTheRecordKeyInAllFilesButOne(int keys, long memory) throws IOException {
    addKeyed(keys, key -> key);
    addKeyed(keys, key -> key);
    addKeyed(keys, key -> key.replace('k', 'j'));
    addKeyed(keys, key -> key);
    var settings = RewriteSettings.defaults().withSpillFolder(spill).withMemoryBytes(memory);

    assertRowsKept(files.rewrite(settings, RowOrder.none()));
    for (int pass = 0; pass < 2; pass++) {
      assertThat(
              files.read(files.rewrite(settings, RowOrder.linear(List.of("n")))).stream()
                  .map(Rows::toLogicalValues)
                  .toList())
          .isEqualTo(
              inputRows().stream()
                  .sorted(Comparator.comparing(row -> (Integer) row.get("n")))
                  .toList());
      files.inputs.removeIf(input -> input.path().name().equals("2.parquet"));
    }
  }

  /** Adds files of one page each, and returns the size of those pages. */
  private long addText(int zstdLevel) {
    MessageType schema = TestFiles.schema("optional binary text (STRING);");
    long bytes = 0;
    for (int file = 0; file < 8; file++) {
      List<Group> rows = new ArrayList<>();
      for (int i = 0; i < 3000; i++) {
        rows.add(
            new SimpleGroup(schema)
                .append(
                    "text",
                    "trip "
                        + random.nextInt(999_999)
                        + " to city "
                        + random.nextInt(99)
                        + " at "
                        + i));
      }
      var input =
          files.addFile(
              schema,
              rows,
              writer ->
                  writer
                      .withDictionaryEncoding(false)
                      .withCodecFactory(ParquetFiles.createCodecFactory(zstdLevel)));
      bytes += files.readFooter(input.path()).getBlocks().get(0).getColumns().get(0).getTotalSize();
    }
    return bytes;
  }

  private double measureSizeRatio(int inputLevel, int outputLevel) throws IOException {
    long before = addText(inputLevel);
    var outputs =
        files.rewrite(RewriteSettings.defaults().withZstdLevel(outputLevel), RowOrder.none());
    assertRowsKept(outputs);
    return (double) readChunk(outputs.get(0), 0).getTotalSize() / before;
  }

  @Test
  void aMergeKeepsPagesThatAreAlreadySmall() throws IOException {
    assertThat(measureSizeRatio(19, 3)).isBetween(1.0, 1.1);
  }

  @Test
  void aMergeCompressesAgainWhatWasCompressedLightly() throws IOException {
    assertThat(measureSizeRatio(-20, 3)).isLessThan(0.6);
  }

  @Test
  void anotherZstdLevelAppliesToEveryPage() throws IOException {
    assertThat(measureSizeRatio(19, 2)).isGreaterThan(1.3);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 23})
  void rejectsAZstdLevelThatDoesNotExist(int level) {
    assertThatThrownBy(() -> RewriteSettings.defaults().withZstdLevel(level))
        .hasMessageContaining("from 1 to 22");
  }
}
