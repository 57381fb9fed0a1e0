package dev.giveway.flink;

import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.apache.flink.table.api.DataTypes.ROW;
import static org.apache.flink.table.api.DataTypes.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.maintenance.Maintenance;
import dev.giveway.records.Stager;
import dev.giveway.records.TableReader;
import dev.giveway.records.TableWriter;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import dev.giveway.timeline.InstantTime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.avro.Schema;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/** Calls the committer directly, to cover event orders that a cluster rarely produces. */
class CheckpointCommitterTest {
  private static final LogicalType TYPE =
      ROW(FIELD("id", STRING()), FIELD("city", STRING()), FIELD("v", STRING())).getLogicalType();
  private static final Schema SCHEMA = AvroTypes.toRowSchema(TYPE);

  private final ManualEnvironment clock = new ManualEnvironment(3);
  private final MemoryStorage storage = new MemoryStorage(clock);
  private final Table table =
      Table.builder(storage)
          .environment(clock)
          .housekeeping(Housekeeping.NONE)
          .create(TableDefinition.keyedBy("id").partitionedBy("city").withSchema(SCHEMA));
  private WriteMode mode = WriteMode.APPEND;
  private CommitPolicy policy = CommitPolicy.DEFAULT;
  private int attempts;

  /** One attempt of a job, with one subtask. */
  private final class Attempt {
    final ManualEnvironment environment = clock.createProcess("attempt-" + ++attempts);
    final HookedStorage hooked = new HookedStorage(storage);
    final Table own =
        Table.builder(hooked).environment(environment).housekeeping(Housekeeping.NONE).open();
    final CheckpointCommitter commits = new CheckpointCommitter(own, mode, policy);
    final StoragePath directory;

    Attempt(String job) {
      directory = StagingArea.getJobDirectory(job).resolve("writer-" + attempts);
    }

