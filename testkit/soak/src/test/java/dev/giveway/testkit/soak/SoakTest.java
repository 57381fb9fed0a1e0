package dev.giveway.testkit.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.storage.Storages;
import dev.giveway.table.Table;
import dev.giveway.testkit.hdfs.MiniHdfs;
import dev.giveway.testkit.s3.SeaweedFs;
import dev.giveway.testkit.stock.SparkProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A failed run keeps its directory, with the table and each process's log. */
class SoakTest {
  private static final int COMMITS = Integer.getInteger("soak.commits", 180);

  /** The other stores are several times slower. */
  private static final int REMOTE_COMMITS = COMMITS / 3;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path dir;

  private static SparkProcess spark;

  @BeforeAll
  static void startSpark() {
    spark = SparkProcess.start();
  }

  @AfterAll
  static void stopSpark() {
    spark.close();
  }

  @Test
  void localDisk() throws IOException {
    soak(Storages.open(dir.resolve("table").toString()), COMMITS, Map.of());
  }

  @Test
  void hdfs() throws IOException {
    try (MiniHdfs hdfs = MiniHdfs.start(dir.resolve("hdfs"))) {
      soak(Storages.open(hdfs.newTableLocation()), REMOTE_COMMITS, Map.of());
    }
  }

  @Test
  void s3() throws IOException {
    try (SeaweedFs s3 = SeaweedFs.start(dir.resolve("s3"))) {
      soak(s3.open(s3.newTableLocation()), REMOTE_COMMITS, s3.getEnvironmentVariables());
    }
  }

  private void soak(Storage storage, int commits, Map<String, String> variables)
      throws IOException {
    System.out.println("Soaking in " + dir);
    try (storage;
        Table table = Trips.create(storage)) {
      Soak soak = new Soak(table);
      List<CommitLog.Row> rows = soak.run(commits, variables, dir.resolve("logs"));
      // This Spark has no S3 client.
      String location =
          storage.location().startsWith("s3:") ? localCopy(storage) : storage.location();
      assertThat(spark.read(location, "id, author, _hoodie_commit_time"))
          .isEqualTo(
              rows.stream()
                  .map(row -> row.key() + "|" + row.author() + "|" + row.time())
                  .sorted()
                  .toList());
      System.out.printf("%8d rows, which stock Hudi reads too%n", rows.size());
      assertThat(soak.getFaults()).isEmpty();
    }
  }

  private String localCopy(Storage storage) {
    try (Storage copy = Storages.open(dir.resolve("copy").toString())) {
      FinalStateVerifier.listFilesRecursively(storage, StoragePath.ROOT)
          .forEach(file -> copy.put(file, storage.read(file).orElseThrow()));
      return copy.location();
    }
  }
}
