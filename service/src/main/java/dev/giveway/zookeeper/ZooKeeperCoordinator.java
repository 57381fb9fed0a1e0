package dev.giveway.zookeeper;

import dev.giveway.GivewayException;
import dev.giveway.service.admission.Coordinator;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.framework.recipes.locks.Lease;
import org.apache.curator.framework.state.ConnectionStateListener;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.slf4j.LoggerFactory;

/**
 * Shares the queues between servers. Under its path, {@code settings} is one node, {@code entries}
 * has an ephemeral node for each waiter and holder, and {@code slots} has Curator's semaphores.
 * Every handle is lost at the first disconnection, which precedes the session's expiry.
 */
public final class ZooKeeperCoordinator implements Coordinator {
  private static final int SLOT_TIMEOUT_MILLIS = 500;

  private final CuratorFramework client;
  private final boolean ownsClient;
  private final String path;
  private final AtomicLong disconnections = new AtomicLong();
  private final ConnectionStateListener listener =
      (_, state) -> disconnections.addAndGet(state.isConnected() ? 0 : 1);

  /** An entry never changes, so it is read once. */
  private volatile Map<String, byte[]> entryCache = Map.of();

  /** Uses a started client, such as one that authenticates. The caller closes it. */
  public ZooKeeperCoordinator(CuratorFramework client, String path) {
    this(client, false, path);
  }

  ZooKeeperCoordinator(CuratorFramework client, boolean ownsClient, String path) {
    this.client = client;
    this.ownsClient = ownsClient;
    this.path = path;
    client.getConnectionStateListenable().addListener(listener);
  }

  @Override
  public byte[] settings() {
    return executeRequest(() -> readNode(getNodePath("settings"), new Stat()).orElse(new byte[0]));
  }

  @Override
  public void changeSettings(UnaryOperator<byte[]> change) {
    boolean changed = false;
    while (!changed) {
      changed = executeRequest(() -> tryChange(change));
    }
  }

  private boolean tryChange(UnaryOperator<byte[]> change) throws Exception {
    Stat stat = new Stat();
    Optional<byte[]> before = readNode(getNodePath("settings"), stat);
    try {
      if (before.isPresent()) {
        client
            .setData()
            .withVersion(stat.getVersion())
            .forPath(getNodePath("settings"), change.apply(before.get()));
      } else {
        client
            .create()
            .creatingParentsIfNeeded()
            .forPath(getNodePath("settings"), change.apply(new byte[0]));
      }
      return true;
    } catch (KeeperException.BadVersionException
        | KeeperException.NodeExistsException concurrentUpdate) {
      return false;
    }
  }

  @Override
  public Handle post(String name, byte[] content) {
    String entry = getNodePath("entries", name);
    Handle handle =
        createHandle(
            disconnections.get(), () -> client.delete().guaranteed().inBackground().forPath(entry));
    try {
      executeRequest(() ->
          client
              .create()
              .idempotent()
              .creatingParentsIfNeeded()
              .withMode(CreateMode.EPHEMERAL)
              .forPath(entry, content));
      return handle;
    } catch (GivewayException e) {
      // The node may exist although the response was lost.
      handle.close();
      throw e;
    }
  }

  @Override
  public Map<String, byte[]> entries() {
    return executeRequest(() -> {
      Map<String, byte[]> entries = new HashMap<>();
      for (String name : listChildren(getNodePath("entries"))) {
        byte[] content = entryCache.get(name);
        (content != null
                ? Optional.of(content)
                : readNode(getNodePath("entries", name), new Stat()))
            .ifPresent(bytes -> entries.put(name, bytes));
      }
      entryCache = Map.copyOf(entries);
      return entryCache;
    });
  }

  @Override
  public Optional<Handle> tryAcquire(String semaphore, int limit) {
    long before = disconnections.get();
    Optional<Lease> lease =
        executeRequest(() ->
            Optional.ofNullable(
                new InterProcessSemaphoreV2(client, getNodePath("slots", semaphore), limit)
                    .acquire(SLOT_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)));
    return lease.map(held -> createHandle(before, held));
  }

  @Override
  public void close() {
    disconnections.incrementAndGet();
    client.getConnectionStateListenable().removeListener(listener);
    if (ownsClient) {
      client.close();
    }
  }

  private Handle createHandle(long disconnectionsBefore, AutoCloseable release) {
    return new Handle() {
      @Override
      public boolean isLost() {
        return disconnections.get() != disconnectionsBefore;
      }

      @Override
      public void close() {
        try {
          release.close();
        } catch (Exception e) {
          LoggerFactory.getLogger(ZooKeeperCoordinator.class)
              .debug("Node deletion failed. Curator retries it, or the session expires", e);
        }
      }
    };
  }

  private Optional<byte[]> readNode(String node, Stat stat) throws Exception {
    try {
      return Optional.of(
          Objects.requireNonNullElse(
              client.getData().storingStatIn(stat).forPath(node), new byte[0]));
    } catch (KeeperException.NoNodeException e) {
      return Optional.empty();
    }
  }

  private List<String> listChildren(String node) throws Exception {
    try {
      return client.getChildren().forPath(node);
    } catch (KeeperException.NoNodeException e) {
      return List.of();
    }
  }

  private String getNodePath(String first, String... more) {
    return ZKPaths.makePath(path, first, more);
  }

  private <T> T executeRequest(Callable<T> request) {
    try {
      if (!client.blockUntilConnected(
          client.getZookeeperClient().getConnectionTimeoutMs(), TimeUnit.MILLISECONDS)) {
        throw new IOException("no server answered");
      }
      return request.call();
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new GivewayException(
          GivewayException.Code.FAILED,
          "Could not use the queues at zookeeper://"
              + client.getZookeeperClient().getCurrentConnectionString()
              + path
              + ": "
              + e.getMessage()
              + ". Check ZooKeeper.",
          e);
    }
  }
}
