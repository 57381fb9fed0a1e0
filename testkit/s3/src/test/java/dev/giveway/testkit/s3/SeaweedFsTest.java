package dev.giveway.testkit.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import dev.giveway.table.TextRows;
import dev.giveway.table.Write;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.testkit.LeaseLockContract;
import dev.giveway.testkit.SampleTables;
import dev.giveway.testkit.StorageContract;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteMarkerEntry;

/** Everything that needs the server, so that it starts once. */
@Timeout(120)
class SeaweedFsTest {
  private static final Schema ID_ONLY =
      SchemaBuilder.record("trip").fields().requiredString("id").endRecord();
  private static SeaweedFs s3;

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    s3 = SeaweedFs.start(dir);
  }

  @AfterAll
  static void stop() {
    if (s3 != null) {
      s3.close();
    }
  }

  @Nested
  class Store extends StorageContract {
    @Override
    protected Storage newStorage() {
      return s3.open(s3.newTableLocation());
    }

    /** SeaweedFS makes the losers of a race on one key wait for whole seconds. */
    @Override
    protected int getRoundCount() {
      return 4;
    }
  }

  @Nested
  class Lock extends LeaseLockContract {
    @Override
    protected Storage newStorage() {
      return s3.open(s3.newTableLocation());
    }

    @Override
    protected int getRoundCount() {
      return 10;
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10, 17_000_000})
  void aFileOfAnySizeComesBackWhole(int size) throws IOException {
    byte[] content = new byte[size];
    new Random(1).nextBytes(content);
    Storage storage = s3.open(s3.newTableLocation());
    StoragePath file = StoragePath.of("city=São Paulo/a+b%20.parquet");
    try (OutputStream out = storage.create(file)) {
      out.write(content);
    }
    try (SeekableByteChannel in = storage.open(file)) {
      assertThat(Arrays.equals(Channels.newInputStream(in).readAllBytes(), content)).isTrue();
    }
  }

  @Test
  void oddNamesSurviveMovesAndBatches() {
    Storage storage = s3.open(s3.newTableLocation() + "/a b+c%");
    StoragePath directory = StoragePath.of("k=v");
    for (String name : List.of("a b", "a+b", "a%20b", "100%", "q?r#s", "<x>&y", "Zürich 東京")) {
      storage.put(directory.resolve(name), new byte[1]);
      assertThat(storage.move(directory.resolve(name), directory.resolve(name + "=2")))
          .as(name)
          .isTrue();
      assertThat(storage.names(directory)).containsExactly(name + "=2");
      storage.deleteAll(List.of(directory.resolve(name + "=2")));
      assertThat(storage.names(directory)).isEmpty();
    }
  }

  @Test
  void aDirectoryOfMoreThanOnePageIsListedAndDeleted() {
    Storage storage = s3.open(s3.newTableLocation());
    StoragePath directory = StoragePath.of("many");
    storage.createFolder(directory);
    assertThat(storage.names(StoragePath.ROOT)).containsExactly("many");
    IntStream.range(0, 1100).forEach(i -> storage.put(directory.resolve("f " + i), new byte[0]));
    assertThat(storage.names(directory)).hasSize(1100);
    storage.deleteFolder(directory);
    assertThat(storage.names(directory)).isEmpty();
  }

  @Test
  void aTableIsWrittenClusteredCleanedAndArchived() {
    new TableLifecycle(s3.open(s3.newTableLocation())).runLifecycle();
  }

  @Test
  void versionedBucketKeepsOldDataFilesAndNoDeletedCoordinationFile() {
    S3Client client = s3.getClient();
    client.createBucket(bucket -> bucket.bucket("versioned"));
    client.putBucketVersioning(bucket ->
        bucket
            .bucket("versioned")
            .versioningConfiguration(versioning -> versioning.status("Enabled")));
    String staleKey = "trips/" + TablePaths.LOCK + "/stale";
    client.putObject(put -> put.bucket("versioned").key(staleKey), RequestBody.empty());
    client.deleteObject(delete -> delete.bucket("versioned").key(staleKey));

    try (Table table = Table.builder(s3.open("s3://versioned/trips")).create(TextRows.DEFINITION)) {
      TextRows.updateRows(table, TextRows.insertRows(table, "ams", "a=1").group(), "a=2");
      StoragePath heartbeat = TablePaths.HEARTBEATS.resolve("renewed");
      table.storage().put(heartbeat, new byte[1]);
      table.storage().put(heartbeat, new byte[2]);
      table.storage().delete(heartbeat);
      assertThat(table.storage().read(heartbeat)).isEmpty();
      Maintenance.on(table).run();
      assertThat(TextRows.readRows(table)).containsExactly("a=2");
      table.storage().delete(table.snapshot().files().get(0).path());
    }

    assertThat(client.listObjectVersions(list -> list.bucket("versioned")).deleteMarkers())
        .map(DeleteMarkerEntry::key)
        .singleElement()
        .asString()
        .endsWith(".parquet");
  }

  @Test
  void objectLockBucketTakesCommits() {
    S3Client client = s3.getClient();
    client.createBucket(bucket -> bucket.bucket("locked").objectLockEnabledForBucket(true));
    client.putObjectLockConfiguration(bucket ->
        bucket
            .bucket("locked")
            .objectLockConfiguration(lock ->
                lock.objectLockEnabled("Enabled")
                    .rule(rule ->
                        rule.defaultRetention(retention -> retention.mode("COMPLIANCE").days(1)))));
    try (Table table = Table.builder(s3.open("s3://locked/trips")).create(TextRows.DEFINITION)) {
      TextRows.updateRows(table, TextRows.insertRows(table, "ams", "a=1").group(), "a=2");
      assertThat(TextRows.readRows(table)).containsExactly("a=2");
      assertThat(table.storage().names(TablePaths.LOCK)).isEmpty();
    }
  }

  @Test
  void maintenanceAbortsTheUploadOfAKilledWriterAndNotThatOfALiveOne() throws IOException {
    String location = s3.newTableLocation();
    Table table = Table.builder(s3.open(location)).create(TextRows.DEFINITION);
    InstantTime killed;
    try (ChildJvm child = ChildJvm.start(s3.getEnvironmentVariables(), Uploader.class, location)) {
      killed = InstantTime.of(child.readLine());
    }
    table.store().getHeartbeats().deleteHeartbeat(killed);
    try (Write write = table.beginWrite(Operation.INSERT)) {
      StoragePath live = write.newFile("ams");
      StoragePath nested = StoragePath.of("nested/ams/f1_0-0-0_20200101000000000.parquet");
      try (OutputStream liveUpload = Uploader.startUpload(table, live);
          OutputStream nestedUpload = Uploader.startUpload(table, nested)) {
        assertThat(listUploadNames()).hasSize(3);
        Maintenance.on(table).run();
        assertThat(listUploadNames()).containsExactlyInAnyOrder(live.name(), nested.name());
      }
    }
  }

  private static List<String> listUploadNames() {
    return s3.getClient().listMultipartUploads(list -> list.bucket("lake")).uploads().stream()
        .map(upload -> StoragePath.of(upload.key()).name())
        .toList();
  }

  /** Halts during an upload, after printing its instant time. */
  static final class Uploader {
    public static void main(String[] arguments) throws IOException {
      Table table = Table.open(arguments[0]);
      Write write = table.beginWrite(Operation.INSERT);
      startUpload(table, write.newFile("São Paulo"));
      System.out.println(write.instant());
      Runtime.getRuntime().halt(1);
    }

    static OutputStream startUpload(Table table, StoragePath file) throws IOException {
      OutputStream upload = table.storage().create(file);
      upload.write(new byte[9 << 20]);
      return upload;
    }
  }

  @Test
  void theCommandLineServesBothSchemesAndTheZooKeeperLock(@TempDir Path dir) throws Exception {
    String location = s3.newTableLocation();
    Table.builder(s3.open(location))
        .create(TableDefinition.keyedBy("id").withSchema(ID_ONLY))
        .close();
    InstanceSpec loopback =
        new InstanceSpec(
            dir.resolve("zookeeper").toFile(),
            SeaweedFs.freePorts(1).get(0),
            0,
            0,
            false,
            1,
            2000,
            0,
            Map.of("clientPortAddress", "127.0.0.1"),
            "127.0.0.1");
    try (TestingServer zooKeeper = new TestingServer(loopback, true)) {
      String lock = "zookeeper://" + zooKeeper.getConnectString() + "/trips";
      assertThat(runGiveway(dir, "config", location, "lock.provider=" + lock)).contains(lock);
      runGiveway(dir, "ingest", location.replace("s3:", "s3a:"), oneRow(dir));
      assertThat(loadedClasses(dir))
          .contains(" dev.giveway.zookeeper.LockQueueNode ", " software.amazon.")
          .doesNotContain("StorageLeaseLock ");
    }
    assertThat(runGiveway(dir, "read", location)).isEqualToIgnoringWhitespace("{\"id\":\"a\"}");
  }

  @Test
  void theCommandLineKeepsAMetadataTableThere(@TempDir Path dir) throws Exception {
    String location = s3.newTableLocation();
    Storage storage = s3.open(location);
    Path sample = SampleTables.unpackTable("b_cow_v9_mdt", dir);
    try (Stream<Path> paths = Files.walk(sample)) {
      for (Path file :
          paths
              .filter(Files::isRegularFile)
              .filter(path -> !path.toString().endsWith(".crc"))
              .toList()) {
        storage.put(StoragePath.of(sample.relativize(file).toString()), Files.readAllBytes(file));
      }
    }
    List<String> rows = runGiveway(dir, "read", location).lines().toList();
    runGiveway(dir, "adopt", location);
    runGiveway(dir, "cluster", location, "--sort", "fare");

    Table table = Table.builder(storage).open();
    List<TableInstant> commits = table.timeline().commits();
    TableInstant last = commits.get(commits.size() - 1);
    assertThat(table.store().getInstantReader().readCommit(last).extra())
        .containsKey(CommitMetadata.OWNER);
    assertThat(
            table
                .store()
                .getMetadataTable()
                .loadTimeline()
                .find(last.time())
                .filter(TableInstant::isCommit))
        .isPresent();
    assertThat(runGiveway(dir, "read", location).lines()).containsExactlyInAnyOrderElementsOf(rows);
  }

  @Test
  void theCommandLineLoadsNeitherForALocalTable(@TempDir Path dir) throws Exception {
    String location = dir.resolve("trips").toString();
    Table.create(location, TableDefinition.keyedBy("id").withSchema(ID_ONLY)).close();
    runGiveway(dir, "ingest", location, oneRow(dir));
    assertThat(loadedClasses(dir))
        .contains("StorageLeaseLock ")
        .doesNotContain(
            " software.amazon.",
            " dev.giveway.s3.",
            " dev.giveway.zookeeper.",
            " org.apache.hudi.",
            " org.apache.curator.",
            " org.apache.zookeeper.");
  }

  private static String oneRow(Path dir) throws IOException {
    return Files.writeString(dir.resolve("row.jsonl"), "{\"id\": \"a\"}\n").toString();
  }

  private static String loadedClasses(Path dir) throws IOException {
    return Files.readString(dir.resolve("classes.log"));
  }

  /** Runs a command that must succeed in a process of its own, and returns what it printed. */
  private static String runGiveway(Path dir, String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Xlog:class+load:file=classes.log",
                "-cp",
                System.getProperty("java.class.path"),
                "dev.giveway.cli.Main"));
    command.addAll(List.of(arguments));
    Path errors = dir.resolve("errors");
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(dir.toFile()).redirectError(errors.toFile());
    builder.environment().putAll(s3.getEnvironmentVariables());
    Process process = builder.start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(Files.readString(errors)).isZero();
    return printed;
  }

  @Test
  void twoProcessesCommitSideBySide() {
    String location = s3.newTableLocation();
    Table table = Table.builder(s3.open(location)).create(TextRows.DEFINITION);
    try (ChildJvm child =
        ChildJvm.start(
            s3.getEnvironmentVariables(), Writer.class, location.replace("s3:", "s3a:"))) {
      assertThat(child.readLine()).startsWith("s3a://");
      Writer.insertFive(table, "parent");
      assertThat(child.readLine()).isEqualTo("done");
    }
    assertThat(TextRows.readRows(table)).hasSize(10).doesNotHaveDuplicates();
  }

  static final class Writer {
    public static void main(String[] arguments) {
      try (Table table = Table.open(arguments[0])) {
        System.out.println(table.storage().location());
        insertFive(table, "child");
      }
      System.out.println("done");
    }

    static void insertFive(Table table, String name) {
      IntStream.range(0, 5).forEach(i -> TextRows.insertRows(table, "ams", name + i + "=1"));
    }
  }
}
