package dev.giveway.hudi;

import dev.giveway.internal.HudiKeys;
import dev.giveway.internal.Internal;
import dev.giveway.internal.external.ExternalWriteCoordinator;
import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.internal.rollback.ExternalRollbackValidator;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hudi.common.config.LockConfiguration;
import org.apache.hudi.common.lock.LockProvider;
import org.apache.hudi.common.util.ReflectionUtils;
import org.apache.hudi.storage.StorageConfiguration;

/**
 * Takes the table's lock for a job, whichever provider the job names. Hudi takes the lock for each
 * new instant, so this is where its zone is selected, its writes are registered and its rollbacks
 * are checked.
 */
@Internal
public final class GuardedLockProvider implements LockProvider<String> {
  /**
   * By table. Hudi drops its provider at each unlock, so when threads share a client, as a stream
   * and its compactor do, a thread can unlock through another instance than it locked through.
   */
  private static final ThreadLocal<Map<Table, HeldLock>> HELD =
      ThreadLocal.withInitial(HashMap::new);

  private final LockConfiguration configuration;
  private final StorageConfiguration<?> storage;
  private final Table table;
  private volatile String ownerInfo = "";

  private record HeldLock(LockProvider<?> provider, InstantTime lockedAt) {}

  public GuardedLockProvider(LockConfiguration configuration, StorageConfiguration<?> storage) {
    this.configuration = configuration;
    this.storage = storage;
    this.table =
        TableRegistry.getTable(configuration.getConfig().getString(HudiKeys.BASE_PATH), storage);
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    TableStore store = table.store();
    HudiClock.requireSupportedZone(store);
    // Hudi dates its instant before any transaction of Giveway's runs.
    store.requireSynchronizedClock();
    LockProvider<?> provider =
        (LockProvider<?>)
            ReflectionUtils.loadClass(
                HudiWriterProperties.getLockProviderClass(store.getSettings()),
                new Class<?>[] {LockConfiguration.class, StorageConfiguration.class},
                configuration,
                storage);
    boolean locked = false;
    try {
      locked = provider.tryLock(time, unit);
    } finally {
      if (!locked) {
        ownerInfo = String.valueOf(provider.getCurrentOwnerLockInfo());
        provider.close();
      }
    }
    if (locked) {
      HELD.get()
          .put(
              table,
              new HeldLock(
                  provider, InstantTime.at(store.getEnvironment().now(), store.getZone())));
      HudiClock.selectZone(store);
    }
    return locked;
  }

  @Override
  public void unlock() {
    HeldLock held = HELD.get().remove(table);
    if (held == null) {
      return;
    }
    try (LockProvider<?> provider = held.provider()) {
      try {
        Timeline timeline = table.timeline();
        ExternalWriteCoordinator.on(table)
            .registerWriters(
                timeline,
                held.lockedAt(),
                JobSettings.getHeartbeatTimeout(configuration.getConfig()));
        RestorePlans.addMissedCommits(table, storage, timeline, held.lockedAt());
        ExternalRollbackValidator.rejectOutOfOrder(table.store(), timeline, held.lockedAt());
        if (timeline.instants().stream().anyMatch(TableInstant::awaitsRetirement)) {
          // A tombstone can be retired only between writes.
          TableRegistry.scheduleRetirement(table);
        }
      } finally {
        provider.unlock();
      }
    }
  }

  @Override
  public String getLock() {
    return table.storage().location();
  }

  @Override
  public String getCurrentOwnerLockInfo() {
    return ownerInfo;
  }

  /** Each provider is closed at its unlock. */
  @Override
  public void close() {}
}
