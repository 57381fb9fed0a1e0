package dev.giveway.records.columns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Progress;
import dev.giveway.internal.parquet.column.ByteArrayBuilder;
import dev.giveway.internal.parquet.column.RadixSort;
import dev.giveway.internal.parquet.column.SortKey;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RewriteFailureTest {
  private static final RowOrder BY_ID = RowOrder.linear(List.of("id"));

  @TempDir Path spill;
  private final TestFiles files = new TestFiles();

  private ColumnRewriter.Input addFile(int rows) {
    Random random = new Random(files.inputs.size());
    return files.addFile(
        "required int64 id; optional binary text (STRING);",
        rows,
        (row, i) -> row.append("id", random.nextLong()).append("text", "t" + random.nextInt()));
  }

  @ParameterizedTest
  @CsvSource({
    "none,100000",
    "linear(id),100000",
    "linear(id),9000000",
    "'hilbert(id,text)',200000"
  })
  void stopsAtAnyPointWithNoThreadOrSpillLeft(String order, long memory) {
    addFile(1500);
    addFile(1500);
    AtomicInteger checks = new AtomicInteger();
    AtomicInteger limit = new AtomicInteger(Integer.MAX_VALUE);
    AtomicInteger inside = new AtomicInteger();
    RuntimeException stop = new IllegalStateException("cancelled");
    Runnable check =
        () -> {
          inside.incrementAndGet();
          try {
            // Only one call throws, so the other thread has to be stopped by the rewriter.
            int count = checks.incrementAndGet();
            if (count == limit.get()) {
              throw stop;
            }
            LockSupport.parkNanos(count >= limit.get() - 2 ? 2_000_000 : 0);
          } finally {
            inside.decrementAndGet();
          }
        };
    var rewriter =
        new ColumnRewriter(
            RewriteSettings.defaults()
                .withSpillFolder(spill)
                .withMemoryBytes(memory)
                .withThreads(2));
    Runnable rewrite =
        () ->
            rewriter.rewrite(
                files.storage,
                files.inputs,
                RowOrder.parse(order),
                files::nextOutput,
                check,
                Progress.NONE);
    rewrite.run();
    int total = checks.get();

    for (int at = total; at > 0; at -= 1 + total / 30) {
      checks.set(0);
      limit.set(at);
      assertThatThrownBy(rewrite::run).isSameAs(stop);
      assertThat(inside).hasValue(0);
      assertThat(checks.get()).isLessThanOrEqualTo(at + 50);
      assertThat(spill).isEmptyDirectory();
    }
  }

  @Test
  void checksCancellationWhileSorting() {
    AtomicInteger checks = new AtomicInteger();
    SortKey scattered = (row, depth) -> row * 0x9e3779b97f4a7c15L;

    RadixSort.sort(
        RadixSort.createIdentityOrder(500_000), List.of(scattered), checks::incrementAndGet);

    assertThat(checks.get()).isGreaterThan(15);
  }

  @Test
  void spillsWhenMemoryIsShortAndReportsEachStageToItsEnd() {
    addFile(4000);
    Map<String, Long> stages = new ConcurrentHashMap<>();
    Progress progress = (stage, done, total) -> stages.merge(stage, total - done, Math::min);
    Path created = spill.resolve("created");
    // An executor that never runs its tasks must not block the rewrite.
    var settings =
        RewriteSettings.defaults()
            .withSpillFolder(created)
            .withMemoryBytes(100_000)
            .withThreads(4)
            .withExecutor(task -> {});

    new ColumnRewriter(settings)
        .rewrite(files.storage, files.inputs, BY_ID, files::nextOutput, () -> {}, progress);

    assertThat(created).isEmptyDirectory();
    assertThat(stages).isEqualTo(Map.of("Sorting", 0L, "Rewriting", 0L));
  }

  private void replaceInput(byte[] content) {
    StoragePath path = files.inputs.get(0).path();
    files.storage.put(path, content);
    files.inputs.set(0, new ColumnRewriter.Input(path, content.length));
  }

  private void assertCorrupt(String problem) {
    assertThatThrownBy(() -> files.rewrite(RewriteSettings.defaults(), BY_ID))
        .isInstanceOf(DamagedFileException.class)
        .hasMessageContainingAll("in/0.parquet", problem);
  }

  @Test
  void namesAnInputThatIsEmptyTruncatedCorruptOrMissing() {
    StoragePath path = addFile(500).path();
    byte[] whole = files.storage.read(path).orElseThrow();

    replaceInput(new byte[0]);
    assertCorrupt("empty");
    replaceInput(Arrays.copyOf(whole, whole.length / 2));
    assertCorrupt("not a Parquet file");
    whole[1000] ^= 1;
    replaceInput(whole);
    assertCorrupt("checksum");
    files.storage.delete(path);
    assertThatThrownBy(() -> files.rewrite(RewriteSettings.defaults(), BY_ID))
        .isInstanceOf(MissingFileException.class);
  }

  @ParameterizedTest
  @CsvSource({"required,-1,0", "required,-1,-1", "required,1,1", "repeated,-1,0", "repeated,1,0"})
  void detectsAFooterThatMiscountsTheRows(String repetition, int extraRows, int extraValues)
      throws IOException {
    StoragePath path =
        files
            .addFile(
                repetition + " int32 n;",
                100,
                (row, i) -> {
                  row.add("n", i);
                  if (repetition.equals("repeated")) {
                    row.add("n", i);
                  }
                })
            .path();
    byte[] file = files.storage.read(path).orElseThrow();
    int start = file.length - 8 - ByteArrayBuilder.readInt(file, file.length - 8);
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(file, start, file.length));
    footer.getRow_groups().get(0).num_rows += extraRows;
    footer.getRow_groups().get(0).getColumns().get(0).getMeta_data().num_values += extraValues;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(file, 0, start);
    Util.writeFileMetaData(footer, out);
    BytesUtils.writeIntLittleEndian(out, out.size() - start);
    out.write(ParquetFileWriter.MAGIC);
    replaceInput(out.toByteArray());

    assertCorrupt("the column 'n'");
  }
}
