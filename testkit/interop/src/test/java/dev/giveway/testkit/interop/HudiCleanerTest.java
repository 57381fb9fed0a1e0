package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.GivewayException;
import dev.giveway.records.TableReader;
import dev.giveway.records.TableWriter;
import dev.giveway.table.Snapshot;
import dev.giveway.table.StaleSnapshotException;
import dev.giveway.timeline.InstantTime;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Past snapshots are exact or rejected after Hudi's own savepoint, cleaner and archiver. */
class HudiCleanerTest {
  @ParameterizedTest
  @CsvSource({
    "KEEP_LATEST_COMMITS,false",
    "KEEP_LATEST_COMMITS,true",
    "KEEP_LATEST_FILE_VERSIONS,false"
  })
  void pastSnapshotsAreExactOrRejected(
      String policy, boolean dropPartition, @TempDir Path directory) throws Exception {
    try (Trips trips = Trips.create(directory);
        HoodieJavaWriteClient<Object> client = createClient(trips.path, policy)) {
      NavigableMap<InstantTime, List<String>> expectedRows = new TreeMap<>();
      expectedRows.put(
          trips.upsert(0, "ams1", "ber1").time().orElseThrow(), trips.getExpectedRows());
      client.savepoint(expectedRows.firstKey().value(), "test", "the first commit");
      for (int fare = 1; fare <= 4; fare++) {
        expectedRows.put(trips.upsert(fare, "ams1").time().orElseThrow(), trips.getExpectedRows());
      }
      InstantTime heldTime = expectedRows.lastKey();
      Snapshot held = trips.table.snapshot();
      if (dropPartition) {
        TableWriter.on(trips.table).dropPartitions(List.of("ber"));
        trips.model.remove("ber1");
      }
      for (int fare = 5; fare <= 10; fare++) {
        expectedRows.put(trips.upsert(fare, "ams1").time().orElseThrow(), trips.getExpectedRows());
      }

      for (Runnable service : List.<Runnable>of(client::clean, client::archive)) {
        service.run();
        Map<InstantTime, List<String>> actualRows = new TreeMap<>();
        for (InstantTime time : expectedRows.keySet()) {
          readUnlessRejected(trips, () -> trips.table.snapshot().asOf(time))
              .ifPresent(rows -> actualRows.put(time, rows));
        }
        assertThat(expectedRows).containsAllEntriesOf(actualRows);
        assertThat(actualRows).containsKey(expectedRows.lastKey()).doesNotContainKey(heldTime);
        // Hudi deletes a dropped partition's directory, with the files that the savepoint names.
        assertThat(actualRows.containsKey(expectedRows.firstKey())).isEqualTo(!dropPartition);
        assertThat(readUnlessRejected(trips, () -> held)).isEmpty();
      }
      assertThat(trips.table.timeline().find(heldTime)).isEmpty();
    }
  }

  private static Optional<List<String>> readUnlessRejected(
      Trips trips, Supplier<Snapshot> snapshot) {
    try (Stream<GenericRecord> rows = TableReader.on(trips.table, snapshot.get()).rows()) {
      return Optional.of(rows.map(row -> row.get("id") + "|" + row.get("fare")).sorted().toList());
    } catch (StaleSnapshotException e) {
      return Optional.empty();
    } catch (GivewayException e) {
      assertThat(e).hasMessageContaining(" as of ");
      return Optional.empty();
    }
  }

  private static HoodieJavaWriteClient<Object> createClient(String path, String policy)
      throws ClassNotFoundException {
    // Its initializer lets Avro load Hudi's generated classes.
    Class.forName("dev.giveway.hudi.JavaEngine");
    return new HoodieJavaWriteClient<>(
        new HoodieJavaEngineContext(new HadoopStorageConfiguration(new Configuration())),
        HoodieWriteConfig.newBuilder()
            .withEngineType(EngineType.JAVA)
            .withPath(path)
            .withSchema(Trips.SCHEMA.toString())
            .withEmbeddedTimelineServerEnabled(false)
            .withProps(
                Map.of(
                    "hoodie.clean.policy", policy,
                    "hoodie.clean.commits.retained", "2",
                    "hoodie.clean.fileversions.retained", "2",
                    "hoodie.keep.min.commits", "3",
                    "hoodie.keep.max.commits", "4",
                    "hoodie.archive.beyond.savepoint", "true",
                    "hoodie.metadata.enable", "false"))
            .build());
  }
}
