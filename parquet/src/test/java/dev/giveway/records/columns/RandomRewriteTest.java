package dev.giveway.records.columns;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RandomRewriteTest {
  private static final List<CompressionCodecName> CODECS =
      Stream.of("UNCOMPRESSED", "GZIP", "SNAPPY", "ZSTD", "LZ4_RAW")
          .map(CompressionCodecName::valueOf)
          .toList();

  @TempDir Path spill;

  static IntStream listSeeds() {
    return IntStream.range(0, Integer.getInteger("giveway.seeds", 80));
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void keepsEveryValueOfAnySchemaInTheOrderAskedFor(int seed) throws IOException {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    RandomTable table = new RandomTable(random);
    TestFiles files = new TestFiles();
    List<Map<String, Object>> expected = new ArrayList<>();
    for (int i = random.nextInt(4); i >= 0; i--) {
      MessageType schema = table.nextSchema();
      List<Group> rows =
          table.createRows(schema, random.nextInt(8) == 0 ? 0 : random.nextInt(1500));
      rows.forEach(row -> expected.add(Rows.toLogicalValues(row)));
      files.addFile(schema, rows, writer -> randomizeWriter(writer, random));
    }
    MessageType union =
        files.inputs.stream()
            .map(input -> files.readLayout(input.path()))
            .reduce(FileLayout::union)
            .orElseThrow()
            .schema();
    List<ColumnDescriptor> keys = new ArrayList<>(union.getColumns());
    keys.removeIf(leaf -> leaf.getMaxRepetitionLevel() > 0);
    Collections.shuffle(keys, random);
    keys = keys.subList(0, Math.min(keys.size(), random.nextInt(4)));
    List<String> names = keys.stream().map(leaf -> String.join(".", leaf.getPath())).toList();
    keys.stream()
        .map(Rows::createComparator)
        .reduce(Comparator::thenComparing)
        .ifPresent(expected::sort);
    RewriteSettings settings =
        RewriteSettings.defaults()
            .withSpillFolder(spill)
            .withThreads(1 + random.nextInt(3))
            .withCodec(CODECS.get(random.nextInt(CODECS.size())))
            .withMemoryBytes(random.nextBoolean() ? 100_000 << random.nextInt(3) : 1 << 26)
            .withRowGroupBytes(8_000 << random.nextInt(6))
            .withTargetFileBytes(16_000 << random.nextInt(6));

    var outputs =
        files.rewrite(settings, names.isEmpty() ? RowOrder.none() : RowOrder.linear(names));

    assertThat(files.read(outputs).stream().map(Rows::toLogicalValues).toList())
        .isEqualTo(expected);
    for (ColumnRewriter.Output output : outputs) {
      assertThat(output.bytes()).isEqualTo(files.getFileSize(output.path()));
      assertThat(output.rows()).isEqualTo(files.readLayout(output.path()).rows());
      assertThat(files.readLayout(output.path()).schema()).isEqualTo(union);
      StatisticsAssertions.assertStatisticsCorrect(files, output.path());
    }
    if (names.size() > 1) {
      RowOrder curve = random.nextBoolean() ? RowOrder.zOrder(names) : RowOrder.hilbert(names);
      assertThat(
              countOccurrences(
                  files.read(files.rewrite(settings, curve)).stream().map(Rows::toLogicalValues)))
          .isEqualTo(countOccurrences(expected.stream()));
    }
    assertThat(spill).isEmptyDirectory();
  }

  private static Map<Object, Long> countOccurrences(Stream<Map<String, Object>> rows) {
    return rows.collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }

  private static void randomizeWriter(ExampleParquetWriter.Builder writer, Random random) {
    writer
        .withCompressionCodec(CODECS.get(random.nextInt(CODECS.size())))
        .withWriterVersion(ParquetProperties.WriterVersion.values()[random.nextInt(2)])
        .withDictionaryEncoding(random.nextBoolean())
        .withByteStreamSplitEncoding(random.nextBoolean())
        .withDictionaryPageSize(256 << random.nextInt(8))
        .withPageRowCountLimit(50 + random.nextInt(1000))
        .withRowGroupSize(10_000L << random.nextInt(8));
  }
}
