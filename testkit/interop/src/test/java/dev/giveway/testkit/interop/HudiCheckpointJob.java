package dev.giveway.testkit.interop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.checkpoint.Checkpoint;
import org.apache.hudi.common.table.checkpoint.CheckpointUtils;
import org.apache.hudi.common.table.checkpoint.StreamerCheckpointV1;
import org.apache.hudi.common.table.checkpoint.StreamerCheckpointV2;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.CommitUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;

/**
 * Hudi's Java client, which stores checkpoints in commits without rows, and looks them up. The
 * lookups of Hudi Streamer and Kafka Connect are in modules that are not available, so those two
 * choose their commit here, and read it with Hudi's classes.
 */
final class HudiCheckpointJob implements AutoCloseable {
  static final String ROLLING_KEY = "source.offset";
  static final String SINK_KEY = "_hudi_streaming_sink_checkpoint";
  static final String KAFKA_KEY = "kafka.commit.offsets";

  private final HadoopStorageConfiguration configuration =
      new HadoopStorageConfiguration(new Configuration());
  private final String path;
  private final HoodieJavaWriteClient<Object> client;

  HudiCheckpointJob(String path) throws ClassNotFoundException {
    // Its initializer lets Avro load Hudi's generated classes.
    Class.forName("dev.giveway.hudi.JavaEngine");
    this.path = path;
    this.client =
        new HoodieJavaWriteClient<>(
            new HoodieJavaEngineContext(configuration),
            HoodieWriteConfig.newBuilder()
                .withEngineType(EngineType.JAVA)
                .withPath(path)
                .withSchema(Trips.SCHEMA.toString())
                .withEmbeddedTimelineServerEnabled(false)
                .withProps(
                    Map.of(
                        "hoodie.write.rolling.metadata.keys", ROLLING_KEY,
                        "hoodie.clean.failed.writes.policy", "LAZY",
                        "hoodie.metadata.enable", "false"))
                .build());
  }

  static Map<String, String> toBatch(String identifier, int batchId) {
    return Map.of(
        SINK_KEY, CommitUtils.getCheckpointValueAsString(identifier, Integer.toString(batchId)));
  }

  HoodieJavaWriteClient<Object> getClient() {
    return client;
  }

  String commit(Map<String, String> extra) {
    String time = client.startCommit();
    complete(time, extra);
    return time;
  }

  /** Completes a started commit. Hudi then cleans and archives, at its defaults. */
  void complete(String time, Map<String, String> extra) {
    client.commit(time, client.insert(List.of(), time), Option.of(new HashMap<>(extra)));
  }

  /** Commits, and returns the value that Hudi rolled into that commit. */
  Optional<String> rollKey() {
    String time = commit(Map.of());
    HoodieTimeline commits = loadCommits().filter(instant -> instant.requestedTime().equals(time));
    return Optional.ofNullable(read(commits, commits.lastInstant().get()).getMetadata(ROLLING_KEY));
  }

  Optional<String> findBatchId(String identifier) {
    return Optional.ofNullable(
        CommitUtils.getValidCheckpointForCurrentWriter(loadCommits(), SINK_KEY, identifier)
            .orElse(null));
  }

  Optional<Checkpoint> findStreamerCheckpoint() {
    HoodieTimeline commits = loadCommits();
    return commits
        .getReverseOrderedInstants()
        .map(instant -> read(commits, instant))
        .filter(commit ->
            Stream.of(
                    StreamerCheckpointV1.STREAMER_CHECKPOINT_KEY_V1,
                    StreamerCheckpointV1.STREAMER_CHECKPOINT_RESET_KEY_V1,
                    StreamerCheckpointV2.STREAMER_CHECKPOINT_KEY_V2,
                    StreamerCheckpointV2.STREAMER_CHECKPOINT_RESET_KEY_V2)
                .anyMatch(commit.getExtraMetadata()::containsKey))
        .findFirst()
        .map(CheckpointUtils::getCheckpoint);
  }

  /** A key of the last write that is not a replacecommit, where Kafka Connect looks. */
  Optional<String> findInLastWrite(String key) {
    HoodieTimeline commits =
        loadCommits()
            .filter(instant -> !instant.getAction().equals(HoodieTimeline.REPLACE_COMMIT_ACTION));
    return Optional.ofNullable(commits.lastInstant().orElse(null))
        .map(instant -> read(commits, instant).getMetadata(key));
  }

  private HoodieTimeline loadCommits() {
    return HoodieTableMetaClient.builder()
        .setConf(configuration)
        .setBasePath(path)
        .build()
        .getCommitsTimeline()
        .filterCompletedInstants();
  }

  private static HoodieCommitMetadata read(HoodieTimeline commits, HoodieInstant instant) {
    try {
      return commits.readCommitMetadata(instant);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    client.close();
  }
}
