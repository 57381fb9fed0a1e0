package dev.giveway.internal.timeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.lock.LockProvider;
import dev.giveway.lock.LockTimeoutException;
import dev.giveway.lock.StorageLeaseLock;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.Corrupter;
import dev.giveway.testkit.MemoryStorage;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Corruption of the journal and the lock, as their real readers handle it. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CorruptStoreTest extends StoreScenario {
  private static final int ROUNDS = 300;
  private static final StoragePath DATA = StoragePath.of("ams/f1_0-0-0_1.parquet");

  private final Corrupter corrupter = new Corrupter(3);

  @Test
  void aCorruptJournalEntryIsNamedOrHarmless() {
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
      Storage testStorage = new MemoryStorage(clock);
      InstantTime first = requestInstant(createStore(testStorage, "UTC", ""));
      StoragePath entry = TablePaths.JOURNAL.resolve("0/1.json");
      testStorage.put(entry, corrupter.corrupt(testStorage.read(entry).orElseThrow()));
      TableStore next = openStore(testStorage, clock);
      try {
        InstantTime second = requestInstant(next);
        assertThat(next.loadTimeline().instants())
            .map(TableInstant::time)
            .containsExactly(first, second);
      } catch (GivewayException e) {
        refused++;
        assertThat(e.getMessage()).containsAnyOf(entry.value(), "far ahead");
        assertThat(next.loadTimeline().instants()).map(TableInstant::time).containsExactly(first);
      }
    }
    assertThat(refused).isBetween(ROUNDS / 2, ROUNDS - 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ams/f1_0-0-0_1.parquet", ".hoodie/../ams/f1_0-0-0_1.parquet"})
  void noJournalEntryCanDeleteADataFile(String target) {
    storage.put(DATA, NOTHING);
    requestInstant(store);
    StoragePath entry = TablePaths.JOURNAL.resolve("0/1.json");
    String text = new String(storage.read(entry).orElseThrow(), UTF_8);
    storage.put(
        entry, text.replaceFirst("\"publish\":\"[^\"]*", "\"delete\":\"" + target).getBytes(UTF_8));
    assertThatThrownBy(() -> requestInstant(openStore(storage, clock)))
        .isInstanceOf(DamagedMetadataException.class);
    assertThat(storage.stat(DATA)).isPresent();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "x", "0", "-7", "99", "9223372036854775807"})
  void aWrongStartOfTheJournalIsRejected(String first) {
    requestInstant(store);
    clock.advance(Duration.ofDays(1));
    storage.put(TablePaths.JOURNAL.resolve("first"), first.getBytes(UTF_8));
    assertThatThrownBy(() -> requestInstant(openStore(storage, clock)))
        .isInstanceOf(GivewayException.class)
        .hasMessageContaining(TablePaths.JOURNAL.value());
  }

  @Test
  void aGapThatAnInterruptedTrimLeftIsNotTakenForTheEnd() {
    requestInstant(store);
    TableStore other = openStore(storage, clock);
    requestInstant(other);
    requestInstant(other);
    clock.advance(Duration.ofDays(8));
    requestInstant(other);
    StoragePath trimmed = TablePaths.JOURNAL.resolve("0/2.json");
    storage.put(TablePaths.JOURNAL.resolve("first"), "3".getBytes(UTF_8));
    storage.delete(trimmed);

    requestInstant(store);
    assertThat(storage.names(trimmed.parent()))
        .containsExactlyInAnyOrder("1.json", "3.json", "4.json", "5.json");
  }

  @Test
  void whateverLiesInTheLocksDirectoryDelaysItByAtMostALease() {
    List<String> names =
        List.of(
            "claim_0_1811808000000_0a-1b_etl@host=7",
            "wait_999999999999999999_999999999999999999_0a_x");
    for (int round = 0; round < ROUNDS; round++) {
      Storage testStorage = new MemoryStorage(clock);
      String name = names.get(round % 2);
      testStorage.put(TablePaths.LOCK.resolve(name), NOTHING);
      testStorage.put(
          TablePaths.LOCK.resolve(
              corrupter.corrupt(name).replace('/', '-').replace('.', '-').replace('\0', '-') + "x"),
          NOTHING);
      StorageLeaseLock lock =
          new StorageLeaseLock(testStorage, TablePaths.LOCK, Duration.ofSeconds(1), clock);
      try (LockProvider.Lease held = lock.acquire(Duration.ofMillis(1500))) {
        assertThatThrownBy(() -> lock.acquire(Duration.ZERO))
            .isInstanceOf(LockTimeoutException.class);
      }
    }
  }
}
