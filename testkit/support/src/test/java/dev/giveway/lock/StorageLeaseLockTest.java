package dev.giveway.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Crashes, stalls, clocks and storage failures, on a clock that the test moves. */
@Timeout(60)
class StorageLeaseLockTest {
  private static final StoragePath DIRECTORY = StoragePath.of("lock");
  private static final Duration LEASE = Duration.ofSeconds(20);
  private static final Duration NOW = Duration.ZERO;

  private final ManualEnvironment clock = new ManualEnvironment();
  private final ManualEnvironment first = clock.createProcess("etl@host-1:11");
  private final Storage store = new MemoryStorage(clock);
  private final HookedStorage hooked = new HookedStorage(store);
  private final LockProvider mine = new StorageLeaseLock(hooked, DIRECTORY, LEASE, first);
  private final LockProvider theirs =
      new StorageLeaseLock(store, DIRECTORY, LEASE, clock.createProcess("etl@host-2:22"));

  private static void throwStorageFailure() {
    throw new StorageException("503 Slow Down", null);
  }

  private static void assertBusy(LockProvider lock, Duration wait, String message) {
    assertThatThrownBy(() -> lock.acquire(wait))
        .isInstanceOf(LockTimeoutException.class)
        .hasMessageContaining(message);
  }

  @Test
  void anUncontendedAcquisitionCostsThreeCalls() {
    List<String> calls = new ArrayList<>();
    hooked.addBeforeHook((operation, path) -> calls.add(operation));
    mine.acquire(NOW).close();
    clock.advance(LEASE);
    assertThat(calls).containsExactly("put", "list", "delete");
  }

  @Test
  void aLiveHolderKeepsItForManyLeases() {
    mine.acquire(NOW);
    assertBusy(theirs, Duration.ofMinutes(10), "etl@host-1:11 has held it for 10m");
  }

  @Test
  void aWaiterKeepsItsPositionForManyLeases() {
    theirs.acquire(NOW);
    Set<String> places = new HashSet<>();
    hooked.addAfterHook((operation, path) ->
        store.list(DIRECTORY).stream()
            .filter(file -> file.path().name().startsWith("wait"))
            .forEach(file -> {
              assertThat(file.modified()).isAfter(clock.now().minus(LEASE));
              places.add(file.path().name());
            }));
    assertBusy(mine, LEASE.multipliedBy(3), "host-2");
    assertThat(places).hasSize(1);
  }

  @Test
  void aCrashedHolderIsTakenOverAfterOneLeaseAndNoSooner() {
    mine.acquire(NOW);
    first.kill();
    theirs.acquire(LEASE.multipliedBy(2)).close();
    assertThat(clock.elapsed()).isBetween(LEASE, LEASE.plusSeconds(1));
    assertThat(store.names(DIRECTORY)).isEmpty();
  }

  @Test
  void aLongDeadHolderIsTakenOverAtOnce() {
    mine.acquire(NOW);
    first.kill();
    clock.advance(LEASE);
    theirs.acquire(NOW).close();
    assertThat(store.names(DIRECTORY)).isEmpty();
  }

  @Test
  void aDeadFileFromTheFutureExpiresEvenAcrossShortWaits() {
    mine.acquire(NOW);
    first.kill();
    clock.shiftWallClock(Duration.ofDays(-365));
    assertBusy(theirs, LEASE.dividedBy(2), "held it for 0ms");
    theirs.acquire(LEASE.dividedBy(2).plusSeconds(1)).close();
    assertThat(store.names(DIRECTORY)).isEmpty();
  }

  @Test
  void aWaiterWithAFastClockDoesNotStealIt() {
    mine.acquire(NOW);
    ManualEnvironment fast = new ManualEnvironment();
    fast.shiftWallClock(Duration.ofDays(1));
    assertBusy(
        new StorageLeaseLock(store, DIRECTORY, LEASE, fast), Duration.ofSeconds(1), "host-1");
  }

  @Test
  void aSlowListingDoesNotCountAgainstTheHolder() {
    theirs.acquire(NOW);
    hooked.onceAfter("list", "", () -> clock.advance(LEASE.multipliedBy(2)));
    assertBusy(mine, LEASE.multipliedBy(3), "host-2");
  }

