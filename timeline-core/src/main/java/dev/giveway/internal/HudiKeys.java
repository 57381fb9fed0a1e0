package dev.giveway.internal;

/**
 * The keys of Hudi's table and writer properties that several classes use. A key with one user is a
 * constant of that class.
 */
public final class HudiKeys {
  public static final String TABLE_NAME = "hoodie.table.name";
  public static final String TABLE_TYPE = "hoodie.table.type";
  public static final String TABLE_VERSION = "hoodie.table.version";
  public static final String INITIAL_VERSION = "hoodie.table.initial.version";
  public static final String BASE_FILE_FORMAT = "hoodie.table.base.file.format";
  public static final String TIMELINE_PATH = "hoodie.timeline.path";
  public static final String HISTORY_PATH = "hoodie.timeline.history.path";
  public static final String TIMELINE_TIMEZONE = "hoodie.table.timeline.timezone";
  public static final String RECORD_KEY_FIELDS = "hoodie.table.recordkey.fields";
  public static final String PARTITION_FIELDS = "hoodie.table.partition.fields";
  public static final String ORDERING_FIELDS = "hoodie.table.ordering.fields";
  public static final String POPULATE_META_FIELDS = "hoodie.populate.meta.fields";
  public static final String KEY_GENERATOR_CLASS = "hoodie.table.keygenerator.class";
  public static final String KEY_GENERATOR_TYPE = "hoodie.table.keygenerator.type";
  public static final String HIVE_STYLE_PARTITIONING =
      "hoodie.datasource.write.hive_style_partitioning";
  public static final String URL_ENCODE_PARTITIONING =
      "hoodie.datasource.write.partitionpath.urlencode";
  public static final String DROP_PARTITION_COLUMNS =
      "hoodie.datasource.write.drop.partition.columns";
  public static final String RECORD_MERGE_MODE = "hoodie.record.merge.mode";
  public static final String PAYLOAD_CLASS = "hoodie.compaction.payload.class";
  public static final String METADATA_PARTITIONS = "hoodie.table.metadata.partitions";
  public static final String METADATA_PARTITIONS_INFLIGHT =
      "hoodie.table.metadata.partitions.inflight";
  public static final String BASE_PATH = "hoodie.base.path";
  public static final String LOCK_PREFIX = "hoodie.write.lock.";
  public static final String LOCK_PROVIDER = "hoodie.write.lock.provider";
  public static final String FAILED_WRITES_POLICY = "hoodie.clean.failed.writes.policy";
  public static final String LAYOUT_STRATEGY = "hoodie.layout.optimize.strategy";

  private HudiKeys() {}
}
