package dev.giveway.testkit.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import dev.giveway.files.BaseFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Maintains a table whose processes are all dead, and checks that nothing of them is left. */
record FinalStateVerifier(Table table) {
  void settleAndCheck() {
    table.configure(Map.of("retention", "1commit", "plan.expiry", "0"));
    for (Duration wait : List.of(Trips.HEARTBEAT_TIMEOUT, Trips.GRACE)) {
      Environment.system().sleep(wait.plusSeconds(1));
      Maintenance.on(table).run();
    }
    assertThat(table.timeline().instants())
        .noneMatch(TableInstant::isPending)
        .noneMatch(TableInstant::awaitsRetirement);
    Storage storage = table.storage();
    assertThat(
            listFilesRecursively(storage, StoragePath.ROOT)
                .filter(file ->
                    !file.value().startsWith(TablePaths.META + "/")
                        && !file.name().equals(TablePaths.PARTITION_FILE)))
        .containsExactlyInAnyOrderElementsOf(
            table.snapshot().files().stream().map(BaseFile::path).toList());
    for (StoragePath directory :
        List.of(
            TablePaths.CANCEL_REQUESTS,
            TablePaths.CANCELLED,
            TablePaths.HEARTBEATS,
            TablePaths.MARKERS,
            TablePaths.STAGING,
            TablePaths.LOCK)) {
      assertThat(listFilesRecursively(storage, directory)).isEmpty();
    }
    // Those among the journal's entries go when the entries are trimmed.
    storage.sweepTemporaries(TablePaths.JOURNAL, Instant.MAX);
    assertThat(storage.sweepTemporaries(StoragePath.ROOT, Instant.MAX))
        .as("temporary files")
        .isZero();
  }

  static Stream<StoragePath> listFilesRecursively(Storage storage, StoragePath directory) {
    return storage.list(directory).stream()
        .flatMap(child ->
            child.folder() ? listFilesRecursively(storage, child.path()) : Stream.of(child.path()));
  }
}
