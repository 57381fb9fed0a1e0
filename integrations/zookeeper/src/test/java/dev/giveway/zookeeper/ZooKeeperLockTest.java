package dev.giveway.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.files.FileGroupId;
import dev.giveway.format.Setting;
import dev.giveway.lock.LockChoice;
import dev.giveway.lock.LockProvider;
import dev.giveway.lock.LockTimeoutException;
import dev.giveway.storage.Storage;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.TextRows;
import dev.giveway.table.Write;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.LockContract;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.curator.test.TestingServer;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerMetrics;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ZooKeeperLockTest extends LockContract {
  private static final Duration LONG = Duration.ofMinutes(1);
  private static final String PATH = "/giveway/trips";

  private final List<AutoCloseable> opened = new CopyOnWriteArrayList<>();
  private final MemoryStorage storage = new MemoryStorage(Environment.system());
  private TestingServer server;

  @BeforeEach
  void start(@TempDir Path dir) throws Exception {
    server = LoopbackZooKeeper.start(dir, 2000);
  }

  @AfterEach
  void stop() throws Exception {
    opened.parallelStream().forEach(each -> assertThatCode(each::close).doesNotThrowAnyException());
    server.close();
  }

  private <T extends AutoCloseable> T registerForClose(T resource) {
    opened.add(resource);
    return resource;
  }

  private String getAddress() {
    return "zookeeper://" + server.getConnectString() + PATH;
  }

  @Override
  protected LockProvider createLock() {
    return registerForClose(
        LockChoice.parse(getAddress())
            .openAddress(new MemoryStorage(Environment.system()), LONG, Environment.system()));
  }

  @Override
  protected int getRoundCount() {
    return 25;
  }

  @Override
  protected boolean isQueued(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .anyMatch(frame -> frame.getMethodName().equals("awaitChange"));
  }

  private CuratorFramework createClient() {
    CuratorFramework client =
        CuratorFrameworkFactory.builder()
            .connectString(server.getConnectString())
            .ensembleTracker(false)
            .retryPolicy(new RetryOneTime(10))
            .build();
    client.start();
    return registerForClose(client);
  }

  /** Ends a session on the server, by joining it and closing it. */
  private void expireSession(CuratorFramework victim) {
    try {
      ZooKeeper session = victim.getZookeeperClient().getZooKeeper();
      while (session.getState().isAlive()) {
        CountDownLatch connected = new CountDownLatch(1);
        try (ZooKeeper duplicate =
            new ZooKeeper(
                server.getConnectString(),
                10_000,
                event -> connected.countDown(),
                session.getSessionId(),
                session.getSessionPasswd())) {
          connected.await();
        }
      }
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  private static void waitUntil(Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + LONG.toNanos();
    while (!condition.call()) {
      assertThat(deadline - System.nanoTime()).as("time left for the condition").isPositive();
      Thread.sleep(10);
    }
  }

  private Table.Builder newTableBuilder(Storage files) {
    return Table.builder(files).housekeeping(Housekeeping.NONE);
  }

  private Table createTable() {
    Table table = registerForClose(newTableBuilder(storage).create(TextRows.DEFINITION));
    table.configure(Map.of("lock.provider", getAddress(), "lock.lease", "3s"));
    return table;
  }

  @Test
  void expiredSessionFreesTheLockAndItsLateReleaseHasNoEffect() throws Exception {
    CuratorFramework victim = createClient();
    LockProvider lock = new ZooKeeperLock(victim, PATH, Environment.system());
    LockProvider.Lease stale = lock.acquire(LONG);
    expireSession(victim);
    try (LockProvider.Lease next = createLock().acquire(LONG)) {
      stale.close();
      assertThatThrownBy(() -> lock.acquire(Duration.ofMillis(200)))
          .isInstanceOf(LockTimeoutException.class);
    }
    lock.acquire(LONG).close();
  }

  @Test
  void aWaiterThatLosesItsSessionQueuesAgain() throws Exception {
    CuratorFramework victim = createClient();
    CuratorFramework observer = createClient();
    CompletableFuture<LockProvider.Lease> waiter;
    try (LockProvider.Lease held = createLock().acquire(LONG)) {
      waiter =
          CompletableFuture.supplyAsync(
              () -> new ZooKeeperLock(victim, PATH, Environment.system()).acquire(LONG));
      waitUntil(() -> observer.getChildren().forPath(PATH).size() == 2);
      List<String> before = observer.getChildren().forPath(PATH);
      expireSession(victim);
      waitUntil(() -> !before.containsAll(observer.getChildren().forPath(PATH)));
      assertThat(waiter).isNotDone();
    }
    waiter.get().close();
    assertThat(observer.getChildren().forPath(PATH)).isEmpty();
  }

  @Test
  void aReleaseDuringAnOutageIsFinishedAfterIt() throws Exception {
    CuratorFramework holder = createClient();
    LockProvider.Lease held = new ZooKeeperLock(holder, PATH, Environment.system()).acquire(LONG);
    long sessionId = holder.getZookeeperClient().getZooKeeper().getSessionId();
    List<String> heldNodes = holder.getChildren().forPath(PATH);
    assertThat(heldNodes).hasSize(1);

    server.stop();
    held.close();
    server.restart();

    try (LockProvider.Lease next =
        new ZooKeeperLock(createClient(), PATH, Environment.system())
            .acquire(Duration.ofSeconds(30))) {
      assertThat(holder.getChildren().forPath(PATH))
          .hasSize(1)
          .doesNotContainAnyElementsOf(heldNodes);
      assertThat(holder.getZookeeperClient().getZooKeeper().getSessionId())
          .as("the session is alive, so the release deleted the node")
          .isEqualTo(sessionId);
    }
  }

  @Test
  void aTimeoutGivesTheHoldersAgeByTheServersClock() throws Exception {
    LockProvider holder =
        new ZooKeeperLock(
            createClient(), PATH, new ManualEnvironment().createProcess("etl@host-7"));
    try (LockProvider.Lease held = holder.acquire(LONG)) {
      Thread.sleep(300);
      assertThatThrownBy(() -> createLock().acquire(Duration.ZERO))
          .hasMessageFindingMatch("etl@host-7 has held it for (([3-9]|1\\d)\\d\\dms|\\d+s)");
    }
  }

  @Test
  void aHolderThatLostItsSessionCannotOverwriteTheNextCommit() {
    CuratorFramework victim = createClient();
    HookedStorage hooked = new HookedStorage(storage);
    Table slow =
        newTableBuilder(hooked)
            .lock(new ZooKeeperLock(victim, PATH, Environment.system()))
            .create(TextRows.DEFINITION);
    Table quick = newTableBuilder(storage).lock(createLock()).open();
    FileGroupId group = TextRows.insertRows(slow, "ams", "a=1").group();
    try (Write write = slow.beginWrite(Operation.UPSERT)) {
      write.declare(group);
      TextRows.addVersion(slow, write, group, "a=slow");
      hooked.onceBefore(
          "createIfAbsent",
          "journal",
          () -> {
            expireSession(victim);
            TextRows.updateRows(quick, group, "a=quick");
          });
      assertThatThrownBy(write::commit).isInstanceOf(ConflictException.class);
    }
    assertThat(TextRows.readRows(quick)).containsExactly("a=quick");
  }

  @Test
  void aRunningProcessMovesToZooKeeper() {
    Table running = registerForClose(newTableBuilder(storage).create(TextRows.DEFINITION));
    registerForClose(newTableBuilder(storage).open())
        .configure(Map.of("lock.provider", getAddress(), "lock.timeout", "100ms"));
    try (LockProvider.Lease held = createLock().acquire(LONG)) {
      assertThatThrownBy(() -> TextRows.insertRows(running, "ams", "a=1"))
          .isInstanceOf(LockTimeoutException.class);
    }
    TextRows.insertRows(running, "ams", "a=1");
  }

  @Test
  void aZooKeeperThatIsGoneCanBeLeftButNotChosen() throws Exception {
    Table running = createTable();
    TextRows.insertRows(running, "ams", "a=1");
    server.stop();
    Table operator = registerForClose(newTableBuilder(storage).open());

    operator.configure(Map.of("lock.provider", "storage"));
    TextRows.insertRows(running, "ams", "b=1");

    assertThatThrownBy(() -> operator.configure(Map.of("lock.provider", getAddress())))
        .hasMessageContaining(getAddress() + ": no server answered");
    assertThat(operator.settings().get(Setting.LOCK_PROVIDER)).isEqualTo(LockChoice.STORAGE);
    assertThat(TextRows.readRows(operator)).containsExactly("a=1", "b=1");
    waitUntil(() -> countClientThreads() == 0);
  }

  @Test
  void aThousandTransactionsUseOneConnectionWhichClosesWithTheTable() throws Exception {
    Table table = createTable();
    table.configure(Map.of("lock.lease", "1m"));
    table.store().getTransactionManager().runTransaction("nothing", transaction -> true);
    long connections = getServerMetric("cnt_connection_token_deficit");
    assertThat(connections).isPositive();
    int threads = Thread.getAllStackTraces().size();

    for (int i = 0; i < 1000; i++) {
      table.store().getTransactionManager().runTransaction("nothing", transaction -> true);
    }

    assertThat(getServerMetric("cnt_connection_token_deficit"))
        .as("connections accepted")
        .isEqualTo(connections);
    // The server's own pool grows to two threads a core.
    assertThat(Thread.getAllStackTraces().size())
        .isLessThanOrEqualTo(threads + 2 * Runtime.getRuntime().availableProcessors());
    assertThat(countClientThreads()).isOne();
    table.close();
    waitUntil(() -> countClientThreads() == 0);
  }

  private static long getServerMetric(String name) {
    Map<String, Object> metrics = new HashMap<>();
    ServerMetrics.getMetrics().getMetricsProvider().dump(metrics::put);
    return ((Number) metrics.get(name)).longValue();
  }

  /** Each connection has one. */
  private static long countClientThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().contains("SendThread"))
        .count();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.1:1",
        "127.0.0.1:1/",
        "/trips",
        "127.0.0.1:x/trips",
        "127.0.0.1:99999/trips",
        "127.0.0.1:1,/trips",
        "127.0.0.1:1/a/../b"
      })
  void aMalformedAddressIsRejected(String rest) {
    assertThatThrownBy(() ->
            LockChoice.parse("zookeeper://" + rest)
                .openAddress(new MemoryStorage(Environment.system()), LONG, Environment.system()))
        .hasMessageContaining("is not a ZooKeeper lock");
  }
}
