package dev.giveway.hudi;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.internal.Internal;
import dev.giveway.internal.lock.QueuedLock;
import dev.giveway.internal.util.Durations;
import dev.giveway.lock.LockChoice;
import dev.giveway.lock.LockFactory;
import dev.giveway.lock.LockProvider;
import dev.giveway.lock.LockSecrets;
import dev.giveway.storage.Storage;
import dev.giveway.table.Table;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hudi.common.config.LockConfiguration;
import org.apache.hudi.common.util.ReflectionUtils;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.exception.HoodieLockException;
import org.apache.hudi.storage.StorageConfiguration;
import org.slf4j.LoggerFactory;

/**
 * Serves {@code hudi://class?key=value&...}: the lock of one of Hudi's providers, for a table whose
 * jobs already use it. The provider gets the table's properties, and then the address's.
 */
@Internal
public final class HudiLockFactory implements LockFactory {
  @Override
  public String scheme() {
    return "hudi";
  }

  @Override
  public LockProvider open(String address, Storage table, Duration lease, Environment environment) {
    HudiLockAddress parsed = new HudiLockAddress(address, table);
    List<HudiLockAddress.Lock> locks = parsed.listLocks();
    LockSecrets secrets = new LockSecrets(address, Map.of());
    return new QueuedLock(
        timeout -> acquireAll(parsed.getProvider(), locks, table, timeout, secrets), environment);
  }

  /**
   * Rejects a job whose write settings name another lock than the one that Giveway takes. Does
   * nothing unless the table keeps one of Hudi's providers.
   */
  public static void requireSameLock(Table table, Properties job) {
    LockChoice choice = table.settings().get(Setting.LOCK_PROVIDER);
    if (choice.hudiProvider().isPresent()) {
      new LockSecrets(choice.value(), System.getenv())
          .applyToAddress(address -> {
            new HudiLockAddress(address, table.storage()).requireSameLock(job);
            return true;
          });
    }
  }

  private static LockProvider.Lease acquireAll(
      String provider,
      List<HudiLockAddress.Lock> locks,
      Storage table,
      Duration timeout,
      LockSecrets secrets) {
    Duration deadline = Environment.system().elapsed().plus(timeout);
    EngineSession session = Engine.current().open(table);
    Deque<Runnable> cleanups = new ArrayDeque<>();
    cleanups.push(session::close);
    boolean acquired = false;
    try {
      for (HudiLockAddress.Lock arguments : locks) {
        var lock = instantiate(arguments, session, cleanups::push);
        if (!tryLockUntil(lock, deadline)) {
          throw new GivewayException(
              GivewayException.Code.CONFLICT,
              "The table's lock, %s, is still held after %s. %s"
                  .formatted(
                      provider, Durations.formatDuration(timeout), lock.getCurrentOwnerLockInfo()));
        }
        cleanups.push(lock::unlock);
      }
      acquired = true;
      return () -> runCleanups(cleanups, secrets);
    } catch (HoodieException
        | IllegalArgumentException
        | InterruptedException
        | NoClassDefFoundError e) {
      throw new GivewayException(
          GivewayException.Code.FAILED,
          "Hudi's lock provider "
              + provider
              + " failed: "
              + e
              + ". Check its settings in lock.provider, and that its classes are on the class path.",
          e);
    } finally {
      if (!acquired) {
        runCleanups(cleanups, secrets);
      }
    }
  }

  /** Creates a provider for one use, and gives {@code cleanups} the action that closes it. */
  private static org.apache.hudi.common.lock.LockProvider<?> instantiate(
      HudiLockAddress.Lock lock, EngineSession session, Consumer<Runnable> cleanups) {
    StorageConfiguration<?> storage = session.context().getStorageConf();
    if (lock.provider().equals(HudiLockAddress.ZOOKEEPER)) {
      return ClosingZooKeeperProvider.connect(lock.settings(), storage, cleanups);
    }
    var provider =
        (org.apache.hudi.common.lock.LockProvider<?>)
            ReflectionUtils.loadClass(
                lock.provider(),
                new Class<?>[] {LockConfiguration.class, StorageConfiguration.class},
                new LockConfiguration(lock.settings()),
                storage);
    // That provider's close() only deletes the lock file, even when another process holds it.
    if (!lock.provider().endsWith(".FileSystemBasedLockProvider")) {
      cleanups.accept(provider::close);
    }
    return provider;
  }

  private static boolean tryLockUntil(
      org.apache.hudi.common.lock.LockProvider<?> lock, Duration deadline)
      throws InterruptedException {
    while (true) {
      long remainingMillis = Math.max(1, deadline.minus(Environment.system().elapsed()).toMillis());
      try {
        if (lock.tryLock(remainingMillis, TimeUnit.MILLISECONDS)) {
          return true;
        }
      } catch (HoodieLockException e) {
        // The ZooKeeper providers report a timeout in this way.
        if (e.getCause() != null) {
          throw e;
        }
      }
      if (Environment.system().elapsed().compareTo(deadline) > 0) {
        return false;
      }
      Environment.system().sleepUpTo(Duration.ofMillis(200));
    }
  }

  private static void runCleanups(Deque<Runnable> cleanups, LockSecrets secrets) {
    while (!cleanups.isEmpty()) {
      try {
        cleanups.pop().run();
      } catch (RuntimeException | LinkageError e) {
        LoggerFactory.getLogger(HudiLockFactory.class)
            .warn("Could not release Hudi's lock: {}", secrets.maskMessage(e.toString()));
      }
    }
  }
}
