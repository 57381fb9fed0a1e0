package dev.giveway.records.columns;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.internal.parquet.bloom.KeyFooter;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.LocalStorage;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.SampleTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnRewriterTest {
  private static final String TRIPS =
      "optional binary _hoodie_record_key (STRING); optional binary _hoodie_file_name (STRING);"
          + " required int64 ts;";

  @TempDir Path directory;
  private final TestFiles files = new TestFiles();

  private void addTrips(int count, int rowsEach) {
    Random random = new Random(1);
    for (int file = 0; file < count; file++) {
      files.addFile(
          TRIPS,
          rowsEach,
          (row, i) ->
              row.append(
                      "_hoodie_record_key",
                      new UUID(random.nextLong(), random.nextLong()).toString())
                  .append("_hoodie_file_name", "old")
                  .append("ts", random.nextLong()));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1_000_000, 100_000_000})
  void fillsFilesToTheTargetAndGivesEachItsNameAndKeys(long memory) {
    addTrips(4, 10_000);
    RowOrder order = RowOrder.linear(List.of("ts"));
    // The inputs are compressed, so their size is a poor guide to the output's.
    var settings =
        RewriteSettings.defaults()
            .withSpillFolder(directory)
            .withMemoryBytes(memory)
            .withCodec(CompressionCodecName.UNCOMPRESSED)
            .withTargetFileBytes(400_000);

    var outputs = files.rewrite(settings, order);

    for (ColumnRewriter.Output output : outputs) {
      assertThat(output.bytes()).isBetween(300_000L, 460_000L);
      assertThat(files.readLayout(output.path()).order()).contains(order);
      KeyFooter.Builder keys = KeyFooter.builder(OutputFormat.DEFAULT.keyFilter());
      for (Group row : files.read(output.path())) {
        assertThat(row.getString("_hoodie_file_name", 0)).isEqualTo(output.path().name());
        keys.add(row.getString("_hoodie_record_key", 0));
      }
      assertThat(files.readFooterEntries(output.path())).containsAllEntriesOf(keys.buildEntries());
    }
    assertThat(outputs.stream().mapToLong(ColumnRewriter.Output::rows).sum()).isEqualTo(40_000);
  }

  @Test
  void mergesSmallFilesIntoOneRowGroupOfSeveralPages() throws IOException {
    addTrips(10, 4_500);

    var outputs =
        files.rewrite(RewriteSettings.defaults().withMemoryBytes(6_000_000), RowOrder.none());

    assertThat(outputs).hasSize(1);
    assertThat(files.readFooter(outputs.get(0).path()).getBlocks()).hasSize(1);
    StatisticsAssertions.assertStatisticsCorrect(files, outputs.get(0).path());
  }

  @Test
  void writesNoKeyFooterWhenRowsLackKeys() {
    files.addFile(TRIPS, 3, (row, i) -> row.append("ts", 1L));

    var output = files.rewrite(RewriteSettings.defaults(), RowOrder.none()).get(0);

    assertThat(KeyFooter.read(files.readFooterEntries(output.path())).mightContain("any")).isTrue();
  }

  @Test
  void sortsLongValuesThatDifferOnlyAtTheEnd() {
    String prefix = "x".repeat(700_000);
    files.addFile(
        "required binary text (STRING);", 5, (row, i) -> row.add("text", prefix + (9 - i)));

    var output = files.rewrite(RewriteSettings.defaults(), RowOrder.linear(List.of("text"))).get(0);

    assertThat(files.read(output.path()))
        .extracting(row -> row.getString("text", 0).substring(prefix.length()))
        .containsExactly("5", "6", "7", "8", "9");
    Statistics<?> bounds =
        files.readFooter(output.path()).getBlocks().get(0).getColumns().get(0).getStatistics();
    assertThat(new String(bounds.getMaxBytes(), UTF_8)).isGreaterThan(prefix + 9);
  }

  @Test
  void takesASortColumnThatNoInputHasYetAsNull() {
    files.addFile("required int32 a;", 3, (row, i) -> row.add("a", -i));

    assertThat(files.rewriteAndRead(RowOrder.linear(List.of("added", "a"))))
        .extracting(row -> row.getInteger("a", 0))
        .containsExactly(-2, -1, 0);
  }

  private List<int[]> gridAlong(RowOrder order, long memory) {
    List<Integer> cells = new ArrayList<>(IntStream.range(0, 64 * 64).boxed().toList());
    Collections.shuffle(cells, new Random(1));
    // One axis is skewed and the other is text: only their ranks should count.
    files.addFile(
        "required int64 x; required binary y (STRING);",
        cells.size(),
        (row, i) ->
            row.append("x", 1L << (cells.get(i) / 64 - 1) & Long.MAX_VALUE)
                .append("y", "y" + (100 + cells.get(i) % 64)));
    var settings = RewriteSettings.defaults().withSpillFolder(directory).withMemoryBytes(memory);
    return files.read(files.rewrite(settings, order)).stream()
        .map(row ->
            new int[] {
              64 - Long.numberOfLeadingZeros(row.getLong("x", 0)),
              Integer.parseInt(row.getString("y", 0).substring(1)) - 100
            })
        .toList();
  }

  @Test
  void hilbertOrderAlwaysStepsToANeighbour() {
    List<int[]> points = gridAlong(RowOrder.hilbert(List.of("x", "y")), 1 << 26);

    for (int i = 1; i < 64 * 64; i++) {
      int[] from = points.get(i - 1);
      assertThat(Math.abs(from[0] - points.get(i)[0]) + Math.abs(from[1] - points.get(i)[1]))
          .isOne();
    }
  }

  @Test
  void zOrderInterleavesTheRanks() {
    List<int[]> points = gridAlong(RowOrder.zOrder(List.of("x", "y")), 1 << 26);

    for (int i = 0; i < 64 * 64; i++) {
      int x = Integer.parseInt(Integer.toBinaryString(points.get(i)[0]), 4);
      int y = Integer.parseInt(Integer.toBinaryString(points.get(i)[1]), 4);
      assertThat(2 * x + y).isEqualTo(i);
    }
  }

  @Test
  void aSpilledCurveIsStillOneCurve() {
    List<int[]> points = gridAlong(RowOrder.hilbert(List.of("x", "y")), 200_000);

    long length = 0;
    for (int i = 1; i < 64 * 64; i++) {
      length +=
          Math.abs(points.get(i - 1)[0] - points.get(i)[0])
              + Math.abs(points.get(i - 1)[1] - points.get(i)[1]);
    }
    assertThat(length).isLessThan(64 * 64 * 3 / 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a_cow_v9_nomdt", "c_cow_v6", "e_cow_v8_crashed"})
  void mergesTheFilesThatHudiWroteThroughAvroAndSpark(String name) {
    TestFiles table = new TestFiles(new LocalStorage(SampleTables.unpackTable(name, directory)));
    List<Map<String, Object>> expected = new ArrayList<>();
    for (FileStatus file : table.storage.list(StoragePath.of("ams"))) {
      if (file.path().name().endsWith(".parquet")) {
        table.inputs.add(new ColumnRewriter.Input(file.path(), file.bytes()));
        table.read(file.path()).forEach(row -> expected.add(Rows.toLogicalValues(row)));
      }
    }
    expected.forEach(row -> row.put("_hoodie_file_name", Binary.fromString("0.parquet")));
    expected.sort(Comparator.comparing(row -> (Long) row.get("ts")));

    assertThat(
            table.rewriteAndRead(RowOrder.linear(List.of("ts"))).stream()
                .map(Rows::toLogicalValues))
        .isNotEmpty()
        .containsExactlyElementsOf(expected);
  }

  @Test
  void rejectsAFileNamedTwiceAndSettingsThatCannotWork() {
    addTrips(1, 1);
    files.inputs.add(files.inputs.get(0));

    assertThatThrownBy(() -> files.rewriteAndRead(RowOrder.none()))
        .hasMessageContaining("named twice");
    assertThatThrownBy(() -> RewriteSettings.defaults().withCodec(CompressionCodecName.LZO))
        .hasMessageContaining("LZO");
    assertThatThrownBy(() -> RewriteSettings.defaults().withThreads(0))
        .hasMessageContaining("thread");
  }
}
