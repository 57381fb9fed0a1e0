package dev.giveway.hudi;

import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.internal.HudiKeys;
import dev.giveway.internal.checkpoint.WriterCheckpoints;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.lock.LockTimeoutException;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.hudi.common.config.LockConfiguration;
import org.apache.hudi.common.lock.LockProvider;
import org.apache.hudi.storage.StorageConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The table's Giveway lock as {@code hoodie.write.lock.provider}. */
public final class GivewayLockProvider implements LockProvider<String> {
  private static final Logger LOG = LoggerFactory.getLogger(GivewayLockProvider.class);
  private static final ThreadLocal<GivewayLockProvider> HELD = new ThreadLocal<>();

  private final TableStore store;
  private volatile dev.giveway.lock.LockProvider.@Nullable Lease lease;
  private volatile @Nullable InstantTime reservedInstant;
  private volatile String owner = "";

  public GivewayLockProvider(LockConfiguration settings, StorageConfiguration<?> storage) {
    this.store =
        TableRegistry.getTable(settings.getConfig().getString(HudiKeys.BASE_PATH), storage).store();
  }

  /** The lock that Hudi holds on this thread, unless the table has kept one of Hudi's own. */
  static Optional<GivewayLockProvider> findHeldByCurrentThread() {
    return Optional.ofNullable(HELD.get()).filter(lock -> lock.lease != null);
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) {
    try {
      lease = store.getTransactionManager().acquireLock(Duration.ofMillis(unit.toMillis(time)));
      HELD.set(this);
      return true;
    } catch (LockTimeoutException e) {
      owner = String.valueOf(e.getMessage());
      return false;
    }
  }

  /** If this instant is still pending at the unlock, its commit has failed. */
  void recordReservation(InstantTime time) {
    reservedInstant = time;
  }

  /** Releases the lock, runs {@code work}, and acquires the lock again. */
  void runUnlocked(Runnable work) {
    unlock();
    work.run();
    lease =
        store.getTransactionManager().acquireLock(store.getSettings().get(Setting.LOCK_TIMEOUT));
    HELD.set(this);
  }

  @Override
  public void unlock() {
    InstantTime time = reservedInstant;
    reservedInstant = null;
    try (dev.giveway.lock.LockProvider.Lease held = lease) {
      lease = null;
      HELD.remove();
      if (time != null
          && store.loadTimeline().find(time).filter(TableInstant::isPending).isPresent()) {
        store.getTransactionManager().releaseReservation(time);
      } else if (time != null) {
        // After a long write, Hudi's archiver can archive this commit and its checkpoint at once.
        store
            .getTransactionManager()
            .runUnderCallerLock(() -> {
              WriterCheckpoints.repeatDisplaced(store);
              return true;
            });
      }
    } catch (GivewayException e) {
      LOG.warn(
          "Could not release the reservation or repeat the checkpoints of {}; maintenance does so later: {}",
          time,
          e.getMessage());
    }
  }

  @Override
  public String getLock() {
    return store.getStorage().location();
  }

  @Override
  public String getCurrentOwnerLockInfo() {
    return owner;
  }

  @Override
  public void close() {
    if (lease != null) {
      unlock();
    }
  }
}
