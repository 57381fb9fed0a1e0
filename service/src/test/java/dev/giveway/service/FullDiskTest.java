package dev.giveway.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.clustering.Clustering;
import dev.giveway.files.BaseFile;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.table.Table;
import dev.giveway.testkit.LimitedStorage;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FullDiskTest {
  @Test
  void serverCleansAFullDiskAlthoughItsJobCannotStart() {
    ManualEnvironment clock = new ManualEnvironment();
    LimitedStorage disk = new LimitedStorage(new MemoryStorage(clock), 6 << 20);
    Table table = Trips.create(Table.builder(disk).environment(clock));
    Trips.writeFiles(table, "ams", 3);
    List<BaseFile> replaced = table.snapshot().files();
    Clustering.on(table).newPlan().run();
    table.configure(Map.of("retention", "1commit", "housekeeping.min-age", "0s"));
    Jobs.on(table).create("maintenance", Map.of("kind", "maintenance"));
    disk.fill(0);

    try (Server server =
        Server.builder().environment(clock).executor(Runnable::run).serve(table).build()) {
      server.start();
      clock.advance(Duration.ofMinutes(1));
    }

    assertThat(replaced).hasSize(3).allMatch(file -> disk.stat(file.path()).isEmpty());
  }
}
