package dev.giveway.table;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.lock.QueuedLock;
import dev.giveway.lock.InProcessLock;
import dev.giveway.lock.LockChoice;
import dev.giveway.lock.LockProvider;
import dev.giveway.lock.LockTimeoutException;
import dev.giveway.lock.StorageLeaseLock;
import dev.giveway.storage.Storage;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Provides the lock that the table's {@code lock.provider} names. It caches the last provider, and
 * closes any other once no thread holds or awaits its lock.
 */
final class ConfiguredLockProvider implements Function<Settings, LockProvider>, AutoCloseable {
  private final Storage storage;
  private final Environment environment;
  private final @Nullable LockProvider custom;
  private @Nullable SharedProvider current;
  private boolean closed;

  private record SharedProvider(
      LockChoice choice, Duration lease, LockProvider lock, AtomicInteger referenceCount) {
    void leave() {
      if (referenceCount.decrementAndGet() == 0) {
        lock.close();
      }
    }
  }

  ConfiguredLockProvider(Storage storage, Environment environment, @Nullable LockProvider custom) {
    this.storage = storage;
    this.environment = environment;
    this.custom = custom;
  }

  @Override
  public LockProvider apply(Settings settings) {
    LockChoice choice = settings.get(Setting.LOCK_PROVIDER);
    if (custom == null) {
      return timeout -> acquire(choice, settings.get(Setting.LOCK_LEASE), timeout);
    } else if (choice.equals(LockChoice.CUSTOM)) {
      return custom;
    }
    throw GivewayException.refused(
        "This process supplies its own lock for "
            + storage.location()
            + ", but lock.provider is "
            + choice
            + ". Omit Table.Builder.lock, or set lock.provider to custom.");
  }

  private LockProvider.Lease acquire(LockChoice choice, Duration lease, Duration timeout) {
    SharedProvider opened = acquireReference(choice, lease);
    try {
      LockProvider.Lease held = opened.lock.acquire(timeout);
      AtomicBoolean released = new AtomicBoolean();
      return () -> {
        if (!released.getAndSet(true)) {
          try {
            held.close();
          } finally {
            opened.leave();
          }
        }
      };
    } catch (RuntimeException | Error e) {
      if (!(e instanceof LockTimeoutException)) {
        // Otherwise its client would keep reconnecting to a server that may not exist.
        evictProvider(opened);
      }
      opened.leave();
      throw e;
    }
  }

  /** Adds a reference for the caller. The current provider has one additional reference. */
  private SharedProvider acquireReference(LockChoice choice, Duration lease) {
    SharedProvider previous;
    SharedProvider fresh;
    synchronized (this) {
      previous = current;
      if (previous != null && previous.choice.equals(choice) && previous.lease.equals(lease)) {
        previous.referenceCount.incrementAndGet();
        return previous;
      }
      fresh =
          new SharedProvider(
              choice, lease, openProvider(choice, lease), new AtomicInteger(closed ? 1 : 2));
      current = closed ? null : fresh;
    }
    if (previous != null) {
      previous.leave();
    }
    return fresh;
  }

  private LockProvider openProvider(LockChoice choice, Duration lease) {
    if (choice.equals(LockChoice.STORAGE)) {
      return new QueuedLock(
          new StorageLeaseLock(storage, TablePaths.LOCK, lease, environment), environment);
    } else if (choice.equals(LockChoice.IN_PROCESS)) {
      return InProcessLock.named(storage.location(), environment);
    } else if (choice.equals(LockChoice.CUSTOM)) {
      throw GivewayException.refused(
          "The table "
              + storage.location()
              + " has lock.provider=custom, but this process supplies no lock."
              + " Pass it to Table.Builder.lock, or set lock.provider to storage.");
    }
    return choice.openAddress(storage, lease, environment);
  }

  private void evictProvider(SharedProvider opened) {
    synchronized (this) {
      if (!opened.equals(current)) {
        return;
      }
      current = null;
    }
    opened.leave();
  }

  @Override
  public void close() {
    SharedProvider last;
    synchronized (this) {
      closed = true;
      last = current;
    }
    if (last != null) {
      evictProvider(last);
    }
  }
}
