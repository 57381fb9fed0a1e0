package dev.giveway.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import dev.giveway.lock.LockProvider;
import dev.giveway.lock.StorageLeaseLock;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * The lock contract for a {@link StorageLeaseLock} on some store, and its use of that store's
 * clock.
 */
public abstract class LeaseLockContract extends LockContract {
  private static final StoragePath DIRECTORY = StoragePath.of(".hoodie/giveway/lock");
  private static final Duration LEASE = Duration.ofMinutes(1);

  private @Nullable Storage opened;

  /** Opens an empty table. */
  protected abstract Storage newStorage();

  private synchronized Storage getStorage() {
    if (opened == null) {
      opened = newStorage();
    }
    return opened;
  }

  @Override
  protected LockProvider createLock() {
    return new StorageLeaseLock(getStorage(), DIRECTORY, LEASE, Environment.system());
  }

  @AfterEach
  void nothingIsLeftBehind() {
    try (Storage storage = getStorage()) {
      assertThat(storage.names(DIRECTORY)).isEmpty();
    }
  }

  @Test
  void aRenewalShowsInTheListing() {
    ManualEnvironment holder = new ManualEnvironment();
    try (LockProvider.Lease lease =
        new StorageLeaseLock(getStorage(), DIRECTORY, LEASE, holder).acquire(Duration.ZERO)) {
      Instant written = getStorage().list(DIRECTORY).get(0).modified();
      while (!getStorage().list(DIRECTORY).get(0).modified().isAfter(written)) {
        Environment.system().sleep(Duration.ofMillis(10));
        holder.advance(LEASE);
      }
      assertThat(getStorage().names(DIRECTORY)).hasSize(1);
    }
  }
}
