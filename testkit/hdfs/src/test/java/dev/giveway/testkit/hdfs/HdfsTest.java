package dev.giveway.testkit.hdfs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.internal.storage.HiddenFiles;
import dev.giveway.storage.HadoopStorage;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.storage.Storages;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.testkit.LeaseLockContract;
import dev.giveway.testkit.StorageContract;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Everything that needs the minicluster, so that it starts once. */
class HdfsTest {
  private static final StoragePath FILE = StoragePath.of("file");

  private static MiniHdfs hdfs;

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    hdfs = MiniHdfs.start(dir);
  }

  @AfterAll
  static void stop() {
    hdfs.close();
  }

  @Nested
  class Store extends StorageContract {
    @Override
    protected Storage newStorage() {
      return Storages.open(hdfs.newTableLocation());
    }

    @Override
    protected int getRoundCount() {
      return 10;
    }
  }

  @Nested
  class Lock extends LeaseLockContract {
    @Override
    protected Storage newStorage() {
      return Storages.open(hdfs.newTableLocation());
    }

    @Override
    protected int getRoundCount() {
      return 10;
    }
  }

  @Test
  void theLocationStaysAsTypedAndTheJobsClientStaysOpen() throws IOException {
    String location = hdfs.location() + "/a b/50%20#1";
    FileSystem shared = FileSystem.get(URI.create(hdfs.location()), hdfs.getConfiguration());
    try (Storage storage = Storages.open(location + "/")) {
      assertThat(storage.location()).isEqualTo(location);
      storage.put(FILE, new byte[1]);
      assertThat(storage.createIfAbsent(FILE, new byte[2])).isFalse();
    }
    assertThat(shared.listStatus(new org.apache.hadoop.fs.Path(location)))
        .extracting(file -> file.getPath().toUri().getPath())
        .containsExactly("/a b/50%20#1/file");
  }

  @Test
  void aFileIsNeverMovedIntoADirectoryOfItsTargetsName() {
    try (Storage storage = Storages.open(hdfs.newTableLocation())) {
      storage.put(FILE.resolve("child"), new byte[1]);
      assertThatThrownBy(() -> storage.createIfAbsent(FILE, new byte[1]))
          .isInstanceOf(StorageException.class)
          .hasMessageNotContaining("\n");
      assertThatThrownBy(() -> storage.put(StoragePath.of("at=10:30/f"), new byte[1]))
          .hasMessageContaining("HDFS allows no ':'");
    }
  }

  @Test
  void aStreamWhoseDirectoryIsDeletedFailsWithAnIoException() {
    try (Storage storage = Storages.open(hdfs.newTableLocation())) {
      assertThatThrownBy(
              () -> {
                try (OutputStream out = storage.create(FILE.resolve("data"))) {
                  storage.deleteFolder(FILE);
                  out.write(new byte[10_000_000]);
                }
              })
          .isInstanceOf(IOException.class);
    }
  }

  @Test
  void filesInAnErasureCodedDirectoryAreReplicatedSoThatHsyncWorks() throws IOException {
    DistributedFileSystem files = (DistributedFileSystem) FileSystem.get(hdfs.getConfiguration());
    org.apache.hadoop.fs.Path directory = new org.apache.hadoop.fs.Path(hdfs.newTableLocation());
    files.mkdirs(directory);
    files.setErasureCodingPolicy(directory, "RS-6-3-1024k");
    try (Storage storage = Storages.open(directory.toString())) {
      storage.createIfAbsent(FILE, new byte[1]);
      try (OutputStream out = storage.create(StoragePath.of("data"))) {
        out.write(1);
      }
    }
    assertThat(files.getFileStatus(directory).isErasureCoded()).isTrue();
    assertThat(files.listStatus(directory)).hasSize(2).noneMatch(file -> file.isErasureCoded());
  }

  @Test
  void aSweepTakesTheOldTemporaryOfAWriterThatNeverClosedIt() throws IOException {
    String location = hdfs.newTableLocation();
    StoragePath meta = StoragePath.of(".hoodie");
    try (Storage storage = Storages.open(location);
        FileSystem dead = FileSystem.newInstance(hdfs.getConfiguration())) {
      org.apache.hadoop.fs.Path left =
          new org.apache.hadoop.fs.Path(location + "/.hoodie/a/" + HiddenFiles.newTemporaryName());
      FSDataOutputStream unclosed = dead.create(left);
      storage.put(meta.resolve("a/.kept.crc"), new byte[1]);
      assertThat(storage.sweepTemporaries(meta, Instant.now().minusSeconds(3600))).isZero();
      assertThat(storage.sweepTemporaries(meta, Instant.now().plusSeconds(1))).isOne();
      assertThat(dead.listStatus(left.getParent()))
          .extracting(file -> file.getPath().getName())
          .containsExactly(".kept.crc");
      assertThatThrownBy(unclosed::close).isInstanceOf(IOException.class);
    }
  }

  @Test
  void otherHadoopFileSystemsAreRejected(@TempDir Path dir) {
    assertThatThrownBy(() -> new HadoopStorage(hdfs.getConfiguration(), dir.toUri()))
        .hasMessageContaining("is not on HDFS");
  }

  @Test
  void siteSettingsComeFromHadoopConfDir(@TempDir Path dir) throws IOException {
    String property = "<property><name>%s</name><value>%s</value></property>";
    Files.writeString(
        dir.resolve("core-site.xml"),
        "<configuration>"
            + property.formatted("fs.defaultFS", hdfs.location())
            + "</configuration>");
    Files.writeString(
        dir.resolve("hdfs-site.xml"),
        "<configuration>" + property.formatted("dfs.replication", 2) + "</configuration>");
    try (ChildJvm child =
        ChildJvm.start(Map.of("HADOOP_CONF_DIR", dir.toString()), Writer.class, "hdfs:///site")) {
      assertThat(child.readLine()).isEqualTo(hdfs.location() + "/site");
    }
    FileSystem files = FileSystem.get(hdfs.getConfiguration());
    assertThat(files.getFileStatus(new org.apache.hadoop.fs.Path("/site/file")).getReplication())
        .isEqualTo((short) 2);
  }

  @Test
  void aLocalTableLoadsNoHadoopClassEvenWhenHadoopIsThere(@TempDir Path dir) throws IOException {
    Path log = dir.resolve("classes.log");
    Map<String, String> logging = Map.of("JDK_JAVA_OPTIONS", "-Xlog:class+load:file=" + log);
    try (ChildJvm child = ChildJvm.start(logging, Writer.class, dir.toString())) {
      assertThat(child.readLine()).isEqualTo("file:" + dir);
    }
    assertThat(Files.readAllLines(log))
        .anyMatch(line -> line.contains("LocalStorage"))
        .noneMatch(line -> line.contains("org.apache.hadoop"));
  }

  static final class Writer {
    public static void main(String[] arguments) {
      try (Storage storage = Storages.open(arguments[0])) {
        storage.createIfAbsent(StoragePath.of("file"), new byte[1]);
        storage.list(StoragePath.ROOT);
        System.out.println(storage.location());
      }
    }
  }
}
