package dev.giveway.zookeeper;

import dev.giveway.Environment;
import dev.giveway.internal.Internal;
import dev.giveway.lock.LockFactory;
import dev.giveway.lock.LockProvider;
import dev.giveway.storage.Storage;
import dev.giveway.zookeeper.internal.ZooKeeperAddress;
import java.time.Duration;

/** Serves {@code zookeeper://host:port[,host:port]/path} in the {@code lock.provider} setting. */
@Internal
public final class ZooKeeperLockFactory implements LockFactory {
  @Override
  public String scheme() {
    return ZooKeeperAddress.SCHEME;
  }

  @Override
  public LockProvider open(String address, Storage table, Duration lease, Environment environment) {
    return ZooKeeperLock.connect(ZooKeeperAddress.parse(address, "lock"), lease, environment);
  }
}
