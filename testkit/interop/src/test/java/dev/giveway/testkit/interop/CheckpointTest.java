package dev.giveway.testkit.interop;

import static dev.giveway.testkit.interop.HudiCheckpointJob.KAFKA_KEY;
import static dev.giveway.testkit.interop.HudiCheckpointJob.ROLLING_KEY;
import static dev.giveway.testkit.interop.HudiCheckpointJob.toBatch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.internal.checkpoint.WriterCheckpoints;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.SchemaBuilder;
import org.apache.hudi.common.table.checkpoint.Checkpoint;
import org.apache.hudi.common.table.checkpoint.StreamerCheckpointV1;
import org.apache.hudi.common.table.checkpoint.StreamerCheckpointV2;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hudi's writers find their checkpoints after Giveway's commits, and never an older one. */
class CheckpointTest {
  private static final String STREAMER_KEY = StreamerCheckpointV1.STREAMER_CHECKPOINT_KEY_V1;

  /** More than Hudi's archiver allows on the active timeline. */
  private static final int MANY_COMMITS = 35;

  @TempDir Path directory;
  private Trips trips;
  private Table table;
  private HudiCheckpointJob job;

  @BeforeEach
  void createTable() throws ClassNotFoundException {
    trips = Trips.create(directory.resolve("trips"));
    table = trips.table;
    trips.upsert(1, "ams1", "ams2");
    job = new HudiCheckpointJob(trips.path);
  }

