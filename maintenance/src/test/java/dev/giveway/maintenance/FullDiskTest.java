package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.StorageFullException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Operation;
import dev.giveway.table.PlanExecution;
import dev.giveway.table.Table;
import dev.giveway.table.TextRows;
import dev.giveway.table.Write;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.LimitedStorage;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FullDiskTest {
  private static final String LARGE_VALUE = "x".repeat(100_000);

  private final ManualEnvironment clock = new ManualEnvironment(7);
  private final LimitedStorage disk = new LimitedStorage(new MemoryStorage(clock), 6 << 20);
  private final Table table =
      Table.builder(disk)
          .environment(clock)
          .housekeeping(Housekeeping.NONE)
          .create(TextRows.DEFINITION);
  private final BaseFile first = TextRows.insertRows(table, "ams", "a=" + LARGE_VALUE);
  private final BaseFile second = TextRows.insertRows(table, "ams", "b=" + LARGE_VALUE);

  private long getAvailableBytes() {
    return disk.getDiskSpace().orElseThrow().availableBytes();
  }

  @Test
  void commitFailsForCertainAndItsOwnerRollsBackWithoutEmergencySpace() {
    BaseFile file;
    try (Write write = table.beginWrite(Operation.INSERT)) {
      file = TextRows.addNewFile(table, write, "ams", "c=" + LARGE_VALUE);
      disk.delete(TablePaths.EMERGENCY_SPACE);
      disk.fill(0);
      assertThatThrownBy(write::commit).isInstanceOf(StorageFullException.class);
    }

    assertThat(disk.stat(file.path())).isEmpty();
    assertThat(table.timeline().pending()).isEmpty();
  }

  @Test
  void commitWhoseJournalEntryDoesNotFitIsNotReportedAsUnknown() {
    HookedStorage hooked = new HookedStorage(disk);
    try (Write write =
        Table.builder(hooked).environment(clock).open().beginWrite(Operation.INSERT)) {
      hooked.onceBefore("createIfAbsent", "journal", () -> disk.fill(0));
      assertThatThrownBy(write::commit).isInstanceOf(StorageFullException.class);
    }

    assertThat(table.timeline().pending()).isEmpty();
    assertThat(disk.names(TablePaths.STAGING)).isEmpty();
  }

  @Test
  void abortDeletesADeadExecutorsOutput() {
    ManualEnvironment executor = clock.createProcess("executor");
    InstantTime plan = TextRows.schedulePlan(table, true, first, second);
    TextRows.executePlan(Table.builder(disk).environment(executor).open(), plan);
    executor.kill();
    clock.advance(Duration.ofMinutes(3));
    disk.fill(0);

    table.abort(plan, "the disk is full", Progress.NONE);

    assertThat(disk.names(StoragePath.of("ams"))).noneMatch(name -> name.contains(plan.value()));
    TextRows.insertRows(table, "ams", "c=1");
  }

  @Test
  void retentionCanBeShortenedAndCleaningFreesSpace() {
    for (int version = 0; version < 8; version++) {
      TextRows.updateRows(table, first.group(), "a=" + version + LARGE_VALUE);
    }
    clock.advance(Duration.ofHours(1));
    disk.fill(0);
    assertThatThrownBy(() -> TextRows.insertRows(table, "ams", "c=1"))
        .isInstanceOf(StorageFullException.class);

    table.configure(Map.of("retention", "1commit", "housekeeping.min-age", "0"));
    Report report = Maintenance.on(table).run();

    assertThat(report.cleanedFiles()).hasSizeGreaterThanOrEqualTo(7);
    assertThat(disk.stat(TablePaths.EMERGENCY_SPACE)).isPresent();
    TextRows.insertRows(table, "ams", "c=" + LARGE_VALUE);
  }

  @Test
  void emergencySpaceIsTakenBackAlthoughNothingWasFreed() {
    for (int days = 1; days <= 20; days++) {
      disk.fill(0);
      table.configure(Map.of("retention", days + "d"));
    }

    assertThat(disk.stat(TablePaths.EMERGENCY_SPACE)).isPresent();
  }

  @Test
  void cleanOfManyFilesIsSplitToFitTheEmergencySpace() {
    List<String> partitions =
        IntStream.range(0, 1500).mapToObj(index -> "partition-" + index).toList();
    for (Operation operation : List.of(Operation.INSERT, Operation.INSERT_OVERWRITE)) {
      try (Write write = table.beginWrite(operation)) {
        partitions.forEach(
            partition -> TextRows.addNewFile(table, write, partition, "c=" + "x".repeat(500)));
        write.commit();
      }
    }
    TextRows.insertRows(table, "ams", "d=1");
    table.configure(Map.of("retention", "1commit", "housekeeping.min-age", "0"));
    clock.advance(Duration.ofHours(1));
    disk.fill(0);

    assertThat(Maintenance.on(table).run().cleanedFiles()).hasSize(partitions.size());
  }

  @Test
  void planThatWouldTakeTheSpaceOfIngestionIsNotPublished() {
    disk.fill(700_000);

    assertThatThrownBy(() -> TextRows.schedulePlan(table, true, first, second))
        .hasMessageContainingAll("683.6 KB available", "disk.reserve keeps 614.4 KB");

    assertThat(getAvailableBytes()).isEqualTo(700_000);
    table.configure(Map.of("disk.reserve", "100KB"));
    TextRows.schedulePlan(table, true, first, second);
  }

  @Test
  void runningPlanSeesTheDiskFillUp() {
    try (PlanExecution execution =
        TextRows.executePlan(table, TextRows.schedulePlan(table, true, first, second))) {
      execution.watchFreeSpace();
      clock.advance(Duration.ofSeconds(1));
      execution.requireFreeSpace();

      disk.fill(500_000);
      clock.advance(Duration.ofSeconds(1));

      assertThatThrownBy(execution::requireFreeSpace).isInstanceOf(StorageFullException.class);
    }
    assertThat(getAvailableBytes()).isGreaterThan(650_000);
  }
}
