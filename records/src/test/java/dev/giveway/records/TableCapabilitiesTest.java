package dev.giveway.records;

import static dev.giveway.records.TestTable.BY_CITY;
import static dev.giveway.records.TestTable.createTrips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.WrittenFile;
import dev.giveway.format.ClusteringExecutor;
import dev.giveway.format.Setting;
import dev.giveway.internal.table.TableOperation;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import dev.giveway.testkit.SampleTables;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableCapabilitiesTest {
  private static final StoragePath STAGING = StoragePath.of(".hoodie/giveway/job");

  @TempDir Path directory;
  private final Random random = new Random(3);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hoodie.table.cdc.enabled=true",
        "hoodie.index.type=BUCKET",
        "hoodie.table.base.file.format=ORC",
        "hoodie.bootstrap.base.path=/data/source"
      })
  void everyWriterRejectsTheFeatureBeforeChangingAnything(String property) {
    String[] parts = property.split("=", 2);
    TestTable t = new TestTable(directory, BY_CITY.withHudiProperty(parts[0], parts[1]));
    for (Runnable entryPoint :
        List.<Runnable>of(
            () -> t.table.beginWrite(Operation.INSERT),
            () -> t.writer.insert(createTrips("a 1 ams")),
            () -> t.writer.delete(createTrips("a 1 ams")),
            () -> t.writer.dropPartitions(List.of("ams")),
            () -> t.writer.stage(Operation.INSERT, TestTable.TRIPS, STAGING))) {
      t.assertRejected(entryPoint, t.storage.location(), property);
    }
  }

  /**
   * Hudi 1.2.1 wrote both: one key in 256 buckets, and two buckets over two of three key fields.
   */
  @ParameterizedTest
  @CsvSource({"bucket-one-key, 1", "bucket-composite-key, 40"})
  void smallBucketTableOfHudiIsRecognized(String name, int rowCount) {
    try (Table table = Table.open(SampleTables.unpackTable(name, directory).toString())) {
      table.adopt(ZoneOffset.UTC);
      var instants = table.timeline().instants();

      assertThatThrownBy(() -> table.beginWrite(Operation.INSERT))
          .hasMessageContaining("a bucket index (file id 000000");
      assertThat(table.timeline().instants()).isEqualTo(instants);
      assertThat(table.settings().get(Setting.CLUSTERING_EXECUTOR))
          .isEqualTo(ClusteringExecutor.HUDI);
      assertThat(TestTable.readColumns(table, "id")).hasSize(rowCount);
    }
  }

  @ParameterizedTest
  @CsvSource({"00000001, 20", "00000003, 20", "00099999, 20", "00012345, 1"})
  void onlyFileWithARandomBucketLikeIdBlocksNothing(String prefix, int rowCount) {
    TestTable t = new TestTable(directory, BY_CITY);
    commitFiles(t, rowCount, List.of(createUuid(prefix) + "-0"));

    t.writer.upsert(createTrips("k0 2 ams"));
    t.writer.upsert(createTrips("k0 3 ams"));

    assertThat(t.table.snapshot().getCapabilities().isSupported(TableOperation.CLUSTER)).isTrue();
    assertThat(t.readColumns("id", "ts")).contains("k0 3").hasSize(rowCount);
  }

  @Test
  void repeatedUpdatesOfOneBucketLikeGroupBlockNothing() {
    TestTable t = new TestTable(directory, BY_CITY);
    commitFiles(t, 1, List.of(createUuid("00000000") + "-0", createUuid("7c9e6679") + "-0"));
    String fileId = t.table.snapshot().files().get(0).group().fileId();
    for (int i = 0; i < 12; i++) {
      commitFiles(t, 1, List.of(fileId));
    }
    assertThat(t.writer.insert(createTrips("z 1 ams")).inserted()).isEqualTo(1);
  }

  @Test
  void threeBucketIdsAreConclusiveWhateverTheKeys() {
    TestTable t = new TestTable(directory, BY_CITY);
    for (String prefix : List.of("00050000", "00060000", "00070000")) {
      commitFiles(t, 20, List.of(createUuid(prefix) + "-0"));
    }
    assertThatThrownBy(() -> t.table.beginWrite(Operation.INSERT))
        .hasMessageContaining("bucket index");
  }

  private String createUuid(String prefix) {
    return prefix + new UUID(random.nextLong(), random.nextLong()).toString().substring(8);
  }

  /** Commits the keys {@code k0, k1, ...} under each of the given file ids. */
  private void commitFiles(TestTable t, int rowCount, List<String> fileIds) {
    TestTable source = new TestTable(directory, BY_CITY);
    source.writer.insert(
        createTrips(
            IntStream.range(0, rowCount).mapToObj(i -> "k" + i + " 1 ams").toArray(String[]::new)));
    byte[] parquet =
        source.memory.read(source.table.snapshot().files().get(0).path()).orElseThrow();
    try (Write write = t.table.beginWrite(Operation.UPSERT)) {
      for (String fileId : fileIds) {
        FileGroupId group = FileGroupId.of("ams", fileId);
        StoragePath path = write.newVersion(group);
        t.memory.put(path, parquet);
        List<BaseFile> previous =
            write.snapshot().files("ams").stream()
                .filter(file -> file.group().equals(group))
                .toList();
        write.add(
            previous.isEmpty()
                ? WrittenFile.created(path, parquet.length, rowCount)
                : WrittenFile.rewritten(
                    previous.get(0), path, parquet.length, rowCount, rowCount, 0));
      }
      write.commit();
    }
  }
}