  @Test
  void aListingThatStallsBetweenEntriesDoesNotCountAgainstTheHolder() {
    theirs.acquire(NOW);
    InvocationHandler stallBeforeOwnEntry =
        (proxy, method, arguments) -> {
          if (!method.getName().equals("list")) {
            return method.invoke(store, arguments);
          }
          List<FileStatus> early = store.list(DIRECTORY);
          clock.advance(LEASE.multipliedBy(2));
          return early.stream()
              .map(f -> f.path().name().contains("host-1") ? store.stat(f.path()).orElseThrow() : f)
              .toList();
        };
    Storage slow =
        (Storage)
            Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Storage.class}, stallBeforeOwnEntry);
    assertBusy(new StorageLeaseLock(slow, DIRECTORY, LEASE, first), NOW, "host-2");
  }

  @Test
  void aStalledHolderWakesWithoutDisturbingTheNewOne() {
    LockProvider.Lease old = mine.acquire(NOW);
    first.pause();
    theirs.acquire(LEASE.multipliedBy(2));
    List<String> files = store.names(DIRECTORY);
    first.resume();
    clock.advance(LEASE);
    assertThat(store.names(DIRECTORY)).isEqualTo(files);
    old.close();
    assertBusy(mine, LEASE.multipliedBy(2), "host-2");
  }

  @Test
  void aWaiterThatStalledBeforeItsListingClaimsAgain() {
    hooked.onceBefore(
        "list",
        "",
        () -> {
          first.pause();
          theirs.acquire(LEASE.multipliedBy(2)).close();
          first.resume();
        });
    mine.acquire(NOW);
    assertBusy(theirs, NOW, "host-1");
  }

  @Test
  void aRenewalThatArrivesAfterTheReleaseIsRemoved() {
    LockProvider.Lease lease = mine.acquire(NOW);
    hooked.onceBefore("put", "claim", lease::close);
    clock.advance(LEASE.dividedBy(4));
    assertThat(store.names(DIRECTORY)).isEmpty();
  }

  @Test
  void corruptiondAndForeignFilesDoNotBlockIt() {
    mine.acquire(NOW);
    first.kill();
    store.put(store.list(DIRECTORY).get(0).path(), new byte[] {-1, 0, 7});
    store.put(DIRECTORY.resolve("claim_x"), new byte[0]);
    store.put(DIRECTORY.resolve("notes/readme"), new byte[1]);
    theirs.acquire(LEASE.multipliedBy(2)).close();
    assertThat(store.names(DIRECTORY)).containsOnly("claim_x", "notes");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anyRunOfTransientFaultsIsSurvived(boolean applied) {
    for (int start = 0; start < 30; start++) {
      int from = start;
      AtomicInteger calls = new AtomicInteger();
      HookedStorage.Hook twoFaults =
          (operation, path) -> {
            int call = calls.getAndIncrement();
            if (call == from || call == from + 1) {
              throwStorageFailure();
            }
          };
      hooked.clearHooks();
      if (applied) {
        hooked.addAfterHook(twoFaults);
      } else {
        hooked.addBeforeHook(twoFaults);
      }
      LockProvider.Lease ahead = theirs.acquire(NOW);
      try (Environment.Timer release = clock.every(Duration.ofMillis(1), ahead::close)) {
        LockProvider.Lease lease = mine.acquire(Duration.ofSeconds(1));
        release.close();
        assertBusy(theirs, LEASE.plusSeconds(1), "host-1");
        lease.close();
      }
      assertThat(store.names(DIRECTORY)).as("faults from call %d", from).isEmpty();
    }
  }

  @Test
  void aReleaseDuringAnOutageIsFinishedInTheBackground() {
    LockProvider.Lease lease = mine.acquire(NOW);
    hooked.addBeforeHook((operation, path) -> throwStorageFailure());
    lease.close();
    hooked.clearHooks();
    clock.advance(LEASE.dividedBy(4));
    assertThat(store.names(DIRECTORY)).isEmpty();
  }

  @Test
  void aStoreThatStaysDownIsReportedWithoutWaitingOutTheTimeout() {
    hooked.addBeforeHook((operation, path) -> throwStorageFailure());
    assertThatThrownBy(() -> mine.acquire(Duration.ofHours(1))).hasMessage("503 Slow Down");
    assertThat(clock.elapsed()).isLessThan(Duration.ofSeconds(5));
  }
}
