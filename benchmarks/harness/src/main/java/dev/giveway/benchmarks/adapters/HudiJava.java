package dev.giveway.benchmarks.adapters;

import dev.giveway.benchmarks.trial.Commits;
import dev.giveway.benchmarks.trial.Measurements;
import dev.giveway.benchmarks.trial.Meter;
import dev.giveway.benchmarks.trial.Rewrites;
import dev.giveway.benchmarks.trial.Rewrites.Task;
import dev.giveway.benchmarks.trial.S3Relay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.client.transaction.lock.FileSystemBasedLockProvider;
import org.apache.hudi.client.transaction.lock.InProcessLockProvider;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.config.LockConfiguration;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodiePartitionMetadata;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.view.FileSystemViewManager;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.io.LocalInputFile;

/** Hudi's Java client with optimistic concurrency, and no metadata table or timeline server. */
public final class HudiJava implements Commits, Rewrites {
  private static final String COMMIT = "commit";
  private static final String SCHEMA =
      "{\"type\":\"record\",\"name\":\"row\",\"fields\":[{\"name\":\"part\",\"type\":\"string\"}]}";

  private final boolean tuned;
  private final HadoopStorageConfiguration storage;

  public HudiJava(boolean tuned) {
    // Hudi's file lock does not work on S3, so there tuning changes only S3A's settings.
    this.tuned = tuned || S3Relay.isOn();
    this.storage = new HadoopStorageConfiguration(PlainFileSystem.configuration(tuned));
    if (S3Relay.isOn()) {
      Map.of(
              "endpoint",
              System.getProperty(S3Relay.ENDPOINT),
              "endpoint.region",
              System.getProperty("aws.region"),
              "path.style.access",
              "true",
              "aws.credentials.provider",
              "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
              "access.key",
              System.getProperty("aws.accessKeyId"),
              "secret.key",
              System.getProperty("aws.secretAccessKey"),
              "input.stream.type",
              "classic",
              "performance.flags",
              tuned ? "*" : "")
          .forEach((key, value) -> storage.set("fs.s3a." + key, value));
    }
  }

  @Override
  public void create(Path table) throws IOException {
    HoodieTableMetaClient.newTableBuilder()
        .setTableType(HoodieTableType.COPY_ON_WRITE)
        .setTableName("commits")
        .setPartitionFields("part")
        .initTable(storage, S3Relay.location(table));
  }

  private HoodieJavaWriteClient<IndexedRecord> client(Path table, String schema) {
    Properties settings = new Properties();
    settings.put("hoodie.write.concurrency.mode", "OPTIMISTIC_CONCURRENCY_CONTROL");
    settings.put("hoodie.clean.failed.writes.policy", "LAZY");
    settings.put("hoodie.write.lock.provider", FileSystemBasedLockProvider.class.getName());
    settings.put("hoodie.metadata.enable", "false");
    settings.put("hoodie.embed.timeline.server", "false");
    settings.put("hoodie.parquet.compression.codec", "zstd");
    if (tuned) {
      Class<?> lock = Meter.isOn() ? TimedLock.class : InProcessLockProvider.class;
      settings.put("hoodie.write.lock.provider", lock.getName());
      settings.put("hoodie.write.lock.wait_time_ms_between_retry", "1");
      settings.put("hoodie.write.lock.client.wait_time_ms_between_retry", "1");
      settings.put("hoodie.time.generator.max_expected_clock_skew_ms", "1");
      settings.put("hoodie.clean.automatic", "false");
      settings.put("hoodie.index.type", "SIMPLE");
    }
    return new HoodieJavaWriteClient<>(
        new HoodieJavaEngineContext(storage),
        HoodieWriteConfig.newBuilder()
            .withEngineType(EngineType.JAVA)
            .withPath(S3Relay.location(table))
            .forTable(metaClient(table).getTableConfig().getTableName())
            .withSchema(schema)
            .withProperties(settings)
            .build());
  }

  private HoodieTableMetaClient metaClient(Path table) {
    return HoodieTableMetaClient.builder()
        .setConf(storage)
        .setBasePath(S3Relay.location(table))
        .build();
  }

