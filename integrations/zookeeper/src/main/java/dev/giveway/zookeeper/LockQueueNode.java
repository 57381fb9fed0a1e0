package dev.giveway.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.lock.LockProvider;
import dev.giveway.lock.LockTimeoutException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The ephemeral node of one acquisition. Its name has a random id, so a late release cannot delete
 * another owner's node. Its data is the owner, and its modification time is the acquisition time.
 */
final class LockQueueNode implements LockProvider.Lease {
  private static final String PREFIX = "turn_";
  private static final Pattern NAME = Pattern.compile(".*" + PREFIX + "-?\\d{1,10}");
  private static final Duration RELEASE_TIMEOUT = Duration.ofSeconds(2);

  private final CuratorFramework client;
  private final String directory;
  private final byte[] owner;
  private final AtomicReference<@Nullable String> node = new AtomicReference<>();
  private final Semaphore changes = new Semaphore(0);
  private final Watcher watcher = event -> changes.release();

  /** The nodes before this one in the last listing, the holder's first. */
  private List<String> predecessors = List.of();

  LockQueueNode(CuratorFramework client, String directory, String owner) {
    this.client = client;
    this.directory = directory;
    this.owner = owner.getBytes(UTF_8);
  }

  /** Joins the queue unless it is in it, and returns whether it holds the lock. */
  boolean tryAcquire() throws Exception {
    while (true) {
      String ownNode = node.get();
      if (ownNode == null) {
        // Protection lets Curator find the node again if the reply is lost.
        ownNode =
            client
                .create()
                .creatingParentContainersIfNeeded()
                .withProtection()
                .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
                .forPath(ZKPaths.makePath(directory, PREFIX), owner);
        node.set(ownNode);
      }
      try {
        List<String> queue = listQueue();
        int index = queue.indexOf(ownNode);
        if (index == 0 && !predecessors.isEmpty()) {
          client.setData().forPath(ownNode, owner);
        }
        if (index >= 0) {
          predecessors = queue.subList(0, index);
          return index == 0;
        }
      } catch (KeeperException.NoNodeException e) {
        // The session expired, which deleted the node and possibly its empty parent.
      }
      close();
    }
  }

  private List<String> listQueue() throws Exception {
    return client.getChildren().forPath(directory).stream()
        .filter(NAME.asMatchPredicate())
        .sorted(
            Comparator.comparingLong(
                name -> Long.parseLong(name.substring(name.lastIndexOf('_') + 1))))
        .map(name -> ZKPaths.makePath(directory, name))
        .toList();
  }

  /** Waits until the immediate predecessor or the connection state changes. */
  void awaitChange(Duration timeout) throws Exception {
    changes.drainPermits();
    try {
      client.getData().usingWatcher(watcher).forPath(predecessors.get(predecessors.size() - 1));
      boolean unused =
          changes.tryAcquire(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
    } catch (KeeperException.NoNodeException e) {
      // The predecessor is already deleted.
    }
  }

  /** Throws the timeout that names the holder, unless the holder's node was just deleted. */
  void throwTimeout(Duration waited) throws Exception {
    try {
      // Touching a node reads the server's clock.
      long now = client.setData().forPath(node.get(), owner).getMtime();
      Stat holderStat = new Stat();
      byte[] holder = client.getData().storingStatIn(holderStat).forPath(predecessors.get(0));
      throw new LockTimeoutException(
          waited,
          new String(holder, UTF_8),
          Duration.ofMillis(Math.max(0, now - holderStat.getMtime())));
    } catch (KeeperException.NoNodeException e) {
      // The queue changed, so the caller checks it again.
    }
  }

  /** Deletes the node. Curator retries in the background while ZooKeeper is unreachable. */
  @Override
  public void close() {
    String ownNode = node.getAndSet(null);
    if (ownNode == null) {
      return;
    }
    boolean interrupted = Thread.interrupted();
    try {
      CountDownLatch done = new CountDownLatch(1);
      client
          .delete()
          .guaranteed()
          .inBackground((unused, event) -> done.countDown())
          .forPath(ownNode);
      if (!done.await(RELEASE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
        LoggerFactory.getLogger(ZooKeeperLock.class)
            .warn("ZooKeeper has not yet confirmed the release of {}.", ownNode);
      }
    } catch (InterruptedException e) {
      interrupted = true;
    } catch (Exception e) {
      // The client is closed, and the node expires with its session.
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
