package dev.giveway.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.clustering.Clustering;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.journal.JournalReader;
import dev.giveway.maintenance.Doctor;
import dev.giveway.maintenance.Finding;
import dev.giveway.maintenance.Remedy;
import dev.giveway.service.jobs.Job;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that are recreated, adopted and released while a server runs. */
class TableLifecycleTest extends ServiceScenario {
  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 1})
  void recreatedTableIsServedAsNewWhateverTheLengthOfItsJournal(int extraEntries) {
    Trips.writeFiles(table, "ams", 3);
    List<String> heard = new ArrayList<>();
    Server server =
        startServer(
            newServerBuilder(clock)
                .settings(ServerSettings.DEFAULTS)
                .listen(event -> heard.add(event.type().word())));
    advanceTime("2m");
    List<String> oldJobIds = server.view().tables().get(0).jobs().stream().map(Job::id).toList();
    long entryCount = new JournalReader(storage).findLastSlot() + extraEntries;
    heard.clear();

    Table recreated = recreateTable();
    Trips.writeFiles(recreated, "ber", 3);
    while (new JournalReader(storage).findLastSlot() < entryCount) {
      recreated.configure(Map.of());
    }
    advanceTime("40s");

    assertThat(server.view().tables().get(0).problems()).isEmpty();
    assertThat(server.view().tables().get(0).jobs())
        .map(Job::id)
        .hasSize(2)
        .doesNotContainAnyElementsOf(oldJobIds);
    assertThat(recreated.snapshot().files()).hasSize(1);
    assertThat(heard).startsWith("instant.requested").contains("job.created", "attempt.completed");
  }

  @Test
  void attemptOnTheDeletedTableLeavesNothingInTheNewOne() {
    Trips.writeFiles(table, "ams", 3);
    startServer(
        newServerBuilder(clock)
            .settings(ServerSettings.DEFAULTS)
            .rewriters(memory ->
                Trips.createRewriter(
                    memory,
                    (real, task) -> {
                      List<WrittenFile> written = real.rewrite(task);
                      byte[] content = storage.read(written.get(0).file().path()).orElseThrow();
                      Trips.writeFiles(recreateTable(), "ber", 1);
                      storage.put(written.get(0).file().path(), content);
                      return written;
                    })));
    advanceTime("2m");

    Table recreated = openTable(clock);
    assertThat(Trips.readFares(recreated)).containsOnlyKeys("ber0");
    assertThat(storage.names(StoragePath.of("ams"))).isEmpty();
    assertThat(recreated.timeline().pending()).isEmpty();
    assertThat(Jobs.on(recreated).attempts("default-clustering")).hasSize(1);
  }

  @Test
  void defaultJobsWaitAfterAnAdoptionThatTheServerSees() {
    Trips.writeFiles(table, "ams", 3);
    Server.Builder builder = newServerBuilder(clock).settings(ServerSettings.DEFAULTS);
    Server server = builder.build();
    table.release();
    server.start();
    table.adopt();
    advanceTime("9m");
    assertThat(server.view().tables().get(0).jobs()).isEmpty();
    advanceTime("2m");
    assertThat(countFiles()).isOne();

    Trips.writeFiles(table, "ams", 2);
    table.release();
    advanceTime("2h");
    table.adopt();
    advanceTime("9m");
    assertThat(countFiles()).isEqualTo(3);
    advanceTime("2m");
    assertThat(countFiles()).isOne();
  }

  @Test
  void tableThatIsAdoptedForARepairRunsNoJobUntilItIsAdopted() {
    Trips.writeFiles(table, "ams", 3);
    jobs.create("own", Map.of());
    table.release();
    table.adoptForRepair(Optional.empty());
    long lastSlot = new JournalReader(storage).findLastSlot();
    Server server = startServer();
    advanceTime("2h");
    assertThat(new JournalReader(storage).findLastSlot()).isEqualTo(lastSlot);
    assertThat(server.view().tables().get(0).problems())
        .singleElement()
        .asString()
        .contains("only for a repair");

    assertThat(table.adopt()).isTrue();
    assertThat(table.adoptForRepair(Optional.empty())).isFalse();
    advanceTime("1m");
    assertThat(countFiles()).isOne();
  }

  @Test
  void doctorAdoptsATableOnlyForTheRepair() {
    Trips.writeFiles(table, "ams", 3);
    Clustering.on(table).newPlan().schedule();
    table.release();
    advanceTime("30d");
    assertThat(Doctor.on(table).examine())
        .map(Finding::remedy)
        .contains(
            new Remedy.Repairs(
                List.of(new Remedy.Adopt(true), new Remedy.Maintain(), new Remedy.Release()),
                false));
  }

  private Table recreateTable() {
    storage.names(StoragePath.ROOT).forEach(name -> storage.deleteFolder(StoragePath.of(name)));
    return Trips.create(Table.builder(storage).environment(clock));
  }
}
