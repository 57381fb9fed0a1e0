package dev.giveway.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.giveway.Progress;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.table.TableOperation;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.SampleTables;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that Apache Hudi wrote. */
class HudiTablesTest {
  @TempDir Path dir;

  private Table openTable(String name) {
    return Table.builder(SampleTables.unpackTable(name, dir).toString())
        .environment(ManualEnvironment.startNow())
        .open();
  }

  private static List<String> toStrings(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  private static List<String> listFiles(Table table) {
    return TextRows.listFilesRecursively(table.storage(), StoragePath.ROOT);
  }

  private static void editFile(Table table, StoragePath path, UnaryOperator<String> change) {
    table
        .storage()
        .put(
            path,
            change
                .apply(new String(table.storage().read(path).orElseThrow(), UTF_8))
                .getBytes(UTF_8));
  }

  static List<String> names() {
    return SampleTables.NAMES;
  }

  @ParameterizedTest
  @MethodSource("names")
  void instantsAndLiveFilesAreThoseThatHudiReported(String name) {
    Table table = openTable(name);
    JsonNode expected = SampleTables.readExpectations(name);
    List<String> instants =
        expected
            .get("activeInstants")
            .valueStream()
            .map(instant ->
                instant.valueStream().map(JsonNode::asText).collect(Collectors.joining(" ")))
            .toList();

    assertThat(table.timeline().instants())
        .map(it ->
            it.time()
                + " "
                + it.action()
                + " "
                + it.state()
                + " "
                + it.completionTime().orElse(null))
        .isEqualTo(instants);
    assertThat(table.snapshot().files())
        .map(file -> file.path().value())
        .isEqualTo(toStrings(expected.get("liveBaseFiles")));
    // Hudi's list ends at the pending compaction, which starts a new slice. Readers merge both
    // slices.
    assertThat(table.snapshot().logFiles())
        .map(StoragePath::value)
        .filteredOn(path -> !path.contains("20270102172816945"))
        .isEqualTo(toStrings(expected.path("liveLogFiles")));
    assertThat(table.snapshot().schema().orElseThrow().getFields())
        .map(Schema.Field::name)
        .containsExactly("id", "ts", "fare", "city");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a_cow_v9_nomdt", "e_cow_v8_crashed"})
  void planThatWasPendingAtAdoptionIsCancellableAndReleaseRestoresTheTable(String name) {
    Table table = openTable(name);
    TableConfig original = table.config();
    InstantTime plan = table.timeline().pending().get(0).time();

    assertThat(table.adopt()).isTrue();
    assertThat(table.adopt()).isFalse();
    assertThat(table.config().property("hoodie.write.lock.provider").orElseThrow())
        .startsWith("dev.giveway.");
    assertThat(
            TextRows.updateRows(
                    table, ClusteringPlans.on(table).readPlan(plan).getFileGroups().get(0), "x")
                .cancelledPlans())
        .containsExactly(plan);
    assertThat(table.release()).isTrue();

    assertThat(table.config()).isEqualTo(original);
    assertThat(table.timeline().find(plan).orElseThrow().files())
        .map(InstantFile::state)
        .containsExactly(State.ABORTED);
    assertThat(TextRows.listFilesOf(table.storage(), plan)).isEmpty();
    assertThatThrownBy(() -> table.beginWrite(Operation.INSERT))
        .hasMessageContaining("not adopted");
  }

  @Test
  void hudiPlanMadeAfterAdoptionIsNotCancellable() {
    Table table = openTable("a_cow_v9_nomdt");
    StoragePath file = table.timeline().pending().get(0).latestFile().path();
    byte[] plan = table.storage().read(file).orElseThrow();
    table.storage().delete(file);
    table.adopt();
    table.storage().put(file, plan);

    assertThatThrownBy(
            () -> TextRows.updateRows(table, table.snapshot().files().get(0).group(), "x"))
        .hasMessageContaining("not cancellable");
  }

  @ParameterizedTest
  @CsvSource({"a_cow_v9_nomdt,not adopted", "b_cow_v9_mdt,metadata table", "c_cow_v6,version 6"})
  void rejectedTableGainsNoFile(String name, String cause) {
    Table table = openTable(name);
    List<String> before = listFiles(table);
    InstantTime plan = table.timeline().pending().get(0).time();

    assertThatThrownBy(() -> table.beginWrite(Operation.INSERT)).hasMessageContaining(cause);
    assertThatThrownBy(() -> table.cancel(plan, "")).hasMessageContaining(cause);
    assertThatThrownBy(() -> Recovery.on(table).runSteps(step -> true)).hasMessageContaining(cause);
    if (!cause.equals("not adopted")) {
      assertThatThrownBy(table::adopt).hasMessageContaining(cause);
    }
    assertThat(listFiles(table)).isEqualTo(before);
  }

  @Test
  void metadataTableThatAppearsDuringAWriteStopsItsCommit() {
    Table table = openTable("a_cow_v9_nomdt");
    table.adopt();
    Write write = table.beginWrite(Operation.INSERT);
    editFile(
        table, TablePaths.PROPERTIES, text -> text + "hoodie.table.metadata.partitions=files\n");

    assertThatThrownBy(write::commit).hasMessageContaining("metadata table");
  }

  @Test
  void newerVersionsAreRejectedByName() {
    Table table = openTable("a_cow_v9_nomdt");
    table.adopt();
    editFile(
        table, TablePaths.SETTINGS, text -> text.replace("format.version=1", "format.version=2"));
    assertThatThrownBy(() -> Table.builder(table.storage()).open())
        .hasMessageContaining("Giveway format version 2");
    editFile(
        table,
        TablePaths.PROPERTIES,
        text -> text.replace("hoodie.table.version=9", "hoodie.table.version=10"));
    assertThatThrownBy(() -> Table.builder(table.storage()).open())
        .hasMessageContaining("Hudi table version 10");
  }

  @Test
  void adoptionIsRejectedBesideALiveHeartbeat() {
    Table table = Table.open(SampleTables.unpackTable("e_cow_v8_crashed", dir).toString());
    table
        .storage()
        .put(TablePaths.getHeartbeatPath(table.timeline().pending().get(0).time()), new byte[0]);
    assertThatThrownBy(table::adopt).hasMessageContaining("heartbeat");
  }

  @Test
  void tableWithLocalTimesKeepsTheZoneRecordedAtAdoption() {
    Table table = openTable("a_cow_v9_nomdt");
    table.adopt(ZoneId.of("Asia/Tokyo"));
    assertThat(TextRows.insertRows(table, "nyc", "x").time().moment(ZoneId.of("Asia/Tokyo")))
        .contains(table.store().getEnvironment().now().truncatedTo(ChronoUnit.MILLIS));
  }

  @Test
  void compactionIsNeverCancelledAndMergeOnReadIsNotWritten() {
    Table table = openTable("d_mor_v9");
    table.adopt();
    InstantTime compaction = table.timeline().pending().get(0).time();

    assertThatThrownBy(() -> table.abort(compaction, "", Progress.NONE))
        .hasMessageContaining("does not cancel the compaction");
    assertThatThrownBy(() -> table.beginWrite(Operation.INSERT))
        .hasMessageContaining("merge-on-read");
    assertThatThrownBy(
            () -> table.snapshot().getCapabilities().requireSupported(TableOperation.READ_ROWS))
        .hasMessageContaining("log files");
    assertThat(Recovery.on(table).runSteps(step -> true)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 900, 4300})
  void emptyOrTruncatedReplacecommitIsNamedAndListingStillWorks(int length) {
    Table table = openTable("a_cow_v9_nomdt");
    StoragePath file =
        table
            .timeline()
            .find(InstantTime.of("20270102172728322"))
            .orElseThrow()
            .latestFile()
            .path();
    table.storage().put(file, Arrays.copyOf(table.storage().read(file).orElseThrow(), length));

    assertThat(table.timeline().instants()).hasSize(8);
    assertThatThrownBy(table::snapshot)
        .isInstanceOf(DamagedMetadataException.class)
        .hasMessageContaining(file.name());
  }

  @Test
  void directoryThatIsNoTableIsRejectedAndATableIsNotCreatedOverFiles() throws IOException {
    Files.writeString(dir.resolve("notes.txt"), "mine");
    assertThatThrownBy(() -> Table.open(dir.toString())).hasMessageContaining("not a Hudi table");
    assertThatThrownBy(() -> Table.create(dir.toString(), TextRows.DEFINITION))
        .hasMessageContaining("not empty");
    assertThatThrownBy(
            () -> Table.builder(openTable("c_cow_v6").storage()).create(TextRows.DEFINITION))
        .hasMessageContaining("already a table");
  }
}
