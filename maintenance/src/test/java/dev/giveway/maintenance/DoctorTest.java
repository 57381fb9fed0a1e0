package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFileName;
import dev.giveway.files.FileGroupId;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.internal.util.Durations;
import dev.giveway.lock.StorageLeaseLock;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.FakeHudiWriter;
import dev.giveway.table.Operation;
import dev.giveway.table.PlanExecution;
import dev.giveway.table.TextRows;
import dev.giveway.table.Write;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DoctorTest extends LifecycleScenario {
  private List<Finding> runDoctor() {
    Process operator = startProcess("operator");
    operator
        .storage()
        .addBeforeHook((operation, path) ->
            assertThat(operation)
                .as("looking at " + path)
                .isIn("read", "open", "stat", "list", "names"));
    return Doctor.on(operator.table()).examine();
  }

  private Finding getOnlyFinding(Finding.Kind kind) {
    List<Finding> findings = runDoctor();
    assertThat(findings).extracting(Finding::kind).containsExactly(kind);
    return findings.get(0);
  }

  private void assertRepaired(Finding.Kind kind) {
    List<String> before = readRows();
    getOnlyFinding(kind);
    Doctor.Treatment treatment = Doctor.on(table).fix();
    assertThat(treatment.mended()).extracting(Finding::kind).containsExactly(kind);
    assertThat(treatment.left()).isEmpty();
    assertThat(readRows()).isEqualTo(before);
  }

  private Finding assertNotRepaired(Finding.Kind kind) {
    List<String> files = listAllFiles();
    assertThat(Doctor.on(table).fix().mended()).isEmpty();
    assertThat(listAllFiles()).isEqualTo(files);
    return getOnlyFinding(kind);
  }

  @Test
  void reportsNeitherRunningWorkNorFinishedAborts() {
    InstantTime cancelled = TextRows.schedulePlan(table, true, first, second);
    table.abort(cancelled, "a test", Progress.NONE);
    InstantTime running = TextRows.schedulePlan(table, true, first, second);
    try (PlanExecution execution = TextRows.executePlan(table, running);
        Write write = table.beginWrite(Operation.INSERT)) {
      TextRows.addNewFile(table, write, "ber", "c=1");
      clock.advance(Duration.ofHours(3));
      assertThat(runDoctor()).isEmpty();
    }
  }

  @Test
  void namesADeadWriterWithItsAgeAndWhatItBlocks() {
    Process writer = startProcess("writer");
    InstantTime dead = writer.table().beginWrite(Operation.INSERT).instant();
    writer.environment().kill();
    commitToOtherPartition(20);
    clock.advance(Duration.ofHours(5));

    Finding finding = getOnlyFinding(Finding.Kind.DEAD_WRITER);
    assertThat(finding.instant()).contains(dead);
    assertThat(finding.effect())
        .contains(
            "archival",
            "20 commits",
            Durations.formatDuration(Duration.ofHours(5).minusSeconds(1)));
    assertThat(Doctor.on(table).fix().mended())
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.DEAD_WRITER);
    assertThat(getInstant(dead).state()).isEqualTo(State.ABORTED);
  }

  @Test
  void repairsADeadPlan() {
    Process executor = startProcess("executor");
    TextRows.executePlan(executor.table(), TextRows.schedulePlan(table, false, first, second));
    executor.environment().kill();
    clock.advance(PAST_HEARTBEAT);
    assertThat(getOnlyFinding(Finding.Kind.DEAD_PLAN).effect())
        .contains("Writes to its 2 file groups fail");
    assertRepaired(Finding.Kind.DEAD_PLAN);
  }

  @Test
  void repairsACancelRequestLeftOpen() {
    table.cancel(TextRows.schedulePlan(table, true, first, second), "a test");
    assertRepaired(Finding.Kind.OPEN_CANCEL_REQUEST);
  }

  @Test
  void repairsALockLeftByADeadProcess() {
    Process dying = startProcess("etl@host-7:42");
    new StorageLeaseLock(
            dying.storage(), TablePaths.LOCK, Duration.ofSeconds(15), dying.environment())
        .acquire(Duration.ofSeconds(1));
    dying.environment().kill();
    clock.advance(PAST_HEARTBEAT);
    assertThat(getOnlyFinding(Finding.Kind.STALE_LOCK).problem()).contains("etl@host-7:42");
    assertRepaired(Finding.Kind.STALE_LOCK);
  }

  @Test
  void repairsTheLateFileOfARetiredPlanAndLeavesAFileThatNothingExplains() {
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    table.abort(plan, "a test", Progress.NONE);
    clock.advance(PAST_GRACE);
    runRecovery();
    TextRows.createFile(
        storage,
        DataFileName.createBaseFilePath(FileGroupId.of("ams", "late"), plan),
        List.of("a=0"));
    assertRepaired(Finding.Kind.STRAY_FILES);

    StoragePath unknown =
        DataFileName.createBaseFilePath(
            FileGroupId.of("ams", "copied"), InstantTime.of("20280101000000000"));
    TextRows.createFile(storage, unknown, List.of("a=0"));
    assertThat(assertNotRepaired(Finding.Kind.STRAY_FILES).remedy())
        .isEqualTo(new Remedy.MoveAway(unknown));
  }

  @Test
  void repairsRemovedEntriesAndReportsAWriterThatBypassedThem() {
    storage.put(
        TablePaths.PROPERTIES,
        HudiWriterProperties.removeFrom(table.config(), table.settings()).encode());
    assertRepaired(Finding.Kind.OUTSIDE_PROTOCOL);

    FakeHudiWriter uncoordinatedWriter = new FakeHudiWriter(table);
    uncoordinatedWriter.commit(first, "a=2");
    assertThat(assertNotRepaired(Finding.Kind.OUTSIDE_PROTOCOL).instant())
        .contains(uncoordinatedWriter.time());
  }

  @Test
  void reportsAMissingOrShortLiveFile() {
    storage.put(first.path(), new byte[1]);
    assertThat(assertNotRepaired(Finding.Kind.MISSING_FILE).problem()).contains("has 1 of its");
    storage.delete(first.path());
    assertThat(getOnlyFinding(Finding.Kind.MISSING_FILE).problem())
        .contains(first.path() + " is missing");
  }

  @Test
  void reportsAnEmptyCommitOnceAndStillRunsTheOtherChecks() {
    StoragePath commit = getInstant(first.time()).latestFile().path();
    table.cancel(TextRows.schedulePlan(table, true, first, second), "a test");
    storage.put(commit, new byte[0]);

    assertThat(runDoctor())
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.DAMAGED_FILE, Finding.Kind.OPEN_CANCEL_REQUEST);
    assertThat(runDoctor().get(0).problem()).contains(commit + " is empty");
    assertThat(Doctor.on(startProcess("operator").table()).fix().left()).hasSize(2);
  }

  @Test
  void reportsATimeInTheFuture() {
    clock.shiftWallClock(Duration.ofDays(30));
    commitToOtherPartition(1);
    clock.shiftWallClock(Duration.ofDays(-30));
    assertNotRepaired(Finding.Kind.FUTURE_TIME);
  }

  @Test
  void saysWhatBlocksArchivalAndWhenNothingRunsIt() {
    StoragePath savepoint = createSavepoint(first.time());
    commitToOtherPartition(10);
    Finding finding = assertNotRepaired(Finding.Kind.ARCHIVAL_BLOCKED);
    assertThat(finding.problem()).contains("savepoint");
    assertThat(finding.instant()).contains(first.time());

    storage.delete(savepoint);
    assertRepaired(Finding.Kind.ARCHIVAL_BLOCKED);
  }

  @Test
  void reportsAPartitionThatStarvesOrIsFullOfSmallFiles() {
    try (Write write = table.beginWrite(Operation.INSERT)) {
      IntStream.range(0, 100)
          .forEach(i -> TextRows.addNewFile(table, write, "ber", "k" + i + "=1"));
      write.commit();
    }
    assertThat(getOnlyFinding(Finding.Kind.SMALL_FILES).remedy())
        .isEqualTo(new Remedy.Repairs(List.of(new Remedy.Cluster("ber", true)), false));

    clusterFiles(table.snapshot().files("ber").toArray(BaseFile[]::new));
    IntStream.range(0, 5)
        .forEach(i ->
            table.abort(
                TextRows.schedulePlan(table, true, first, second), "a test", Progress.NONE));
    assertThat(getOnlyFinding(Finding.Kind.STARVED_PARTITION).problem()).contains("5 plans", "ams");
  }

  @Test
  void repairsConvertToCommands() {
    Remedy.Repairs repairs =
        new Remedy.Repairs(
            List.of(
                new Remedy.Adopt(false),
                new Remedy.Adopt(true),
                new Remedy.Abort(InstantTime.of("20270102030405006")),
                new Remedy.Cluster("", true),
                new Remedy.Cluster("ber", false),
                new Remedy.RetainCommits(10),
                new Remedy.Maintain(),
                new Remedy.Release()),
            false);
    assertThat(repairs.toCommands().commands())
        .map(arguments -> String.join(" ", arguments))
        .containsExactly(
            "adopt",
            "adopt --for-repair",
            "abort 20270102030405006",
            "cluster",
            "cluster --partition=ber --no-cancel",
            "config retention=10commits",
            "maintain",
            "release");
  }
}
