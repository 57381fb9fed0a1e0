package dev.giveway.internal.timeline;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.internal.journal.Journal;
import dev.giveway.internal.journal.JournalEntryBuilder.ExternalCommitReservation;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.internal.util.PostCommit;
import dev.giveway.lock.LockProvider;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs every change to one table's timeline: it acquires the table's lock, lists the timeline, and
 * commits a {@link Transaction} as one journal entry. Thread-safe.
 */
public final class TransactionManager {
  private static final Duration RESERVATION_POLL_INTERVAL = Duration.ofMillis(100);

  private final TableStore store;
  private final Environment environment;
  private final Journal journal;
  private final Function<Settings, LockProvider> locks;
  private final ThreadLocal<Boolean> lockedByCaller = new ThreadLocal<>();

  TransactionManager(TableStore store, Function<Settings, LockProvider> locks) {
    this.store = store;
    this.environment = store.getEnvironment();
    this.journal = store.getJournal();
    this.locks = locks;
  }

  /**
   * Runs {@code body} under the lock, with the contract of {@link Journal#runTransaction}. It must
   * not return null.
   */
  public <T> T runTransaction(String subject, Function<Transaction, T> body) {
    return runTransaction(subject, store::requireChangeable, body);
  }

  /** The same, with {@code precondition} in place of {@link TableStore#requireChangeable}. */
  public <T> T runTransaction(
      String subject, Runnable precondition, Function<Transaction, T> body) {
    return runTransaction(subject, precondition, store::getSettings, body);
  }

  /** Starts again if the table's lock provider changes while it acquires the lock. */
  private <T> T runTransaction(
      String subject,
      Runnable precondition,
      Supplier<Settings> lockSettings,
      Function<Transaction, T> body) {
    try {
      precondition.run();
    } catch (GivewayException possiblyStale) {
      // Also checked before the lock, so that no lock file is created in a rejected table.
      store.refresh();
      precondition.run();
    }
    Optional<T> result = Optional.empty();
    while (result.isEmpty()) {
      Settings settings = lockSettings.get();
      BooleanSupplier lockChanged = () -> !isSameLock(settings, lockSettings.get());
      Duration waitStart = environment.elapsed();
      try (LockProvider.Lease lease = acquireConfiguredLock(settings, lockChanged)) {
        if (lease == null) {
          continue;
        }
        Duration lockWait = environment.elapsed().minus(waitStart);
        result =
            journal.runTransaction(
                subject,
                entry -> {
                  store.refresh();
                  precondition.run();
                  if (lockChanged.getAsBoolean()) {
                    return Optional.empty();
                  }
                  store.requireSynchronizedClock();
                  Timeline timeline = store.listTimelineUnderLock();
                  store.requireNoRestore(timeline);
                  if (entry
                      .getLastReservation()
                      .filter(reservation -> isReservationActive(reservation, timeline))
                      .isPresent()) {
                    environment.sleep(RESERVATION_POLL_INTERVAL);
                    return Optional.empty();
                  }
                  entry.setLockWait(lockWait);
                  return Optional.of(body.apply(new Transaction(store, entry, timeline)));
                });
      }
    }
    return result.get();
  }

  /**
   * Changes the settings. A change of {@code lock.provider} acquires only the new lock, which
   * verifies that it works and does not require the old one to be available.
   */
  public void changeSettings(UnaryOperator<Settings> change) {
    // An operator shortens the retention to free disk space, so this must work on a full disk.
    store.getEmergencySpace().runReleasingIfFull(() -> publishSettings(change));
  }

  private boolean publishSettings(UnaryOperator<Settings> change) {
    return runTransaction(
        "a change of settings",
        store::requireChangeable,
        () -> {
          Settings changed = change.apply(store.getSettings());
          return isSameLock(changed, store.getSettings()) ? store.getSettings() : changed;
        },
        transaction -> {
          Settings changed = change.apply(store.getSettings());
          transaction.publishFile(TablePaths.SETTINGS, changed.encode());
          transaction.publishFile(
              TablePaths.PROPERTIES,
              HudiWriterProperties.addTo(store.getConfig(), changed).encode());
          return true;
        });
  }

  /** Acquires the lock for a Hudi writer, and replays a partly applied journal entry first. */
  public LockProvider.Lease acquireLock(Duration timeout) {
    store.refresh();
    LockProvider.Lease lease = locks.apply(store.getSettings()).acquire(timeout);
    try {
      journal.replayPendingEntry();
      return lease;
    } catch (RuntimeException e) {
      lease.close();
      throw e;
    }
  }

  /** Runs {@code work} without locking, since a Hudi client on this thread holds the lock. */
  public <T> T runUnderCallerLock(Supplier<T> work) {
    lockedByCaller.set(true);
    try {
      return work.get();
    } finally {
      lockedByCaller.remove();
    }
  }

  /** Undoes {@link Transaction#reserveExternalCommit} after Hudi has failed to complete it. */
  public void releaseReservation(InstantTime time) {
    journal.runTransaction(
        "the withdrawal of " + time,
        entry -> {
          if (entry.getLastReservation().filter(last -> last.instant().equals(time)).isPresent()) {
            entry.requireEntry();
          }
          return true;
        });
  }

  /**
   * The journal cannot fence a Hudi writer, so transactions wait for one that stalled and lost the
   * lock.
   */
  private boolean isReservationActive(ExternalCommitReservation reservation, Timeline timeline) {
    Settings settings = store.getSettings();
    Duration timeout =
        Collections.max(
            List.of(settings.get(Setting.LOCK_TIMEOUT), settings.get(Setting.HEARTBEAT_TIMEOUT)));
    return timeline.find(reservation.instant()).filter(TableInstant::isPending).isPresent()
        && environment.now().isBefore(reservation.since().plus(timeout))
        && store.getHeartbeats().isAlive(reservation.instant());
  }

  /** Returns null if the acquisition failed and the table now has another lock provider. */
  private LockProvider.@Nullable Lease acquireConfiguredLock(
      Settings settings, BooleanSupplier lockChanged) {
    if (lockedByCaller.get() != null) {
      return () -> {};
    }
    try {
      LockProvider.Lease lease = locks.apply(settings).acquire(settings.get(Setting.LOCK_TIMEOUT));
      return () ->
          PostCommit.runLoggingFailure(
              "The release of the lock of " + store.getStorage().location(), lease::close);
    } catch (GivewayException failure) {
      try {
        store.refresh();
      } catch (GivewayException unreadable) {
        throw failure;
      }
      if (lockChanged.getAsBoolean()) {
        return null;
      }
      throw failure;
    }
  }

  private static boolean isSameLock(Settings first, Settings second) {
    return first.get(Setting.LOCK_PROVIDER).equals(second.get(Setting.LOCK_PROVIDER));
  }
}
