package dev.giveway.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringResult;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Outcome;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fails tasks at each step from staging to cleanup, while another process clusters the table. */
@Timeout(180)
class FailureIT {
  private static final int ROWS = 3000;
  private static final String STAGED = ".*\\.(rows|changes)";

  /** Fails this many matching storage calls in a row. */
  private record Fault(String moment, String operation, String path, int times) {}

  private static final List<Fault> FAULTS =
      List.of(
          new Fault("a subtask is in its checkpoint", "sync", STAGED, 1),
          new Fault(
              "the subtasks are through the checkpoint, the committer is not",
              "stat",
              ".*/\\.hoodie_partition_metadata",
              1),
          new Fault("the checkpoint is complete, the commit not begun", "put", ".*/lineages/.*", 1),
          new Fault("the commit is half written", "create", "p./.*parquet", 1),
          new Fault("the commit's outcome is unknown", "move", ".*/receipts/.*", 8),
          new Fault("the commit is made, its files not removed", "delete", STAGED, 1));

  @TempDir Path directory;
  private final Deque<Fault> faults = new ArrayDeque<>();
  private int fired;
  private boolean committed;
  private Table table;

  @BeforeEach
  void createTable() {
    table = Table.create(directory.toString(), TableDefinition.keyedBy("id").partitionedBy("part"));
    table.configure(
        Map.of(
            "lock.lease",
            "2s",
            "heartbeat.timeout",
            "5s",
            "abort.grace",
            "0",
            "archive.keep",
            "4"));
    HookedStorageProvider.before = this::failIfDue;
  }

  @AfterEach
  void close() {
    HookedStorageProvider.before = (operation, path) -> {};
    table.close();
  }

  /** Lets a commit through between two faults, so that each restart has state to restore. */
  private synchronized void failIfDue(String operation, StoragePath path) {
    Fault next = faults.peek();
    boolean byCommitter = Thread.currentThread().getName().contains("Global Committer");
    if (next != null
        && (committed || fired > 0)
        && operation.equals(next.operation)
        && path.value().matches(next.path)
        && (byCommitter || !operation.equals("delete"))) {
      committed = false;
      if (++fired == next.times) {
        faults.remove();
        fired = 0;
      }
      throw new StorageException("Failing while " + next.moment, null);
    }
    committed |= operation.equals("move") && path.value().contains("/receipts/");
  }

  /** Runs a job to its end, and returns how many clustering plans completed meanwhile. */
  private long runWithConcurrentClustering(StreamExecutionEnvironment job) throws Exception {
    CompletableFuture<?> result = job.executeAsync().getJobExecutionResult();
    long completed = 0;
    while (!result.isDone()) {
      ClusteringResult run = Clustering.on(table).newPlan().run();
      assertThat(run.failures()).isEmpty();
      completed += run.outcomes().stream().filter(Outcome.Completed.class::isInstance).count();
      Thread.sleep(200);
    }
    result.get();
    return completed;
  }

  @Test
  void anAppendHasEachRowOnce() throws Exception {
    faults.addAll(FAULTS);
    StreamExecutionEnvironment job = Jobs.createEnvironment(3, Jobs.CHECKPOINTS, Jobs.RESTARTS);
    Jobs.createNumberSource(job, ROWS, RateLimiterStrategy.perCheckpoint(150))
        .sinkTo(
            Jobs.createSink("hooked:" + directory)
                .mode(WriteMode.APPEND)
                .forRows(Jobs::createAppendRow));

    long plans = runWithConcurrentClustering(job);

    assertThat(Tables.readRows(table)).isEqualTo(Jobs.getExpectedAppendRows(ROWS));
    assertThat(faults).isEmpty();
    assertThat(plans).isPositive();
    assertThat(Tables.listStagedFiles(table.storage())).isEmpty();
  }

  @Test
  void anUpsertEndsWithEachKeysLastChange() throws Exception {
    faults.addAll(FAULTS);
    StreamExecutionEnvironment job =
        Jobs.createEnvironment(
            3, Jobs.CHECKPOINTS, Jobs.RESTARTS, "execution.checkpointing.unaligned.enabled=true");
    Jobs.createNumberSource(job, ROWS, RateLimiterStrategy.perCheckpoint(150))
        .setParallelism(1)
        .sinkTo(Jobs.createSink("hooked:" + directory).forRows(Jobs::createChangeRow));

    runWithConcurrentClustering(job);

    assertThat(Tables.readRows(table)).isEqualTo(Jobs.getExpectedUpsertRows(ROWS));
    assertThat(faults).isEmpty();
    assertThat(Tables.listStagedFiles(table.storage())).isEmpty();
  }

  /** Each ending has its only commit fail before it is made, and then after. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        Jobs.BATCH,
        "execution.runtime-mode=streaming",
        "execution.checkpointing.interval=1h"
      })
  void theEndOfInputIsCommittedOnce(String ending) throws Exception {
    Deque<String> steps = new ConcurrentLinkedDeque<>(List.of("create p", "delete"));
    HookedStorageProvider.before =
        (operation, path) -> {
          boolean tidying =
              operation.startsWith("delete")
                  && path.value().contains("/flink/")
                  && !table.timeline().commits().isEmpty();
          boolean writing = operation.equals("create") && path.value().startsWith("p");
          if ((writing && steps.remove("create p")) || (tidying && steps.remove("delete"))) {
            throw new StorageException("Failing at " + operation, null);
          }
        };
    StreamExecutionEnvironment job = Jobs.createEnvironment(3, ending, Jobs.RESTARTS);
    job.fromSequence(0, ROWS - 1)
        .sinkTo(
            Jobs.createSink("hooked:" + directory)
                .mode(WriteMode.APPEND)
                .forRows(Jobs::createAppendRow));

    job.execute();

    assertThat(Tables.readRows(table)).isEqualTo(Jobs.getExpectedAppendRows(ROWS));
    assertThat(steps).isEmpty();
    assertThat(Tables.listStagedFiles(table.storage())).isEmpty();
  }
}
