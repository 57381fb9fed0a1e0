package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import dev.giveway.files.BaseFile;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimelineWriter;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Snapshot;
import dev.giveway.table.StaleSnapshotException;
import dev.giveway.table.TextRows;
import dev.giveway.table.Write;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A past snapshot is exact or rejected. */
class TimeTravelTest extends LifecycleScenario {
  private List<String> readAsOf(InstantTime time) {
    return TextRows.readRows(table, table.snapshot().asOf(time));
  }

  private void dropPartition(String partition) {
    try (Write write = table.beginWrite(Operation.DELETE_PARTITION)) {
      write.declarePartitions(List.of(partition));
      write.commit();
    }
  }

  private void removeFromTimeline(TableInstant instant) {
    instant.files().forEach(file -> storage.delete(file.path()));
  }

  @Test
  void savepointedVersionIsNotReadInPlaceOfACleanedOne() {
    createSavepoint(second.time());
    InstantTime cleaned = TextRows.updateRows(table, first.group(), "a=2").time();
    TextRows.updateRows(table, first.group(), "a=3");
    commitToOtherPartition(35);
    runMaintenance();

    assertThatThrownBy(() -> readAsOf(cleaned)).isInstanceOf(StaleSnapshotException.class);
    assertThat(readAsOf(second.time())).containsExactly("a=1", "b=1");
  }

  @Test
  void versionThatACleanerDeletedWithoutAnActiveRecordIsDetected() {
    table.configure(Map.of("archive.keep", "100"));
    createSavepoint(second.time());
    InstantTime cleaned = TextRows.updateRows(table, first.group(), "a=2").time();
    commitToOtherPartition(35);
    InstantTime time = table.timeline().lastTime().orElseThrow();
    TextRows.updateRows(table, first.group(), "a=3");
    runMaintenance();
    // On table version 6, Hudi archives the oldest cleans whatever the commits.
    table.timeline().instants().stream()
        .filter(instant -> instant.action().equals(Action.CLEAN))
        .forEach(this::removeFromTimeline);
    clusterFiles(table.snapshot().files("other0").toArray(BaseFile[]::new));
    runMaintenance();

    assertThat(TextRows.listFilesOf(storage, cleaned)).isEmpty();
    assertThatThrownBy(() -> table.snapshot().asOf(time).files("ams"))
        .isInstanceOf(StaleSnapshotException.class);
  }

  @Test
  void cleanedVersionOfAReplacedGroupIsDetectedBehindASavepoint() {
    createSavepoint(second.time());
    TextRows.updateRows(table, first.group(), "a=2");
    commitToOtherPartition(35);
    InstantTime time = table.timeline().lastTime().orElseThrow();
    dropPartition("ams");
    runMaintenance();

    assertThatThrownBy(() -> readAsOf(time)).isInstanceOf(StaleSnapshotException.class);
  }

  @Test
  void heldSnapshotIsRejectedAfterItsCleanIsArchived() {
    Snapshot held = table.snapshot();
    dropPartition("ams");
    runMaintenance();
    TableInstant clean = table.timeline().instants().getLast();
    BaseFile other = TextRows.insertRows(table, "ber", "c=1");
    TextRows.updateRows(table, other.group(), "c=2");
    runMaintenance();
    commitToOtherPartition(5);
    runMaintenance();
    assertThat(isActive(clean.time())).isFalse();
    // Hudi's archiver does not keep the last clean.
    table.timeline().instants().stream()
        .filter(instant -> instant.action().equals(Action.CLEAN))
        .forEach(this::removeFromTimeline);

    assertThatThrownBy(() -> held.files("ams")).isInstanceOf(StaleSnapshotException.class);
  }

  @Test
  void timeInAGapBehindASavepointIsRejected() {
    createSavepoint(first.time());
    InstantTime later = TextRows.updateRows(table, first.group(), "a=2").time();
    // With hoodie.archive.beyond.savepoint, Hudi archives the commits after a savepoint.
    TableInstant archived = getInstant(second.time());
    ByteBuffer content = ByteBuffer.wrap(storage.read(archived.latestFile().path()).orElseThrow());
    ArchivedInstant row =
        new ArchivedInstant(
            archived.time(),
            archived.action(),
            archived.completionTime(),
            content,
            ByteBuffer.allocate(0));
    table
        .store()
        .getTransactionManager()
        .runTransaction(
            "an archival",
            new ArchivedTimelineWriter(table.store()).prepareAppend(List.of(row))::publish);
    removeFromTimeline(archived);

    assertThatThrownBy(() -> readAsOf(second.time())).hasMessageContaining("archived");
    assertThat(readAsOf(first.time())).containsExactly("a=1");
    assertThat(readAsOf(later)).containsExactly("a=2", "b=1");
  }

  static IntStream generateSeeds() {
    return IntStream.range(0, 6);
  }

  @ParameterizedTest
  @MethodSource("generateSeeds")
  void everyPastSnapshotIsExactOrRejected(int seed) {
    Random random = new Random(seed);
    table.configure(
        Map.of(
            "retention", (1 + seed % 3) + "commits", "archive.keep", seed % 2 == 0 ? "2" : "50"));
    Map<InstantTime, List<String>> expectedRows = new TreeMap<>();
    List<StoragePath> savepoints = new ArrayList<>();
    int exactCount = 0;
    int rejectedCount = 0;
    for (int step = 0; step < 45; step++) {
      changeRows(random, "k=" + step);
      InstantTime time = table.timeline().commits().getLast().time();
      expectedRows.put(time, readRows());
      if (random.nextInt(8) == 0) {
        savepoints.add(createSavepoint(time));
      } else if (random.nextInt(8) == 0 && !savepoints.isEmpty()) {
        storage.delete(savepoints.removeFirst());
      }
      if (step % 5 == 4) {
        runMaintenance();
        for (Map.Entry<InstantTime, List<String>> expected : expectedRows.entrySet()) {
          try {
            assertThat(readAsOf(expected.getKey())).isEqualTo(expected.getValue());
            exactCount++;
          } catch (GivewayException e) {
            assertThat(e.code()).isNotEqualTo(GivewayException.Code.FAILED);
            assertThat(table.timeline().savepoints()).doesNotContain(expected.getKey());
            rejectedCount++;
          }
        }
      }
    }
    assertThat(List.of(exactCount, rejectedCount)).allMatch(count -> count >= 9);
  }

  private void changeRows(Random random, String row) {
    String partition = "p" + random.nextInt(2);
    List<BaseFile> files = table.snapshot().files(partition);
    int choice = files.isEmpty() ? 0 : random.nextInt(10);
    if (choice < 2) {
      TextRows.insertRows(table, partition, row);
    } else if (choice < 8) {
      TextRows.updateRows(table, files.get(random.nextInt(files.size())).group(), row);
    } else if (choice < 9) {
      clusterFiles(files.toArray(BaseFile[]::new));
    } else {
      dropPartition(partition);
    }
  }
}
