package dev.giveway.hudi;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.index.HoodieIndex;

/**
 * One Hudi client's settings, which Giveway adjusts in memory. Keys are given as text, since not
 * every supported Hudi has them all.
 */
record JobSettings(HoodieWriteConfig config) {
  static final String PLAN_STRATEGY = "hoodie.clustering.plan.strategy.class";
  static final String EXECUTION_STRATEGY = "hoodie.clustering.execution.strategy.class";
  static final String INLINE_CLUSTERING = "hoodie.clustering.inline";
  static final String ASYNC_CLUSTERING = "hoodie.clustering.async.enabled";

  /** The switches that make a writer schedule clustering after its commits. */
  static final List<String> CLUSTERING_SWITCHES =
      List.of(INLINE_CLUSTERING, "hoodie.clustering.schedule.inline", ASYNC_CLUSTERING);

  static final String WRITE_OPERATION = "hoodie.datasource.write.operation";
  static final String STREAM_BATCH_ID = "hoodie.internal.spark.streaming.batch.id";
  static final String FAIL_WITH_SERVICES = "hoodie.fail.writes.on.inline.table.service.exception";

  /** The instant and operation under way. Only Hudi 1.2 has the hook that records them. */
  static final String INSTANT = "giveway.instant";

  static final String OPERATION = "giveway.operation";

  private static final String USERS = "giveway.replaced.";

  Optional<String> get(String key) {
    return Optional.ofNullable(config.getProps().getProperty(key))
        .filter(value -> !value.isEmpty());
  }

  void set(String key, String value) {
    config.setValue(key, value);
  }

  /** Sets a value, and remembers the user's. */
  void replace(String key, String value) {
    config.getProps().putIfAbsent(USERS + key, get(key).orElse(""));
    set(key, value);
  }

  /** The value from before any {@link #replace}. */
  Optional<String> getUserValue(String key) {
    return config.getProps().containsKey(USERS + key) ? get(USERS + key) : get(key);
  }

  boolean isEnabledByUser(String key) {
    return getUserValue(key).map(String::strip).filter(Boolean::parseBoolean).isPresent();
  }

  boolean schedulesClustering() {
    return CLUSTERING_SWITCHES.stream().anyMatch(this::isEnabledByUser);
  }

  Map<String, String> toMap() {
    Map<String, String> properties = new HashMap<>();
    config.getProps().forEach((key, value) -> properties.put(key.toString(), value.toString()));
    return properties;
  }

  /**
   * The heartbeat timeout after which a client with these properties counts its own write as dead.
   */
  static Duration getHeartbeatTimeout(TypedProperties properties) {
    return Duration.ofMillis(
            properties.getLong(HoodieWriteConfig.CLIENT_HEARTBEAT_INTERVAL_IN_MS.key()))
        .multipliedBy(
            properties.getLong(HoodieWriteConfig.CLIENT_HEARTBEAT_NUM_TOLERABLE_MISSES.key()));
  }

  /**
   * Matches the partitions that a delete_partition drops, or all if its settings do not name them.
   */
  Predicate<String> getDroppedPartitions() {
    return get("hoodie.datasource.write.partitions.to.delete")
        .filter(partitions -> !partitions.contains("*"))
        .<Predicate<String>>map(partitions -> List.of(partitions.split(",", -1))::contains)
        .orElse(partition -> true);
  }

  void restore(String key) {
    getUserValue(key)
        .ifPresentOrElse(value -> set(key, value), () -> config.getProps().remove(key));
    config.getProps().remove(USERS + key);
  }

  boolean hasBucketIndex() {
    return config.getIndexType() == HoodieIndex.IndexType.BUCKET;
  }
}
