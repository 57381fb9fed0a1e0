package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.hudi.HudiLockFactory;
import dev.giveway.lock.LockChoice;
import dev.giveway.testkit.stock.Engine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.transaction.lock.FileSystemBasedLockProvider;
import org.apache.hudi.client.transaction.lock.InProcessLockProvider;
import org.apache.hudi.client.transaction.lock.ZookeeperBasedImplicitBasePathLockProvider;
import org.apache.hudi.client.transaction.lock.ZookeeperBasedLockProvider;
import org.apache.hudi.common.config.LockConfiguration;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.lock.LockProvider;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieLockException;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A kept Hudi lock excludes Hudi's own provider, configured as a job configures it. */
class KeptLockTest {
  private static final String URL_KEY = "hoodie.write.lock.zookeeper.url";
  private static final String BASE_PATH_KEY = "hoodie.write.lock.zookeeper.base_path";
  private static final String LOCK_KEY = "hoodie.write.lock.zookeeper.lock_key";
  private static final Class<?> IMPLICIT = ZookeeperBasedImplicitBasePathLockProvider.class;
  private static TestingServer zookeeper;

  @TempDir Path directory;
  private Trips trips;

  @BeforeAll
  static void startZooKeeper(@TempDir Path data) throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Map<String, Object> settings = Map.of("clientPortAddress", "127.0.0.1", "forceSync", "no");
    zookeeper =
        new TestingServer(
            new InstanceSpec(data.toFile(), port, 0, 0, false, 1, 2000, 0, settings, "127.0.0.1"),
            true);
  }

  @AfterAll
  static void stopZooKeeper() throws IOException {
    zookeeper.close();
  }

  @BeforeEach
  void createTable() {
    trips = Trips.create(directory);
  }

  @AfterEach
  void closeTable() {
    trips.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s", "%s/", "file:%s", "file://%s", "file://%s/"})
  void implicitZooKeeperLockExcludesEachSpellingOfThePath(String spelling) throws Exception {
    assertMutualExclusion(
        buildAddress(IMPLICIT, ""), IMPLICIT, buildJob(spelling.formatted(directory), Map.of()));
  }

  @Test
  void implicitZooKeeperLockExcludesAJobOnALaterHudi() throws Exception {
    URL[] bundle = {Engine.SPARK_4_HUDI_1_2.getHudiBundle().toUri().toURL()};
    ClassLoader withoutHudi =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("org.apache.hudi.")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    try (URLClassLoader later = new URLClassLoader(bundle, withoutHudi)) {
      Object node =
          later
              .loadClass(IMPLICIT.getName())
              .getMethod("getLockBasePath", String.class)
              .invoke(null, directory + "//");
      assertMutualExclusion(
          buildAddress(IMPLICIT, ""),
          ZookeeperBasedLockProvider.class,
          buildJob(trips.path, Map.of(BASE_PATH_KEY, node.toString(), LOCK_KEY, "lock_key")));
    }
  }

  @Test
  void providerThatFailsToStartLeavesNoZooKeeperClient() throws InterruptedException {
    Set<Thread> before = listZooKeeperClientThreads();
    // ZooKeeper rejects this path after the client has started.
    String address =
        buildAddress(ZookeeperBasedLockProvider.class, "&" + BASE_PATH_KEY + "=/locks/..");
    try (var lock = openLock(address)) {
      assertThatThrownBy(() -> lock.acquire(Duration.ofSeconds(5)))
          .hasMessageContaining("Failed to initialize ZooKeeper path");
    }
    assertClientsStopped(before);
  }

  @Test
  void leaseClosedByAnotherThreadEndsItsSession() throws InterruptedException {
    Set<Thread> before = listZooKeeperClientThreads();
    String address =
        buildAddress(ZookeeperBasedLockProvider.class, "&" + BASE_PATH_KEY + "=/locks");
    try (var lock = openLock(address)) {
      // Curator's mutex cannot be released by a thread that does not own it.
      runInThread(lock.acquire(Duration.ofSeconds(5))::close);
      lock.acquire(Duration.ofSeconds(5)).close();
    }
    assertClientsStopped(before);
  }

  private static Set<Thread> listZooKeeperClientThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().contains("-SendThread("))
        .collect(Collectors.toSet());
  }

  private static void assertClientsStopped(Set<Thread> before) throws InterruptedException {
    for (Thread thread : listZooKeeperClientThreads()) {
      if (!before.contains(thread)) {
        thread.join(20_000);
        assertThat(thread.isAlive()).as("%s is alive", thread).isFalse();
      }
    }
  }

  @Test
  void jobWithAnUnusualSpellingIsRejectedUntilTheAddressGivesIt() throws Exception {
    Properties job = buildJob("/mnt/link/trips", Map.of());
    trips.table.configure(Map.of("lock.provider", buildAddress(IMPLICIT, "")));
    HudiLockFactory.requireSameLock(trips.table, buildJob(trips.path, Map.of()));
    assertThatThrownBy(() -> HudiLockFactory.requireSameLock(trips.table, job))
        .hasMessageContainingAll("hoodie.base.path='/mnt/link/trips'", trips.path);

    String address = buildAddress(IMPLICIT, "&hoodie.base.path=/mnt/link/trips");
    trips.table.configure(Map.of("lock.provider", address));
    HudiLockFactory.requireSameLock(trips.table, job);
    assertMutualExclusion(address, IMPLICIT, job);
  }

  @Test
  void lockKeyDefaultsToTheTableName() throws Exception {
    Class<?> provider = ZookeeperBasedLockProvider.class;
    String address = buildAddress(provider, "&" + BASE_PATH_KEY + "=/locks");
    Properties job = buildJob(trips.path, Map.of(BASE_PATH_KEY, "/locks"));
    assertMutualExclusion(address, provider, job);

    trips.table.configure(Map.of("lock.provider", address));
    HudiLockFactory.requireSameLock(trips.table, job);
    assertThatThrownBy(() ->
            HudiLockFactory.requireSameLock(
                trips.table,
                buildJob(trips.path, Map.of(BASE_PATH_KEY, "/locks", LOCK_KEY, "other"))))
        .hasMessageContaining(LOCK_KEY + "='other'");
  }

  @Test
  void fileSystemAndInProcessLocksExcludeAJobAndSurviveATimeout() throws Exception {
    for (Class<?> provider :
        List.of(FileSystemBasedLockProvider.class, InProcessLockProvider.class)) {
      assertMutualExclusion(buildAddress(provider, ""), provider, buildJob(trips.path, Map.of()));
    }
  }

  @Test
  void otherPathNamedProviderNeedsTheSpelling() {
    assertThatThrownBy(() ->
            openLock(
                "hudi://org.apache.hudi.aws.transaction.lock.DynamoDBBasedImplicitPartitionKeyLockProvider"))
        .hasMessageContaining("Add hoodie.base.path=");
  }

  private void assertMutualExclusion(String address, Class<?> provider, Properties job)
      throws Exception {
    try (var own = openLock(address)) {
      LockProvider<?> jobLock = createJobLock(provider, job);
      assertThat(jobLock.tryLock(10, TimeUnit.SECONDS)).isTrue();
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThatThrownBy(() -> runInThread(() -> own.acquire(Duration.ofMillis(100)).close()))
            .cause()
            .isInstanceOfSatisfying(
                GivewayException.class,
                failure -> assertThat(failure.code()).isEqualTo(GivewayException.Code.CONFLICT));
      }
      jobLock.unlock();

      var lease = own.acquire(Duration.ofSeconds(30));
      assertThatCode(() -> runInThread(() -> assertThat(tryLockBriefly(jobLock)).isFalse()))
          .doesNotThrowAnyException();
      lease.close();
      assertThat(jobLock.tryLock(10, TimeUnit.SECONDS)).isTrue();
      jobLock.unlock();
      jobLock.close();
    }
  }

  private static boolean tryLockBriefly(LockProvider<?> lock) {
    try {
      return lock.tryLock(100, TimeUnit.MILLISECONDS);
    } catch (HoodieLockException timeout) {
      return false;
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static void runInThread(Runnable work) {
    CompletableFuture.runAsync(work, task -> new Thread(task).start()).join();
  }

  private dev.giveway.lock.LockProvider openLock(String address) {
    return LockChoice.parse(address)
        .openAddress(trips.table.storage(), Duration.ofSeconds(15), Environment.system());
  }

  private static String buildAddress(Class<?> provider, String moreSettings) {
    return "hudi://%s?%s=%s%s"
        .formatted(provider.getName(), URL_KEY, zookeeper.getConnectString(), moreSettings);
  }

  private TypedProperties buildJob(String basePath, Map<String, String> options) {
    return HoodieWriteConfig.newBuilder()
        .withEngineType(EngineType.JAVA)
        .withPath(basePath)
        .forTable(trips.table.config().name())
        .withProps(Map.of(URL_KEY, zookeeper.getConnectString()))
        .withProps(options)
        .build()
        .getProps();
  }

  private static LockProvider<?> createJobLock(Class<?> provider, Properties job)
      throws ReflectiveOperationException {
    return (LockProvider<?>)
        provider
            .getConstructor(LockConfiguration.class, StorageConfiguration.class)
            .newInstance(
                new LockConfiguration(job), new HadoopStorageConfiguration(new Configuration()));
  }
}
