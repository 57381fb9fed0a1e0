package dev.giveway.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringAttempt;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.clustering.Rewriter;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.table.Outcome;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import dev.giveway.timeline.TableInstant;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(180)
class StreamIT {
  private static final int ROWS = 3000;
  private static final AtomicLong processedCount = new AtomicLong();

  @TempDir Path directory;

  private Table createTable(TableDefinition definition) {
    return Table.create(directory.resolve("table").toString(), definition.partitionedBy("part"));
  }

  private GivewaySink.Builder createSink() {
    return Jobs.createSink(directory.resolve("table").toString());
  }

  private static void awaitCommits(JobClient job, Table table, int commitCount) throws Exception {
    for (int i = 0; i < commitCount; i++) {
      List<TableInstant> before = table.timeline().commits();
      Jobs.waitUntil(job, () -> !before.containsAll(table.timeline().commits()));
    }
  }

  @Test
  void hdfsStorageLinksToFlinksHadoop() throws IOException {
    try (InputStream bytecode =
        GivewaySink.class.getResourceAsStream("/dev/giveway/storage/HadoopStorage.class")) {
      assertThat(new String(bytecode.readAllBytes(), UTF_8))
          .contains("org/apache/hadoop/fs/FileSystem")
          .doesNotContain("shaded/org/apache/hadoop");
    }
  }

  @Test
  void classPathHasOnlyTheBundle() {
    assertThat(GivewaySink.class.getProtectionDomain().getCodeSource().getLocation().getPath())
        .endsWith("giveway-flink-bundle.jar");
    assertThat(Table.class.getProtectionDomain()).isSameAs(GivewaySink.class.getProtectionDomain());
    for (String absent :
        List.of(
            "org.apache.hadoop.conf.Configuration",
            "org.apache.avro.Schema",
            "org.apache.parquet.Version",
            "com.fasterxml.jackson.core.JsonFactory")) {
      assertThatThrownBy(() -> Class.forName(absent)).isInstanceOf(ClassNotFoundException.class);
    }
  }

  @Test
  void clusteringCompletesAndHistoryIsArchivedBesideAnAppendThatNeverIdles() throws Exception {
    try (Table table = createTable(TableDefinition.appendOnly())) {
      table.configure(
          Map.of("archive.keep", "2", "retention", "1commits", "housekeeping.min-age", "0"));
      StreamExecutionEnvironment job = Jobs.createEnvironment(2, Jobs.CHECKPOINTS);
      // One source subtask emits the ids in order, and a checkpoint commits a prefix of them.
      Jobs.createNumberSource(job, Long.MAX_VALUE, RateLimiterStrategy.perSecond(2000))
          .setParallelism(1)
          .sinkTo(createSink().forRows(Jobs::createAppendRow));
      JobClient client = job.executeAsync();
      List<String> rowsBeforeCommit;
      try {
        awaitCommits(client, table, 3);
        Clustering clustering = Clustering.on(table);
        ClusteringPlan plan = clustering.newPlan().sortBy("id").schedule().orElseThrow();
        try (ClusteringAttempt attempt = clustering.begin(plan)) {
          awaitCommits(client, table, 2);
          attempt.rewrite(Rewriter.parquet());
          awaitCommits(client, table, 2);
          rowsBeforeCommit = Tables.readRows(table);
          assertThat(attempt.finish()).isInstanceOf(Outcome.Completed.class);
        }
        Jobs.waitUntil(client, () -> table.timeline().find(plan.time()).isEmpty());
        assertThat(new ArchivedTimeline(table.store()).findInstant(plan.time())).isPresent();
      } finally {
        client.cancel().get();
      }
      List<String> rows = Tables.readRows(table);
      assertThat(rowsBeforeCommit).isNotEmpty().hasSizeLessThan(rows.size());
      assertThat(rows).isEqualTo(Jobs.getExpectedAppendRows(rows.size()));
    }
  }

  /** The savepoint of a cancelled job still has rows to commit; that of a stopped one has none. */
  @ParameterizedTest
  @CsvSource({"APPEND, 3, 1, false", "APPEND, 1, 4, true", "UPSERT, 2, 3, false"})
  void aSavepointIsRestoredAtAnotherParallelism(
      WriteMode mode, int before, int after, boolean stops) throws Exception {
    try (Table table = createTable(TableDefinition.keyedBy("id"))) {
      StreamExecutionEnvironment first =
          Jobs.createEnvironment(
              before,
              "execution.checkpointing.interval=1h",
              "execution.checkpointing.min-pause=1h");
      addPipeline(first, mode, RateLimiterStrategy.perSecond(200));
      JobClient client = first.executeAsync();
      Jobs.waitUntil(client, () -> processedCount.get() > 100);
      String target = directory.resolve("savepoints").toUri().toString();
      String savepoint;
      if (stops) {
        savepoint = client.stopWithSavepoint(false, target, SavepointFormatType.CANONICAL).get();
        assertThat(Tables.readRows(table)).isNotEmpty();
      } else {
        savepoint = client.triggerSavepoint(target, SavepointFormatType.CANONICAL).get();
        client.cancel().get();
        assertThat(Tables.listStagedFiles(table.storage())).isNotEmpty();
      }

      StreamExecutionEnvironment second =
          Jobs.createEnvironment(
              after, Jobs.CHECKPOINTS, "execution.state-recovery.path=" + savepoint);
      addPipeline(second, mode, RateLimiterStrategy.noOp());
      second.execute();

      assertThat(Tables.readRows(table))
          .isEqualTo(
              mode == WriteMode.APPEND
                  ? Jobs.getExpectedAppendRows(ROWS)
                  : Jobs.getExpectedUpsertRows(ROWS));
      assertThat(Tables.listStagedFiles(table.storage())).isEmpty();
    }
  }

