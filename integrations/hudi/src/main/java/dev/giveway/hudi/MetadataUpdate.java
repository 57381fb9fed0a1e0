package dev.giveway.hudi;

import dev.giveway.GivewayException;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.HudiKeys;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.timeline.MetadataTable;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.avro.model.HoodieRollbackMetadata;
import org.apache.hudi.client.BaseHoodieWriteClient;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieRecordGlobalLocation;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.metadata.HoodieBackedTableMetadataWriter;
import org.apache.hudi.metadata.HoodieTableMetadataWriter;

/** One change to the metadata table, made by Hudi's own writer. */
final class MetadataUpdate {
  /** Hudi's default. */
  static final int ENTRIES_PER_COMPACTION = 10;

  private final TableStore store;
  private final MetadataIndexes indexes;
  private final EngineSession engine;
  private final HoodieTableMetaClient table;
  private final HoodieWriteConfig writeConfig;
  private final HoodieTableMetadataWriter<?, ?> writer;

  interface Work {
    void run(MetadataUpdate update) throws IOException;
  }

  private MetadataUpdate(TableStore store, EngineSession engine) {
    this.store = store;
    this.indexes = MetadataIndexes.of(store);
    this.engine = engine;
    this.table =
        HoodieTableMetaClient.builder()
            .setConf(engine.context().getStorageConf())
            .setBasePath(store.getStorage().location())
            .build();
    this.writeConfig = createWriteConfig();
    this.writer = engine.metadataWriters().apply(writeConfig);
  }

  static void run(TableStore store, Work work) {
    Set<StoragePath> before = listFiles(store.getStorage());
    try (EngineSession engine = Engine.current().open(store.getStorage())) {
      MetadataUpdate update = new MetadataUpdate(store, engine);
      try (update.writer) {
        if (!update.writer.isInitialized()) {
          // Hudi's writer would then silently do nothing.
          throw new IOException("Hudi could not open it");
        }
        work.run(update);
      }
    } catch (GivewayException e) {
      throw e;
    } catch (Exception e) {
      throw HudiFailures.wrapFailure(
          "The metadata table of " + store.getStorage().location() + " could not be updated", e);
    }
    Set<StoragePath> after = listFiles(store.getStorage());
    store
        .getStorage()
        .sync(
            Stream.concat(before.stream(), after.stream())
                .filter(file -> !(before.contains(file) && after.contains(file)))
                .toList());
  }

  /** The indexes' files and the timeline's. Hudi syncs none of them. */
  private static Set<StoragePath> listFiles(Storage storage) {
    Stream<StoragePath> indexes =
        storage.names(TablePaths.METADATA_TABLE).stream()
            .filter(name -> !name.startsWith("."))
            .map(TablePaths.METADATA_TABLE::resolve);
    return Stream.concat(
            indexes, Stream.of(MetadataTable.TIMELINE, MetadataTable.TIMELINE.resolve("history")))
        .flatMap(directory -> storage.names(directory).stream().map(directory::resolve))
        .collect(Collectors.toSet());
  }

  private HoodieWriteConfig createWriteConfig() {
    Properties settings = new Properties();
    settings.putAll(indexes.toWriteProperties());
    settings.put(
        "hoodie.metadata.compact.max.delta.commits", Integer.toString(ENTRIES_PER_COMPACTION));
    settings.put(HudiKeys.FAILED_WRITES_POLICY, "LAZY");
    settings.put("hoodie.write.auto.upgrade", "false");
    settings.put("hoodie.write.table.version", Integer.toString(store.getConfig().version()));
    settings.put("hoodie.embed.timeline.server", "false");
    settings.put(
        HudiKeys.POPULATE_META_FIELDS, Boolean.toString(store.getConfig().hasMetaColumns()));
    return HoodieWriteConfig.newBuilder()
        .withEngineType(engine.type())
        .withProperties(settings)
        .withPath(store.getStorage().location())
        .forTable(store.getConfig().name())
        .build();
  }

  void commit(
      TableInstant instant, byte[] content, Function<FileGroupId, Optional<StoragePath>> previous)
      throws IOException {
    HoodieCommitMetadata commit =
        instant.action().completesAs().equals(Action.REPLACE_COMMIT)
            ? decodeMetadata(instant, content, HoodieReplaceCommitMetadata.class)
            : decodeMetadata(instant, content, HoodieCommitMetadata.class);
    for (HoodieWriteStat stat : commit.getWriteStats()) {
      // The record index finds deleted keys by comparing the two files.
      previous
          .apply(FileGroupId.of(stat.getPartitionPath(), stat.getFileId()))
          .ifPresent(file -> stat.setPrevBaseFile(file.name()));
    }
    CommitMetadata own = CommitMetadata.decode(content);
    if (indexes.hasGlobalRecordIndex() && !own.isTableService()) {
      requireUniqueKeys(own);
    }
    if (indexes.names().contains(MetadataIndexes.BLOOM_FILTERS) && !own.stats().isEmpty()) {
      // Hudi labels each filter with this setting, and a reader misled by it skips the file.
      writeConfig
          .getStorageConfig()
          .setValue("hoodie.bloom.index.filter.type", getBloomFilterType(own));
    }
    ColumnStatistics.correctRanges(commit, table, writeConfig);
    writer.update(commit, instant.time().value());
  }

