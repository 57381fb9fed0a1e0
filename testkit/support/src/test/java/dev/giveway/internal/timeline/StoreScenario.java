package dev.giveway.internal.timeline;

import dev.giveway.Environment;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.lock.StorageLeaseLock;
import dev.giveway.storage.Storage;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A bare table in memory, with nothing above the timeline's own classes. */
abstract class StoreScenario {
  static final byte[] NOTHING = {};

  final ManualEnvironment clock = new ManualEnvironment(1);
  final MemoryStorage storage = new MemoryStorage(clock);
  final TableStore store = createStore(storage, "UTC", "");

  TableStore createStore(Storage storage, String timezone, String zone) {
    storage.put(
        TablePaths.PROPERTIES,
        new TableConfig(
                Map.of(
                    "hoodie.table.name",
                    "t",
                    "hoodie.table.version",
                    "9",
                    "hoodie.table.timeline.timezone",
                    timezone))
            .encode());
    storage.put(
        TablePaths.SETTINGS,
        Settings.NONE
            .withOrigin(Settings.Origin.CREATED, List.of(), Map.of())
            .with(Setting.TIMELINE_ZONE, zone)
            .encode());
    return openStore(storage, clock);
  }

  static TableStore openStore(Storage storage, Environment environment) {
    return new TableStore(
        storage,
        environment,
        settings ->
            new StorageLeaseLock(storage, TablePaths.LOCK, Duration.ofSeconds(15), environment));
  }

  static InstantTime requestInstant(TableStore targetStore) {
    return targetStore
        .getTransactionManager()
        .runTransaction(
            "a request",
            transaction ->
                transaction
                    .requestInstant(transaction.createInstantTime(), Action.COMMIT, NOTHING)
                    .time());
  }
}