    Attempt(String job, CommitterState state) {
      this(job);
      try {
        commits.restoreState(
            CommitterState.SERIALIZER.deserialize(1, CommitterState.SERIALIZER.serialize(state)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** Each row is an id, then optionally a value and a city. */
    Attempt stage(String... rows) {
      Operation operation = mode == WriteMode.APPEND ? Operation.INSERT : Operation.UPSERT;
      try (Stager stager = TableWriter.on(own).stage(operation, SCHEMA, directory)) {
        for (String row : rows) {
          String[] parts = Arrays.copyOf(row.split(" "), 3);
          stager.add(
              new AvroValues(TYPE, SCHEMA)
                  .convert(Row.of(parts[0], parts[2] == null ? "ams" : parts[2], parts[1])));
        }
        commits.addCommittable(new Committable(directory, stager.flush()));
      }
      return this;
    }

    CommitterState checkpoint(long id, String... rows) {
      CommitterState state = stage(rows).commits.snapshotState(id);
      commits.completeCheckpoint(id);
      return state;
    }
  }

  private List<String> readRows() {
    return TableReader.on(table)
        .rows()
        .map(row -> row.get("id") + (row.get("v") == null ? "" : " " + row.get("v")))
        .sorted()
        .toList();
  }

  private void archiveEverything() {
    Attempt other = new Attempt("other");
    table.configure(
        Map.of("archive.keep", "2", "housekeeping.min-age", "0", "retention", "1commits"));
    InstantTime newest = table.timeline().lastTime().orElseThrow();
    for (int i = 1; i <= 6; i++) {
      other.checkpoint(i, "z");
    }
    Maintenance.on(table).run();
    assertThat(table.timeline().start().orElseThrow()).isGreaterThan(newest);
  }

  @Test
  void aCompletedCheckpointIsCommittedAfterAYearOfOtherWork() {
    Attempt first = new Attempt("job");
    first.checkpoint(1, "a");
    CommitterState state = first.stage("b").commits.snapshotState(2);
    first.environment.kill();
    clock.advance(Duration.ofDays(365));
    archiveEverything();
    new Attempt("batch").stage("z").commits.finishWithoutCheckpoint();

    new Attempt("restored", state);

    assertThat(readRows()).filteredOn(row -> !row.equals("z")).containsExactly("a", "b");
    assertThat(Tables.listStagedFiles(storage)).isEmpty();
  }

  @Test
  void errorAfterTheCommitDoesNotFailABatchJob() {
    Attempt batch = new Attempt("batch").stage("a");
    batch.hooked.onceBefore(
        "deleteFolder",
        "/flink/",
        () -> {
          throw new OutOfMemoryError("Java heap space");
        });

    batch.commits.finishWithoutCheckpoint();

    assertThat(readRows()).containsExactly("a");
    assertThat(Tables.listStagedFiles(storage)).isNotEmpty();
  }

  @Test
  void aReplayIsRecognisedAfterArchival() {
    Attempt first = new Attempt("job");
    CommitterState state = first.stage("a").commits.snapshotState(1);
    first.hooked.onceBefore("delete", ".rows", CheckpointCommitterTest::simulateCrash);
    first.commits.completeCheckpoint(1);
    assertThat(Tables.listStagedFiles(storage)).isNotEmpty();
    archiveEverything();

    new Attempt("job", state);

    assertThat(readRows()).containsOnlyOnce("a");
    assertThat(Tables.listStagedFiles(storage)).isEmpty();
  }

  @Test
  void aZombieNeitherUndoesLaterChangesNorDeletesItsSuccessorsFiles() {
    mode = WriteMode.UPSERT;
    Attempt zombie = new Attempt("job");
    CommitterState state = zombie.stage("a old").commits.snapshotState(1);
    AtomicReference<Attempt> successor = new AtomicReference<>();
    zombie.hooked.onceAfter(
        "create",
        "ams/",
        () -> {
          successor.set(new Attempt("job", state));
          successor.get().checkpoint(2, "a new");
          successor.get().stage("b new").commits.snapshotState(3);
        });

    zombie.commits.completeCheckpoint(1);
    successor.get().commits.completeCheckpoint(3);

    assertThat(readRows()).containsExactly("a new", "b new");
  }

  @Test
  void twoJobsAndAFreshStartAllBeginAtCheckpointOne() {
    Attempt one = new Attempt("one");
    one.stage("a").commits.snapshotState(1);
    new Attempt("two").checkpoint(1, "b");
    one.commits.completeCheckpoint(1);
    new Attempt("one").checkpoint(1, "c");

    assertThat(readRows()).containsExactly("a", "b", "c");
  }

  @Test
  void aCheckpointCommitsTheAbortedOnesBeforeItAndNoLaterOne() {
    mode = WriteMode.UPSERT;
    Attempt job = new Attempt("job");
    job.stage("a 1", "b 1").commits.snapshotState(1);
    job.stage("a 2").commits.snapshotState(2);
    job.stage("a 3").commits.snapshotState(3);

    job.commits.completeCheckpoint(2);

    assertThat(readRows()).containsExactly("a 2", "b 1");
  }

  @Test
  void aFailedAttemptsFilesGoWithTheNextCheckpoint() {
    Attempt first = new Attempt("job");
    CommitterState state = first.checkpoint(1, "a");
    first.stage("b").commits.snapshotState(2);

    new Attempt("job", state).checkpoint(3, "b");

    assertThat(readRows()).containsExactly("a", "b");
    assertThat(Tables.listStagedFiles(storage)).isEmpty();
  }

  @Test
  void anEarlierJobsFilesGoAfterADay() {
    Attempt first = new Attempt("job");
    CommitterState state = first.checkpoint(1, "a");
    first.stage("b");
    Attempt restored = new Attempt("restored", state);
    restored.checkpoint(2, "b");
    assertThat(Tables.listStagedFiles(storage)).hasSize(1);

    clock.advance(Duration.ofHours(25));
    restored.checkpoint(3);

    assertThat(Tables.listStagedFiles(storage)).isEmpty();
  }

  @Test
  void aSavepointKeepsItsRowsWhenTheJobRecoversFromTheCheckpointBeforeIt() {
    Attempt first = new Attempt("job");
    CommitterState checkpoint = first.checkpoint(1, "a");
    CommitterState savepoint = first.stage("b").commits.snapshotState(2);
    first.commits.retainForSavepoint();
    new Attempt("job", checkpoint).checkpoint(3);

    new Attempt("restored", savepoint);

    assertThat(readRows()).containsExactly("a", "b");
  }

  @Test
  void anAppendRejectsOutdatedStateUnlessItMayRepeatRows() {
    Attempt first = new Attempt("job");
    CommitterState outdated = first.checkpoint(1, "a");
    first.checkpoint(2, "b");
    assertThatThrownBy(() -> new Attempt("restored", outdated))
        .hasMessageContaining("allow-replay");

    policy = new CommitPolicy(true, 10);
    new Attempt("restored", outdated).checkpoint(2, "b", "c");

    assertThat(readRows()).containsExactly("a", "b", "b", "c");
  }

  @Test
  void aSavepointIsOutdatedOnceAnotherAttemptHasCommittedItsRows() {
    Attempt first = new Attempt("job");
    CommitterState checkpoint = first.checkpoint(1, "a");
    CommitterState savepoint = first.stage("b").commits.snapshotState(2);
    first.commits.retainForSavepoint();
    new Attempt("job", checkpoint).checkpoint(3, "b");

    assertThatThrownBy(() -> new Attempt("restored", savepoint))
        .hasMessageContaining("allow-replay");
  }

  @Test
  void rowsThatCannotBeCommittedFailTheirCheckpoint() {
    Attempt job = new Attempt("job").stage("a 1 nl").stage("b 1 nl/ams");
    assertThatThrownBy(() -> job.commits.snapshotState(1))
        .hasMessageContaining("inside the partition");

    Attempt unshared = new Attempt("unshared").stage("a");
    storage.deleteFolder(unshared.directory);
    assertThatThrownBy(() -> unshared.commits.snapshotState(1)).hasMessageContaining("must share");
  }

  @Test
  void aBatchJobThatRunsAgainAfterItsCommitAddsNothing() {
    new Attempt("job").stage("a", "b").commits.finishWithoutCheckpoint();
    new Attempt("job").stage("b").stage("a").commits.finishWithoutCheckpoint();

    assertThat(readRows()).containsExactly("a", "b");
    assertThat(Tables.listStagedFiles(storage)).isEmpty();
  }

  @Test
  void aBatchJobThatFailsBetweenItsCommitsFinishesItsFirstOutput() {
    mode = WriteMode.UPSERT;
    policy = new CommitPolicy(false, 1);
    Attempt first = new Attempt("job").stage("a 1 ams").stage("b 1 rio");
    first.hooked.onceBefore("create", "rio/", CheckpointCommitterTest::simulateCrash);
    assertThatThrownBy(first.commits::finishWithoutCheckpoint).hasMessage("crash");
    assertThat(readRows()).containsExactly("a 1");

    new Attempt("job").stage("b 1 rio").stage("a 1 ams").commits.finishWithoutCheckpoint();

    assertThat(readRows()).containsExactly("a 1", "b 1");
  }

  @Test
  void aDeadBatchJobsFilesGoAfterAWeek() {
    new Attempt("dead").stage("a");
    new Attempt("next").stage("b").commits.finishWithoutCheckpoint();
    assertThat(Tables.listStagedFiles(storage)).hasSize(1);

    clock.advance(Duration.ofDays(8));
    new Attempt("later").stage("c").commits.finishWithoutCheckpoint();

    assertThat(Tables.listStagedFiles(storage)).isEmpty();
  }

  private static void simulateCrash() {
    throw new IllegalStateException("crash");
  }
}