  private void addPipeline(
      StreamExecutionEnvironment job, WriteMode mode, RateLimiterStrategy<?> rateLimiter) {
    processedCount.set(0);
    Jobs.createNumberSource(job, ROWS, rateLimiter)
        .setParallelism(mode == WriteMode.APPEND ? job.getParallelism() : 1)
        .sinkTo(
            createSink()
                .mode(mode)
                .forRows(n -> {
                  processedCount.incrementAndGet();
                  return mode == WriteMode.APPEND
                      ? Jobs.createAppendRow(n)
                      : Jobs.createChangeRow(n);
                }))
        .uid("sink");
  }

  @Test
  void oneSinkUsedTwiceAndASecondJobCreateAndShareATable() throws Exception {
    GivewaySink<Long> sink = createSink().forRows(Jobs::createAppendRow);
    StreamExecutionEnvironment one = Jobs.createEnvironment(2, Jobs.CHECKPOINTS);
    var numbers = Jobs.createNumberSource(one, 2000, RateLimiterStrategy.perCheckpoint(400));
    numbers.filter(n -> n < 500).sinkTo(sink);
    numbers.filter(n -> n >= 500).sinkTo(sink);
    StreamExecutionEnvironment other = Jobs.createEnvironment(2, Jobs.CHECKPOINTS);
    Jobs.createNumberSource(other, 1000, RateLimiterStrategy.perCheckpoint(200))
        .map(n -> n + 2000)
        .sinkTo(sink);

    CompletableFuture<?> running = one.executeAsync().getJobExecutionResult();
    other.execute();
    running.get();

    assertThat(Tables.readRows(directory.resolve("table")))
        .isEqualTo(Jobs.getExpectedAppendRows(ROWS));
  }

  @Test
  void slowUpsertAppliesBackpressure() throws Exception {
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    AtomicBoolean blocked = new AtomicBoolean();
    AtomicLong pollCount = new AtomicLong();
    HookedStorageProvider.before =
        (operation, path) -> {
          if (operation.equals("create") && path.name().endsWith(".parquet")) {
            pollCount.set(0);
            blocked.set(true);
            released.join();
          } else if (operation.equals("stat") && path.name().equals("committing")) {
            pollCount.incrementAndGet();
          }
        };
    StreamExecutionEnvironment job = Jobs.createEnvironment(1, Jobs.CHECKPOINTS);
    Jobs.createNumberSource(job, Long.MAX_VALUE, RateLimiterStrategy.perSecond(20_000))
        .sinkTo(
            Jobs.createSink("hooked:" + directory)
                .primaryKey("id", "part")
                .maxUpsertRows(1)
                .forRows(StreamIT::createCountedChangeRow));
    JobClient client = job.executeAsync();
    try {
      Jobs.waitUntil(client, () -> blocked.get() && pollCount.get() > 1);
      long countWhenBlocked = processedCount.get();
      long before = pollCount.get();
      Jobs.waitUntil(client, () -> pollCount.get() > before + 3);
      assertThat(processedCount).hasValue(countWhenBlocked);

      released.complete(true);
      Jobs.waitUntil(client, () -> processedCount.get() > countWhenBlocked);
    } finally {
      released.complete(true);
      HookedStorageProvider.before = (operation, path) -> {};
      client.cancel().get();
    }
  }

  /**
   * Counts the rows that the writer accepts. The source continues until Flink's buffers are full.
   */
  private static Row createCountedChangeRow(long n) {
    if (Thread.currentThread().getName().contains("Writer")) {
      processedCount.incrementAndGet();
    }
    return Jobs.createChangeRow(n);
  }

  @Test
  void aBatchUpsertKeepsTheOrderOfEachKeysChanges() throws Exception {
    StreamExecutionEnvironment job = Jobs.createEnvironment(3, Jobs.BATCH, Jobs.CHECKPOINTS);
    job.fromSequence(0, 49_999)
        .setParallelism(1)
        .sinkTo(
            createSink().primaryKey("id", "part").maxUpsertRows(1).forRows(Jobs::createChangeRow));

    job.execute();

    assertThat(Tables.readRows(directory.resolve("table")))
        .isEqualTo(Jobs.getExpectedUpsertRows(50_000));
  }
}