  @Override
  public Writer createWriter(Path table) {
    HoodieJavaWriteClient<IndexedRecord> client = client(table, SCHEMA);
    HoodieTableMetaClient meta = metaClient(table);
    return new Writer() {
      @Override
      public void commit(String partition, int files) throws IOException {
        String time = client.startCommit(COMMIT, meta);
        meta.reloadActiveTimeline();
        client.preWrite(time, WriteOperationType.INSERT, meta);
        meta.getActiveTimeline()
            .transitionRequestedToInflight(
                meta.createNewInstant(HoodieInstant.State.REQUESTED, COMMIT, time), Option.empty());
        List<HoodieWriteStat> stats = new ArrayList<>();
        for (int i = 0; i < files; i++) {
          HoodieWriteStat stat = new HoodieWriteStat();
          stat.setFileId(UUID.randomUUID() + "-0");
          stat.setPartitionPath(partition);
          stat.setPrevCommit(HoodieWriteStat.NULL_COMMIT);
          stat.setPath(partition + "/" + stat.getFileId() + "_0-0-0_" + time + ".parquet");
          stat.setFileSizeInBytes(
              S3Relay.isOn()
                  ? upload(meta, time, stat.getPath())
                  : Commits.writePlaceholder(table.resolve(stat.getPath())));
          stats.add(stat);
        }
        StoragePath base = meta.getBasePath();
        new HoodiePartitionMetadata(
                meta.getStorage(), time, base, new StoragePath(base, partition), Option.empty())
            .trySave();
        client.commitStats(time, stats, Option.empty(), COMMIT);
      }

      @Override
      public void close() {
        client.close();
      }
    };
  }

  /** Writes a placeholder after its marker, as Hudi's write handles do. */
  private static long upload(HoodieTableMetaClient meta, String time, String path)
      throws IOException {
    meta.getStorage()
        .create(new StoragePath(meta.getMarkerFolderPath(time), path + ".marker.CREATE"), false)
        .close();
    return Commits.writePlaceholder(
        meta.getStorage().create(new StoragePath(meta.getBasePath(), path)));
  }

  @Override
  public int liveFiles(Path table) {
    return baseFiles(table).size();
  }

  private List<HoodieBaseFile> baseFiles(Path table) {
    HoodieJavaEngineContext engine = new HoodieJavaEngineContext(storage);
    HoodieTableMetaClient meta = metaClient(table);
    HoodieMetadataConfig listing = HoodieMetadataConfig.newBuilder().enable(false).build();
    try (HoodieTableFileSystemView view =
        FileSystemViewManager.createInMemoryFileSystemView(engine, meta, listing)) {
      return FSUtils.getAllPartitionPaths(engine, meta, listing).stream()
          .flatMap(view::getLatestBaseFiles)
          .toList();
    }
  }

  @Override
  public List<Path> run(Task task, Path table, Path changes, Measurements figures)
      throws Exception {
    String schema = new TableSchemaResolver(metaClient(table)).getTableSchema(false).toString();
    try (HoodieJavaWriteClient<IndexedRecord> client = client(table, schema)) {
      figures.measureTime(() -> {
        String time = client.startCommit();
        List<WriteStatus> written = client.upsert(read(changes), time);
        return client.commit(time, written);
      });
    }
    return baseFiles(table).stream()
        .map(file -> Path.of(file.getStoragePath().toUri().getPath()))
        .toList();
  }

  private static List<HoodieRecord<IndexedRecord>> read(Path file) throws IOException {
    List<HoodieRecord<IndexedRecord>> records = new ArrayList<>();
    try (ParquetReader<GenericRecord> reader =
        AvroParquetReader.<GenericRecord>builder(new LocalInputFile(file)).build()) {
      for (GenericRecord row = reader.read(); row != null; row = reader.read()) {
        records.add(
            new HoodieAvroIndexedRecord(
                new HoodieKey(row.get("id").toString(), "part=" + row.get("part")), row));
      }
    }
    return records;
  }

  /** The in-process lock, which tells the {@link Meter} how long it was held. */
  public static final class TimedLock extends InProcessLockProvider {
    private long since;

    public TimedLock(LockConfiguration lock, StorageConfiguration<?> storage) {
      super(lock, storage);
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) {
      boolean held = super.tryLock(time, unit);
      since = System.nanoTime();
      return held;
    }

    @Override
    public void unlock() {
      if (getLock().isWriteLockedByCurrentThread()) {
        Meter.LOCKED_NANOS.add(System.nanoTime() - since);
      }
      super.unlock();
    }
  }
}