  private String getBloomFilterType(CommitMetadata commit) {
    Set<Optional<String>> types =
        commit.stats().stream()
            .map(stat ->
                Optional.ofNullable(
                        new ParquetUtils()
                            .readBloomFilterFromMetadata(table.getStorage(), toHudiPath(stat)))
                    .map(filter -> filter.getBloomFilterTypeCode().name()))
            .collect(Collectors.toSet());
    return types
        .iterator()
        .next()
        .filter(type -> types.size() == 1)
        .orElseThrow(() ->
            GivewayException.refused(
                "The table "
                    + store.getStorage().location()
                    + " has a bloom filter index, so every file of a commit needs a bloom filter of the same type in its footer."));
  }

  private org.apache.hudi.storage.StoragePath toHudiPath(WriteStat stat) {
    return new org.apache.hudi.storage.StoragePath(table.getBasePath(), stat.path());
  }

  /**
   * A global index has one location for each key, so a second row with that key would never be
   * found.
   */
  private void requireUniqueKeys(CommitMetadata commit) {
    Set<FileGroupId> changed = new HashSet<>(commit.getReplacedGroups());
    Set<String> keys = new HashSet<>();
    for (WriteStat stat : commit.stats()) {
      changed.add(stat.group());
      if (stat.inserted() > 0) {
        for (String key : new ParquetUtils().readRowKeys(table.getStorage(), toHudiPath(stat))) {
          if (!keys.add(key)) {
            throw createDuplicateKeyError(key, "another file of this write");
          }
        }
      }
    }
    if (keys.isEmpty()) {
      return;
    }
    for (Pair<String, HoodieRecordGlobalLocation> found :
        ((HoodieBackedTableMetadataWriter<?, ?>) writer)
            .getTableMetadata()
            .readRecordIndexLocationsWithKeys(
                engine.context().parallelize(new ArrayList<>(keys), 1))
            .collectAsList()) {
      FileGroupId group =
          FileGroupId.of(found.getValue().getPartitionPath(), found.getValue().getFileId());
      if (!changed.contains(group)) {
        throw createDuplicateKeyError(found.getKey(), "the file group " + group);
      }
    }
  }

  private GivewayException createDuplicateKeyError(String key, String location) {
    return GivewayException.refused(
        "The table "
            + store.getStorage().location()
            + " has a global record index, so a key can be in only one row, and '"
            + key
            + "' is also in "
            + location
            + ". To move a row to another partition, delete it first.");
  }

  void applyClean(TableInstant instant, byte[] content) throws IOException {
    writer.update(
        decodeMetadata(instant, content, HoodieCleanMetadata.class), instant.time().value());
  }

  void rollBack(InstantTime target, InstantTime rollback) {
    HoodieRollbackMetadata undone = new HoodieRollbackMetadata();
    undone.setCommitsRollback(List.of(target.value()));
    writer.update(undone, rollback.value());
  }

  /** Runs Hudi's services, after scheduling the compaction at a given time if there is one. */
  @SuppressWarnings("deprecation") // Hudi's own writer schedules its compactions this way.
  void compact(Optional<InstantTime> time) {
    time.ifPresent(
        instant -> getWriteClient().scheduleCompactionAtInstant(instant.value(), Option.empty()));
    writer.performTableServices(Option.empty(), true);
  }

  /** Hudi's writer has no public way to choose a compaction's time. */
  private BaseHoodieWriteClient<?, ?, ?, ?> getWriteClient() {
    try {
      Method getter = HoodieBackedTableMetadataWriter.class.getDeclaredMethod("getWriteClient");
      getter.setAccessible(true);
      return (BaseHoodieWriteClient<?, ?, ?, ?>) getter.invoke(writer);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "Cannot call HoodieBackedTableMetadataWriter.getWriteClient", e);
    }
  }

  private <T> T decodeMetadata(TableInstant instant, byte[] content, Class<T> type)
      throws IOException {
    HoodieInstant completed =
        table.createNewInstant(
            HoodieInstant.State.COMPLETED,
            instant.action().completesAs().name(),
            instant.time().value());
    return table
        .getCommitMetadataSerDe()
        .deserialize(completed, new ByteArrayInputStream(content), () -> false, type);
  }
}
