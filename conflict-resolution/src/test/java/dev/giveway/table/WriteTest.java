package dev.giveway.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import dev.giveway.files.BaseFile;
import dev.giveway.files.WrittenFile;
import dev.giveway.storage.MissingFileException;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteTest extends TableScenario {
  private static Schema createSchema(String... columns) {
    SchemaBuilder.FieldAssembler<Schema> fields = SchemaBuilder.record("row").fields();
    Stream.of(columns).forEach(fields::optionalString);
    return fields.endRecord();
  }

  private void commitSchema(Schema schema) {
    try (Write write = table.beginWrite(Operation.INSERT)) {
      write.schema(schema);
      write.commit();
    }
  }

  @Test
  void firstOfTwoWritersToCommitWinsAndTheOtherIsRolledBack() {
    InstantTime loser;
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      loser = write.instant();
      write.declare(first.group());
      TextRows.addVersion(table, write, first.group(), "a=loser");
      TextRows.updateRows(table, first.group(), "a=winner");
      assertThatThrownBy(write::commit).isInstanceOf(ConflictException.class);
    }
    assertThat(TextRows.listFilesOf(storage, loser)).isEmpty();
    assertThat(
            table
                .store()
                .getInstantReader()
                .readCancelRequest(getInstant(loser))
                .orElseThrow()
                .reason())
        .contains(first.group().toString());
    assertThat(readRows()).containsExactly("a=winner", "b=1");
  }

  @Test
  void conflictIsFoundWhenTheEarlierWriterCommitsFirst() {
    Write earlier = table.beginWrite(Operation.UPSERT);
    try (Write later = table.beginWrite(Operation.UPSERT)) {
      TextRows.addVersion(table, earlier, first.group(), "a=earlier");
      TextRows.addVersion(table, later, first.group(), "a=later");
      earlier.commit();
      assertThatThrownBy(later::commit).isInstanceOf(ConflictException.class);
    }
  }

  @Test
  void commitThatAHudiArchiverHidIsStillAConflict() {
    Write earlier = table.beginWrite(Operation.UPSERT);
    TextRows.insertRows(table, "sfo", "c=1");
    try (Write later = table.beginWrite(Operation.UPSERT)) {
      TextRows.addVersion(table, earlier, first.group(), "a=earlier");
      TextRows.addVersion(table, later, first.group(), "a=later");
      earlier.commit();
      table
          .timeline()
          .until(earlier.instant())
          .instants()
          .forEach(archived -> archived.files().forEach(file -> storage.delete(file.path())));

      assertThatThrownBy(later::commit)
          .isInstanceOf(ConflictException.class)
          .hasMessageContaining("archived");
    }
  }

  @Test
  void abandonedWriteLeavesOnlyARollback() {
    Write write = table.beginWrite(Operation.INSERT);
    TextRows.addNewFile(table, write, "sfo", "c=1");
    write.abandon();

    assertThat(listAllFiles()).noneMatch(path -> path.contains(write.instant().value()));
    assertThat(table.timeline().instants())
        .extracting(TableInstant::action)
        .containsExactly(Action.COMMIT, Action.COMMIT, Action.ROLLBACK);
  }

  @Test
  void fileThatWasNamedButNotAddedDoesNotBecomeVisible() {
    try (Write write = table.beginWrite(Operation.INSERT)) {
      TextRows.createFile(storage, write.newFile("ams"), List.of("c=failed task"));
      TextRows.addNewFile(table, write, "ams", "c=1");
      write.commit();
    }
    assertThat(readRows()).containsExactly("a=1", "b=1", "c=1");
  }

  @Test
  void filesThatNoReaderWouldSeeAreRejected() {
    try (Write write = table.beginWrite(Operation.INSERT)) {
      assertThatThrownBy(() -> write.add(WrittenFile.created(first.path(), first.bytes(), 1)))
          .hasMessageContaining("not named for the instant");
      write.add(WrittenFile.created(write.newFile("ams"), 10, 1));
      assertThatThrownBy(write::commit).isInstanceOf(MissingFileException.class);
    }
  }

  @Test
  void fileBasedOnAnOlderListingThanTheSnapshotConflicts() {
    TextRows.updateRows(table, first.group(), "a=2");
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      BaseFile file =
          TextRows.createFile(storage, write.newVersion(first.group()), List.of("a=stale")).file();
      write.add(WrittenFile.rewritten(first, file.path(), file.bytes(), 1, 1, 0));
      assertThatThrownBy(write::commit).isInstanceOf(ConflictException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "..",
        "../x",
        "a/../../x",
        "/etc",
        "a//b",
        "a/",
        ".hoodie",
        ".HOODIE/timeline",
        "a\nb"
      })
  void partitionThatIsNotAPlainDirectoryIsRejected(String partition) {
    try (Write write = table.beginWrite(Operation.INSERT)) {
      assertThatThrownBy(() -> write.newFile(partition))
          .hasMessageContaining("cannot be a partition");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ams/inner", "2027", ""})
  void partitionThatWouldHideOrBeHiddenByAnotherIsRejected(String partition) {
    TextRows.insertRows(table, "2027/06", "c=1");
    assertThatThrownBy(() -> TextRows.insertRows(table, partition, "d=1"))
        .isInstanceOf(GivewayException.class)
        .hasMessageContaining("partition");
    assertThat(readRows()).containsExactly("a=1", "b=1", "c=1");
  }

  @Test
  void overwriteConflictsWithAnInsertIntoItsPartition() {
    try (Write overwrite = table.beginWrite(Operation.INSERT_OVERWRITE)) {
      TextRows.addNewFile(table, overwrite, "ams", "z=1");
      TextRows.insertRows(table, "ams", "c=1");
      assertThatThrownBy(overwrite::commit).isInstanceOf(ConflictException.class);
    }
    TextRows.insertRows(table, "sfo", "d=1");
    try (Write overwrite = table.beginWrite(Operation.INSERT_OVERWRITE)) {
      TextRows.addNewFile(table, overwrite, "ams", "z=1");
      overwrite.commit();
    }
    assertThat(readRows()).containsExactly("d=1", "z=1");
  }

  @Test
  void checksSeeEachLaterWriteOnceAndNoClustering() {
    Process writer = startProcess("writer");
    try (Write write = writer.table().beginWrite(Operation.UPSERT)) {
      List<BaseFile> seen = new ArrayList<>();
      List<BaseFile> expected = new ArrayList<>(List.of(TextRows.insertRows(table, "sfo", "c=1")));
      write.require((commit, files) -> files.forEach(file -> seen.add(file.file())));
      TextRows.executePlan(table, TextRows.schedulePlan(table, true, first, second)).finish();
      writer
          .storage()
          .onceBefore("put", "lock", () -> expected.add(TextRows.insertRows(table, "sfo", "d=1")));
      write.commit();
      assertThat(seen).hasSize(2).isEqualTo(expected);
    }
  }

  @Test
  void writerWithAnOldSchemaDoesNotTakeBackAnAddedColumn() {
    commitSchema(createSchema("id"));
    Write adding = table.beginWrite(Operation.INSERT);
    Write old = table.beginWrite(Operation.INSERT);
    adding.schema(createSchema("id", "tip"));
    old.schema(createSchema("id"));
    adding.commit();
    old.commit();
    assertThat(table.snapshot().schema()).contains(createSchema("id", "tip"));
  }

  @Test
  void addedColumnShowsEvenIfALaterWriteCommittedFirst() {
    commitSchema(createSchema("id"));
    Write adding = table.beginWrite(Operation.INSERT);
    commitSchema(createSchema("id"));
    adding.schema(createSchema("id", "tip"));
    adding.commit();
    assertThat(table.snapshot().schema()).contains(createSchema("id", "tip"));
  }

  @Test
  void twoDifferentSchemaChangesConflict() {
    try (Write write = table.beginWrite(Operation.INSERT)) {
      write.schema(createSchema("id", "tip"));
      commitSchema(createSchema("id", "toll"));
      assertThatThrownBy(write::commit)
          .isInstanceOf(ConflictException.class)
          .hasMessageContaining("schema");
    }
  }

  @Test
  void firstCommitIsAnchoredAheadOfAnOlderPendingWrite() {
    Table empty =
        Table.builder(new MemoryStorage(clock)).environment(clock).create(TextRows.DEFINITION);
    try (Write older = empty.beginWrite(Operation.INSERT)) {
      TextRows.addNewFile(empty, older, "ams", "a=uncommitted");
      TextRows.insertRows(empty, "ams", "b=1");
      assertThat(empty.timeline().start().orElseThrow()).isLessThan(older.instant());
    }
  }

  @Test
  void timeTravelShowsTheRowsOfThatCommit() {
    TextRows.updateRows(table, first.group(), "a=2");
    assertThat(TextRows.readRows(table, table.snapshot().asOf(second.time())))
        .containsExactly("a=1", "b=1");
    assertThatThrownBy(() -> table.snapshot().asOf(first.time().previous()))
        .hasMessageContaining("no commit at or before");
  }

  @Test
  void sixteenWritersWithFrozenAndSkewedClocksGetOrderedUniqueTimes() {
    List<InstantTime> times = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      ManualEnvironment skewed = new ManualEnvironment(100 + i);
      skewed.shiftWallClock(Duration.ofSeconds(i % 4 * (i % 2 == 0 ? 20L : -20L)));
      Write write = Table.builder(storage).environment(skewed).open().beginWrite(Operation.INSERT);
      times.add(write.instant());
      write.abandon();
    }
    assertThat(times).isSorted().doesNotHaveDuplicates();
  }
}
