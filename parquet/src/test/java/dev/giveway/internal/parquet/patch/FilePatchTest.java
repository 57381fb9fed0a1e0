package dev.giveway.internal.parquet.patch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.internal.parquet.read.InputChunk;
import dev.giveway.internal.parquet.rewrite.RollingFileWriter;
import dev.giveway.records.columns.ColumnRewriter;
import dev.giveway.records.columns.RandomTable;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.records.columns.Rows;
import dev.giveway.records.columns.StatisticsAssertions;
import dev.giveway.records.columns.TestFiles;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FilePatchTest {
  private static final StoragePath TARGET = StoragePath.of("out/next.parquet");

  private final TestFiles files = new TestFiles();

  @TempDir Path spill;

  static IntStream listSeeds() {
    return IntStream.range(0, Integer.getInteger("giveway.seeds", 30));
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void replacesAndDropsRowsOfAnySchemaAcrossBatches(int seed) throws IOException {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    RandomTable table = new RandomTable(random);
    MessageType schema = table.nextSchema();
    List<Group> old = table.createRows(schema, 100 + random.nextInt(2000));
    int droppedUpTo = random.nextBoolean() ? 0 : old.size() / 2;
    List<Group> expected = new ArrayList<>();
    List<Group> newRows = new ArrayList<>();
    List<Integer> positions = new ArrayList<>();
    BitSet dropped = new BitSet();
    for (int row = 0; row < old.size(); row++) {
      if (row < droppedUpTo || random.nextInt(50) == 0) {
        dropped.set(positions.size());
        positions.add(row);
      } else if (random.nextInt(old.size()) < 10) {
        positions.add(row);
        newRows.addAll(table.createRows(schema, 1));
        expected.add(newRows.get(newRows.size() - 1));
      } else {
        expected.add(old.get(row));
      }
    }

    RollingFileWriter.ClosedFile output =
        applyPatch(
                files.addFile(
                    schema, old, writer -> writer.withRowGroupSize(10_000L << random.nextInt(6))),
                files.addFile(schema, newRows),
                positions.stream().mapToInt(row -> row).toArray(),
                dropped)
            .orElseThrow();

    assertThat(files.read(TARGET).stream().map(Rows::toLogicalValues).toList())
        .isEqualTo(expected.stream().map(Rows::toLogicalValues).toList());
    assertThat(output)
        .isEqualTo(
            new RollingFileWriter.ClosedFile(TARGET, files.getFileSize(TARGET), expected.size()));
    assertThat(files.readLayout(TARGET).order()).isEmpty();
    StatisticsAssertions.assertStatisticsCorrect(files, TARGET);
    assertThat(spill).isEmptyDirectory();
  }

  @Test
  void keepsTheCompressedPagesOfAColumnThatDoesNotChange() {
    MessageType schema = TestFiles.schema("required binary same; required binary changed;");
    List<Group> rows = new ArrayList<>();
    for (int i = 0; i < 5000; i++) {
      rows.add(
          new SimpleGroup(schema)
              .append("same", "the row number " + i)
              .append("changed", "the old value " + i));
    }
    var old =
        files.addFile(
            schema, rows, writer -> writer.withCodecFactory(ParquetFiles.createCodecFactory(-20)));
    rows.set(
        7,
        new SimpleGroup(schema)
            .append("same", "the row number 7")
            .append("changed", "the new value 7"));
    var newRows = files.addFile(schema, List.of(rows.get(7)));

    try (FilePatch patch = FilePatch.create()) {
      writeReplacements(patch, newRows);
      patch.apply(
          new InputChunk.File(files.storage, old.path(), old.bytes()),
          new int[] {7},
          new BitSet(),
          TARGET,
          OutputFormat.DEFAULT);
    }

    assertThat(files.read(TARGET).stream().map(Rows::toLogicalValues).toList())
        .isEqualTo(rows.stream().map(Rows::toLogicalValues).toList());
    assertThat(getChunkSize(TARGET, 0)).isEqualTo(getChunkSize(old.path(), 0));
    assertThat(getChunkSize(TARGET, 1)).isLessThan(getChunkSize(old.path(), 1));
  }

  private long getChunkSize(StoragePath file, int leaf) {
    return files.readFooter(file).getBlocks().get(0).getColumns().get(leaf).getTotalSize();
  }

  @Test
  void writesNothingForAFileOfOtherTypes() {
    ColumnRewriter.Input old = files.addFile("required int32 n;", 3, (row, i) -> row.add("n", i));
    ColumnRewriter.Input newRows =
        files.addFile("required int64 n;", 1, (row, i) -> row.add("n", 7L));
    assertThat(applyPatch(old, newRows, new int[] {1}, new BitSet())).isEmpty();
    assertThat(files.storage.stat(TARGET)).isEmpty();
  }

  private Optional<RollingFileWriter.ClosedFile> applyPatch(
      ColumnRewriter.Input old, ColumnRewriter.Input newRows, int[] positions, BitSet dropped) {
    RewriteSettings settings =
        RewriteSettings.defaults().withSpillFolder(spill).withThreads(1).withMemoryBytes(100_000);
    try (FilePatch patch = new FilePatch(settings)) {
      writeReplacements(patch, newRows);
      return patch.apply(
          new InputChunk.File(files.storage, old.path(), old.bytes()),
          positions,
          dropped,
          TARGET,
          OutputFormat.DEFAULT);
    }
  }

  private void writeReplacements(FilePatch patch, ColumnRewriter.Input rows) {
    try (OutputStream out = patch.getScratchStorage().create(FilePatch.REPLACEMENTS)) {
      out.write(files.storage.read(rows.path()).orElseThrow());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
