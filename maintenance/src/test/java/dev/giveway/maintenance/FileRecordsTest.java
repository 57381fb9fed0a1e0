package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFileName;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.LogFile;
import dev.giveway.internal.timeline.RecordedFileCache;
import dev.giveway.internal.view.PartitionListing;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.FakeHudiWriter;
import dev.giveway.table.Operation;
import dev.giveway.table.TextRows;
import dev.giveway.table.Write;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which files are live on a table without a metadata table, before and after archival. */
class FileRecordsTest extends LifecycleScenario {
  private static final List<String> ROWS = List.of("a=1", "b=1");

  @Test
  void unrecordedFilesStayHiddenAfterArchivalEvenWithoutTheCache() {
    StoragePath orphan = addUnrecorded(FileGroupId.of("ams", "orphan"), first.time());
    StoragePath duplicate = addUnrecorded(first.group(), first.time());
    assertThat(readRows()).isEqualTo(ROWS);

    archiveFirstCommits();

    assertThat(readInNewProcess()).isEqualTo(ROWS);
    storage.delete(RecordedFileCache.FILE);
    assertThat(readInNewProcess()).isEqualTo(ROWS);
    assertThat(Doctor.on(table).examine())
        .extracting(Finding::remedy)
        .containsExactlyInAnyOrder(new Remedy.MoveAway(orphan), new Remedy.MoveAway(duplicate));
  }

  @Test
  void fileThatAppearsAfterItsCommitWasArchivedIsHidden() {
    archiveFirstCommits();
    addUnrecorded(FileGroupId.of("ams", "late"), first.time());
    assertThat(readInNewProcess()).isEqualTo(ROWS);
  }

  @Test
  void fileOfAnArchivedRollbackIsHidden() {
    InstantTime erased;
    try (Write write = table.beginWrite(Operation.INSERT)) {
      erased = write.instant();
      write.abandon();
    }
    archiveFirstCommits();
    assertThat(table.timeline().isCommitted(erased)).isTrue();

    addUnrecorded(FileGroupId.of("ams", "late"), erased);

    assertThat(readInNewProcess()).isEqualTo(ROWS);
  }

  @Test
  void unrecordedFileDoesNotSupersedeTheCommittedVersion() {
    addUnrecorded(first.group(), second.time());
    commitToOtherPartition(5);

    assertThat(runMaintenance().cleanedFiles()).isEmpty();

    assertThat(readInNewProcess()).isEqualTo(ROWS);
  }

  @Test
  void overwriteReplacesUnrecordedGroupsAndCleaningDeletesThem() {
    StoragePath orphan = addUnrecorded(FileGroupId.of("ams", "orphan"), first.time());
    try (Write write = table.beginWrite(Operation.INSERT_OVERWRITE)) {
      TextRows.addNewFile(table, write, "ams", "c=1");
      write.commit();
    }

    assertThat(runMaintenance().cleanedFiles()).extracting(BaseFile::path).contains(orphan);
  }

  @Test
  void doctorNamesAReplacedFileThatOutlivedItsReplaceCommit() {
    clusterFiles(first, second);
    archiveFirstCommits();
    assertThat(Doctor.on(table).examine()).isEmpty();

    TextRows.createFile(storage, first.path(), List.of("a=1"));

    List<Finding> findings = Doctor.on(table).examine();
    assertThat(findings).extracting(Finding::kind).containsExactly(Finding.Kind.REPLACED_FILE_LIVE);
    assertThat(findings.get(0).problem()).contains(first.path().value());
  }

  @Test
  void listingDecidesWhereHistoryIsLost() {
    archiveFirstCommits();
    storage.delete(RecordedFileCache.FILE);
    storage.deleteFolder(table.config().getLayout().getHistoryDirectory());
    assertThat(readInNewProcess()).isEqualTo(ROWS);

    archiveFirstCommits();
    assertThat(readInNewProcess()).isEqualTo(ROWS);
  }

  @Test
  void corruptCacheIsIgnored() {
    archiveFirstCommits();
    byte[] content = storage.read(RecordedFileCache.FILE).orElseThrow();
    addUnrecorded(FileGroupId.of("ams", "orphan"), first.time());
    for (int length : new int[] {0, 3, content.length - 1, content.length - Long.BYTES}) {
      storage.put(RecordedFileCache.FILE, Arrays.copyOf(content, length));
      assertThat(readInNewProcess()).isEqualTo(ROWS);
    }
  }

