package dev.giveway.hudi;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.hudi.client.transaction.lock.BaseZookeeperBasedLockProvider;
import org.apache.hudi.client.transaction.lock.ZookeeperBasedLockProvider;
import org.apache.hudi.common.config.LockConfiguration;
import org.apache.hudi.common.lock.LockProvider;
import org.apache.hudi.exception.HoodieLockException;
import org.apache.hudi.storage.StorageConfiguration;

/**
 * Hudi's ZooKeeper lock, with a session that always ends. Hudi's class keeps its client open, and
 * reconnecting, if its constructor fails or if it cannot release the lock.
 */
final class ClosingZooKeeperProvider extends ZookeeperBasedLockProvider {
  private static final long serialVersionUID = 1;

  /** Carries the callback into Hudi's constructor, which runs before this class's fields exist. */
  private static final class Arguments extends LockConfiguration {
    private static final long serialVersionUID = 1;

    private final transient Consumer<Runnable> cleanups;

    Arguments(Properties settings, Consumer<Runnable> cleanups) {
      super(settings);
      this.cleanups = cleanups;
    }
  }

  private ClosingZooKeeperProvider(Arguments arguments, StorageConfiguration<?> storage) {
    super(arguments, storage);
  }

  /** Connects. Before it does, {@code cleanups} receives the action that ends the session. */
  static LockProvider<?> connect(
      Properties settings, StorageConfiguration<?> storage, Consumer<Runnable> cleanups) {
    return new ClosingZooKeeperProvider(new Arguments(settings, cleanups), storage);
  }

  /** Hudi's constructor calls this before it starts the client. */
  @Override
  protected String getLockKey(LockConfiguration configuration) {
    ((Arguments) configuration).cleanups.accept(this::closeClient);
    return super.getLockKey(configuration);
  }

  private void closeClient() {
    try {
      Field field = BaseZookeeperBasedLockProvider.class.getDeclaredField("curatorFrameworkClient");
      field.setAccessible(true);
      if (field.get(this) instanceof Closeable client) {
        client.close();
      }
    } catch (ReflectiveOperationException | IOException e) {
      close();
      throw new HoodieLockException("Cannot close the ZooKeeper client directly", e);
    }
  }
}
