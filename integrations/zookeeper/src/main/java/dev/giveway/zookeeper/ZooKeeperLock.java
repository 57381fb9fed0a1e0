package dev.giveway.zookeeper;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.internal.util.Durations;
import dev.giveway.lock.LockProvider;
import dev.giveway.zookeeper.internal.ZooKeeperAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * A queue of ephemeral nodes under one path, whose head holds the lock. A holder that loses its
 * session loses the lock, and a waiter that does joins the queue again.
 */
public final class ZooKeeperLock implements LockProvider {

  private static final int RETRY_MILLIS = 100;
  private static final Set<KeeperException.Code> TRANSIENT_ERRORS =
      Set.of(
          KeeperException.Code.CONNECTIONLOSS,
          KeeperException.Code.OPERATIONTIMEOUT,
          KeeperException.Code.SESSIONEXPIRED,
          KeeperException.Code.SESSIONMOVED);

  /** ZooKeeper's sessions and watches run on real time, whatever clock the table has. */
  private static final Environment REAL_TIME = Environment.system();

  private final CuratorFramework client;
  private final boolean ownsClient;
  private final String path;
  private final Environment environment;

  /** Uses a started client, such as one that authenticates. The caller closes it. */
  public ZooKeeperLock(CuratorFramework client, String path, Environment environment) {
    this(client, false, path, environment);
  }

  private ZooKeeperLock(
      CuratorFramework client, boolean ownsClient, String path, Environment environment) {
    this.client = client;
    this.ownsClient = ownsClient;
    this.path = path;
    this.environment = environment;
  }

  /** Starts connecting a client of its own, whose session times out after a lease. */
  static ZooKeeperLock connect(ZooKeeperAddress address, Duration lease, Environment environment) {
    return new ZooKeeperLock(address.connect(lease), true, address.path(), environment);
  }

  @Override
  public Lease acquire(Duration timeout) {
    LockQueueNode node = new LockQueueNode(client, path, environment.owner());
    boolean held = false;
    try {
      awaitLock(node, timeout);
      held = true;
      return node;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GivewayException(
          GivewayException.Code.FAILED,
          "Interrupted while waiting for the table's lock at " + path + ".",
          e);
    } catch (GivewayException e) {
      throw e;
    } catch (Exception e) {
      throw createFailure(e.getMessage(), e);
    } finally {
      if (!held) {
        node.close();
      }
    }
  }

  private void awaitLock(LockQueueNode node, Duration timeout) throws Exception {
    Duration start = REAL_TIME.elapsed();
    int connectTimeoutMillis = client.getZookeeperClient().getConnectionTimeoutMs();
    while (true) {
      if (!client.blockUntilConnected(connectTimeoutMillis, TimeUnit.MILLISECONDS)) {
        throw createFailure(
            "no server answered in "
                + Durations.formatDuration(Duration.ofMillis(connectTimeoutMillis)),
            null);
      }
      try {
        if (node.tryAcquire()) {
          return;
        }
        Duration waited = REAL_TIME.elapsed().minus(start);
        if (waited.compareTo(timeout) >= 0) {
          node.throwTimeout(waited);
        } else {
          node.awaitChange(timeout.minus(waited));
        }
      } catch (KeeperException e) {
        if (!TRANSIENT_ERRORS.contains(e.code())
            || REAL_TIME.elapsed().minus(start).compareTo(timeout) >= 0) {
          throw e;
        }
        REAL_TIME.sleep(Duration.ofMillis(RETRY_MILLIS));
      }
    }
  }

  private GivewayException createFailure(@Nullable String reason, @Nullable Exception cause) {
    return new GivewayException(
        GivewayException.Code.FAILED,
        "Could not take the lock at zookeeper://"
            + client.getZookeeperClient().getCurrentConnectionString()
            + path
            + ": "
            + reason
            + ". Check ZooKeeper, or set lock.provider to storage, which works without it.",
        cause);
  }

  @Override
  public void close() {
    if (ownsClient) {
      client.close();
    }
  }
}