  @Test
  void lostFileFailsTheReadAndItsOlderVersionStays() {
    TextRows.updateRows(table, first.group(), "a=2");
    BaseFile lost =
        table.snapshot().files("ams").stream()
            .filter(file -> file.group().equals(first.group()))
            .findFirst()
            .orElseThrow();
    storage.delete(lost.path());

    assertThatThrownBy(this::readRows)
        .isInstanceOf(MissingFileException.class)
        .hasMessageContaining(lost.path().value());
    assertThat(runMaintenance().cleanedFiles()).isEmpty();

    try (Write write = table.beginWrite(Operation.INSERT_OVERWRITE)) {
      TextRows.addNewFile(table, write, "ams", "a=3");
      write.commit();
    }
    assertThat(readRows()).containsExactly("a=3");
    assertThat(Doctor.on(table).examine()).isEmpty();
  }

  @Test
  void copyOfAPartitionInsideItIsNeitherReadNorCleaned() {
    TextRows.updateRows(table, first.group(), "a=2");
    StoragePath backup = StoragePath.of("ams/backup");
    storage
        .list(StoragePath.of("ams"))
        .forEach(file ->
            storage.put(
                backup.resolve(file.path().name()), storage.read(file.path()).orElseThrow()));
    List<String> copied = TextRows.listFilesRecursively(storage, backup);

    archiveFirstCommits();

    assertThat(readInNewProcess()).containsExactly("a=2", "b=1");
    assertThat(TextRows.listFilesRecursively(storage, backup)).isEqualTo(copied);
    assertThat(Doctor.on(table).examine()).isEmpty();
  }

  @Test
  void logAndChangeDataFilesGoWithTheirSliceUnlessASavepointKeepsIt() {
    StoragePath changes = addLog(first.group(), first.time(), ".cdc");
    StoragePath log = addLog(first.group(), second.time(), "");
    StoragePath live = addLog(second.group(), second.time(), ".cdc");
    StoragePath savepoint = createSavepoint(second.time());
    TextRows.updateRows(table, first.group(), "a=2");
    assertThat(runMaintenance().deletedLogFiles()).isEmpty();

    storage.delete(savepoint);

    assertThat(runMaintenance().deletedLogFiles())
        .extracting(LogFile::path)
        .containsExactlyInAnyOrder(changes, log);
    assertThat(PartitionListing.of(storage, StoragePath.of("ams")).logFiles())
        .extracting(LogFile::path)
        .containsExactly(live);
  }

  @Test
  void rollbackDeletesChangeDataFiles() {
    StoragePath changes = addLog(first.group(), new FakeHudiWriter(table).time(), ".cdc");
    clock.advance(Duration.ofDays(2));

    runRecovery();

    assertThat(table.timeline().pending()).isEmpty();
    assertThat(storage.stat(changes)).isEmpty();
  }

  @Test
  void longActiveTimelineCostsANewProcessAFixedNumberOfReads() {
    table.configure(Map.of("retention", "forever"));
    for (int index = 0; index < 200; index++) {
      TextRows.insertRows(table, "ams");
    }
    assertThat(listReadsOfAnUpdate(table.config().getLayout().getTimelineDirectory()))
        .hasSizeGreaterThan(200);

    assertThat(listReadsOfAnUpdate(table.config().getLayout().getTimelineDirectory()))
        .hasSizeLessThan(40);
  }

  @Test
  void historyIsReadOnceAndNotAfterMaintenance() {
    archiveFirstCommits();
    StoragePath history = table.config().getLayout().getHistoryDirectory();
    assertThat(listReadsOfAnUpdate(history)).isEmpty();

    storage.delete(RecordedFileCache.FILE);

    assertThat(listReadsOfAnUpdate(history)).isNotEmpty();
    assertThat(listReadsOfAnUpdate(history)).isEmpty();
  }

  /** The files below {@code directory} that a new process reads to update one file group. */
  private List<String> listReadsOfAnUpdate(StoragePath directory) {
    List<String> reads = new ArrayList<>();
    Process writer = startProcess("writer");
    writer
        .storage()
        .addBeforeHook((operation, path) -> {
          if (List.of("read", "open").contains(operation)
              && path.toString().startsWith(directory.value())) {
            reads.add(path.toString());
          }
        });
    TextRows.updateRows(writer.table(), first.group(), "a=1");
    return reads;
  }

  private void archiveFirstCommits() {
    commitToOtherPartition(5);
    assertThat(runMaintenance().archived()).isNotEmpty();
    assertThat(isActive(second.time())).isFalse();
  }

  private List<String> readInNewProcess() {
    return TextRows.readRows(startProcess("reader").table());
  }

  private StoragePath addUnrecorded(FileGroupId group, InstantTime time) {
    StoragePath path =
        StoragePath.of(
            DataFileName.createBaseFilePath(group, time).value().replace("_0-0-0_", "_0-9-9_"));
    TextRows.createFile(storage, path, List.of("a=unrecorded"));
    return path;
  }

  private StoragePath addLog(FileGroupId group, InstantTime time, String suffix) {
    StoragePath path =
        StoragePath.of(group.partition())
            .resolve("." + group.fileId() + "_" + time + ".log.1_0-0-0" + suffix);
    storage.put(path, new byte[1]);
    return path;
  }
}