  @AfterEach
  void closeTable() {
    job.close();
    trips.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hudi", "giveway"})
  void everyCheckpointSurvivesEveryKindOfCommitAndArchival(String archiver) {
    job.commit(toBatch("other", 7));
    String source = job.commit(toCheckpoints(1));

    IntStream.range(0, 12).forEach(fare -> trips.upsert(fare + 2, "ber1"));
    runPlans(schedulePlans(12));
    for (int index = 0; index < MANY_COMMITS; index++) {
      dropPartition();
    }
    archiveWith(archiver);

    assertThat(table.timeline().find(InstantTime.of(source))).isEmpty();
    assertThat(job.findBatchId("other")).contains("7");
    assertThat(job.findInLastWrite("flink_checkpoint_id")).contains("1");
    assertThat(job.findInLastWrite("HoodieMetadataKey")).contains("1");
    assertFindsCheckpoints(1);
  }

  @Test
  void streamerKeysAreCopiedTogetherAndNeverMixedWithOlderOnes() {
    job.commit(Map.of(STREAMER_KEY, "old", "deltastreamer.checkpoint.reset_key", "old reset"));
    trips.upsert(2, "ams1");
    assertThat(job.findStreamerCheckpoint().map(Checkpoint::getCheckpointResetKey))
        .contains("old reset");

    job.commit(
        Map.of(
            StreamerCheckpointV2.STREAMER_CHECKPOINT_KEY_V2, "new",
            StreamerCheckpointV2.STREAMER_CHECKPOINT_RESET_KEY_V2, "new reset",
            Checkpoint.CHECKPOINT_IGNORE_KEY, "ignored"));
    trips.upsert(3, "ams1");
    Checkpoint found = job.findStreamerCheckpoint().orElseThrow();
    assertThat(found).isInstanceOf(StreamerCheckpointV2.class);
    assertThat(
            List.of(
                found.getCheckpointKey(),
                found.getCheckpointResetKey(),
                found.getCheckpointIgnoreKey()))
        .containsExactly("new", "new reset", "ignored");

    job.commit(Map.of(STREAMER_KEY, "newest"));
    trips.upsert(4, "ams1");
    assertThat(getLastCommit().extra().keySet())
        .filteredOn(key -> key.contains("streamer"))
        .containsExactly(STREAMER_KEY);
  }

  @Test
  void commitsDuringAWriteDoNotHideItsNewerCheckpoint() {
    job.commit(toCheckpoints(1));
    String pending = job.getClient().startCommit();
    IntStream.range(0, 12).forEach(fare -> trips.upsert(fare + 2, "ber1"));
    assertFindsCheckpoints(1);

    job.complete(pending, toCheckpoints(2));

    assertThat(job.findStreamerCheckpoint().map(Checkpoint::getCheckpointKey)).contains("2");
    assertThat(job.findBatchId("stream")).contains("2");
    Maintenance.on(table).run();
    assertFindsCheckpoints(2);
  }

  @Test
  void checkpointThatHudiArchivesAsItCompletesIsRecoveredFromHistory() {
    job.commit(toCheckpoints(1));
    String pending = job.getClient().startCommit();
    IntStream.range(0, MANY_COMMITS).forEach(fare -> trips.upsert(fare + 2, "ber1"));
    job.complete(pending, toCheckpoints(2));
    assertThat(table.timeline().find(InstantTime.of(pending))).isEmpty();

    WriterCheckpoints.repeatDisplaced(table.store());

    assertFindsCheckpoints(2);
  }

  @Test
  void plansThatWereScheduledBeforeACheckpointDoNotDisplaceIt() {
    job.commit(toCheckpoints(1));
    List<ClusteringPlan> plans = schedulePlans(12);
    job.commit(toCheckpoints(2));

    runPlans(plans);

    assertFindsCheckpoints(2);
  }

  @Test
  void rollbackOfAWriteLeavesNoCopyInAPlanThatWasScheduledBeforeIt() {
    job.commit(toCheckpoints(1));
    List<ClusteringPlan> plans = schedulePlans(1);
    String bad = job.commit(toCheckpoints(2));
    runPlans(plans);

    assertThat(job.getClient().rollback(bad)).isTrue();

    assertThat(job.findStreamerCheckpoint().map(Checkpoint::getCheckpointKey)).contains("1");
    trips.upsert(2, "ams1");
    assertFindsCheckpoints(1);
  }

  @Test
  void restoreBringsBackTheSavepointsCheckpoint() {
    String saved = job.commit(toCheckpoints(1));
    job.getClient().savepoint(saved, "test", "");
    trips.upsert(2, "ams1");
    job.commit(toCheckpoints(2));
    trips.upsert(3, "ams1");

    job.getClient().restoreToSavepoint(saved);
    trips.upsert(4, "ams1");

    assertFindsCheckpoints(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void archivalOfOtherWritersCommitsKeepsAnIdleWritersCheckpoint(boolean writePending) {
    String source = job.commit(Map.of(STREAMER_KEY, "1"));
    IntStream.range(0, 6).forEach(batchId -> job.commit(toBatch("stream", batchId)));
    String pending = writePending ? job.getClient().startCommit() : "";

    archiveWith("giveway");

    assertThat(table.timeline().find(InstantTime.of(source))).isEmpty();
    assertThat(job.findStreamerCheckpoint().map(Checkpoint::getCheckpointKey)).contains("1");
    if (writePending) {
      job.complete(pending, Map.of(STREAMER_KEY, "2"));
      assertThat(job.findStreamerCheckpoint().map(Checkpoint::getCheckpointKey)).contains("2");
    }
    Maintenance.on(table).run();
    List<TableInstant> commits = table.timeline().commits();
    Maintenance.on(table).run();
    assertThat(table.timeline().commits()).as("after an idle pass").isEqualTo(commits);
  }

  @Test
  void streamIdentifierExpiresWhenOtherWritersAloneWouldHaveDisplacedIt() {
    job.commit(toBatch("retired", 9));
    for (int batchId = 0; batchId < MANY_COMMITS; batchId++) {
      dropPartition();
      job.commit(toBatch("stream", batchId));
    }
    archiveWith("giveway");
    dropPartition();

    assertThat(getLastCommit().extra().get(HudiCheckpointJob.SINK_KEY))
        .isEqualTo("{\"stream\":\"" + (MANY_COMMITS - 1) + "\"}");
  }

  @Test
  void commitCopiesColumnIdsWithTheSchemaAndNoDescriptionOfAnotherCommit() {
    job.commit(Map.of("latest_schema", "ids", "hudi.version", "1.2.1", "engine", "SPARK"));

    try (Write write = table.beginWrite(Operation.INSERT)) {
      write.commit();
    }

    assertThat(getLastCommit().extra())
        .containsEntry("latest_schema", "ids")
        .containsOnlyKeys("latest_schema", "schema", "giveway.owner", "giveway.checkpoints");
  }

  @Test
  void commitCannotChangeASchemaThatHasColumnIds() {
    job.commit(Map.of("latest_schema", "ids"));

    try (Write write = table.beginWrite(Operation.INSERT)) {
      write.schema(SchemaBuilder.record("trip").fields().requiredString("id").endRecord());
      assertThatThrownBy(write::commit).hasMessageContaining("schema-on-read");
    }
  }

  @Test
  void sparkRollsAKeyAndReadsAcrossTheEmptyCommits() {
    try (SparkProcess spark = SparkProcess.start();
        SparkTable hudiTable =
            new SparkTable(
                spark,
                directory.resolve("stock"),
                Map.of("hoodie.metadata.index.column.stats.enable", "false"),
                "ams1")) {
      hudiTable.adoptTable();
      IntStream.range(0, 6)
          .forEach(index -> hudiTable.trips.upsert(1, "c0" + index + "a", "c0" + index + "b"));
      Clustering clustering = Clustering.on(hudiTable.table);
      List<ClusteringPlan> plans = clustering.newPlan().scheduleAll();
      Map<String, String> rolling = Map.of("hoodie.write.rolling.metadata.keys", "_offset");
      hudiTable.table.release();
      SparkProcess.awaitJob(hudiTable.startWrite(Map.of("_offset", "42"), 2, "ams1"));
      hudiTable.adoptTable();
      plans.forEach(clustering::run);
      assertThat(hudiTable.table.timeline().commits())
          .anyMatch(commit ->
              hudiTable
                  .table
                  .store()
                  .getInstantReader()
                  .readCommit(commit)
                  .operation()
                  .equals("INDEX"));
      hudiTable.requireRightRows();
      hudiTable.table.release();

      SparkProcess.awaitJob(hudiTable.startWrite(rolling, 3, "ams1"));

      hudiTable.requireRightRows();
      assertThat(getLastCommit(hudiTable.table).extra()).containsEntry("_offset", "42");
    }
  }

  private static Map<String, String> toCheckpoints(int value) {
    Map<String, String> extra = new HashMap<>(toBatch("stream", value));
    List.of(STREAMER_KEY, KAFKA_KEY, ROLLING_KEY, "flink_checkpoint_id", "HoodieMetadataKey")
        .forEach(key -> extra.put(key, Integer.toString(value)));
    return extra;
  }

  private void assertFindsCheckpoints(int value) {
    String expected = Integer.toString(value);
    assertThat(job.findStreamerCheckpoint().map(Checkpoint::getCheckpointKey))
        .as("Hudi Streamer")
        .contains(expected);
    assertThat(job.findBatchId("stream")).as("Structured Streaming").contains(expected);
    assertThat(job.findInLastWrite(KAFKA_KEY)).as("Kafka Connect").contains(expected);
    assertThat(job.rollKey()).as("a rolling key").contains(expected);
  }

  private List<ClusteringPlan> schedulePlans(int count) {
    List<String> partitions = IntStream.range(10, 10 + count).mapToObj(n -> "p" + n).toList();
    partitions.forEach(partition -> trips.upsert(1, partition + "a", partition + "b"));
    List<ClusteringPlan> plans =
        Clustering.on(table).newPlan().partitions(partitions).scheduleAll();
    assertThat(plans).hasSize(count);
    return plans;
  }

  private void runPlans(List<ClusteringPlan> plans) {
    plans.forEach(Clustering.on(table)::run);
  }

  private void dropPartition() {
    try (Write write = table.beginWrite(Operation.DELETE_PARTITION)) {
      write.declarePartitions(List.of("ber"));
      write.commit();
    }
  }

  private void archiveWith(String archiver) {
    if (archiver.equals("hudi")) {
      job.getClient().clean();
      job.getClient().archive();
    } else {
      table.configure(
          Map.of("housekeeping.min-age", "0", "retention", "1commits", "archive.keep", "1"));
      Maintenance.on(table).run();
    }
  }

  private CommitMetadata getLastCommit() {
    return getLastCommit(table);
  }

  private static CommitMetadata getLastCommit(Table source) {
    List<TableInstant> commits = source.timeline().commits();
    return source.store().getInstantReader().readCommit(commits.get(commits.size() - 1));
  }
}
