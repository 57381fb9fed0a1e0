package dev.giveway.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.service.Server;
import dev.giveway.service.Trips;
import dev.giveway.service.admission.Admission;
import dev.giveway.service.admission.Coordinator;
import dev.giveway.service.admission.Lease;
import dev.giveway.service.admission.Request;
import dev.giveway.service.admission.Ticket;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.table.Table;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.testkit.Race;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperCoordinatorTest {
  private static final Environment REAL = Environment.system();

  @TempDir Path dir;

  private final List<Coordinator> opened = new CopyOnWriteArrayList<>();
  private TestingServer zooKeeper;

  /** Takes a large slot, and keeps it until it is killed. */
  public static final class Holder {
    public static void main(String[] arguments) throws IOException {
      new Admission(Coordinator.open(arguments[0], Duration.ofSeconds(3)), REAL)
          .acquire(createRequest("theirs", 1L << 30));
      System.out.println("held");
      System.in.read();
    }
  }

  @BeforeEach
  void start() throws Exception {
    zooKeeper = LoopbackZooKeeper.start(Files.createDirectory(dir.resolve("zookeeper")), 1000);
  }

  @AfterEach
  void stop() throws IOException {
    opened.parallelStream().forEach(Coordinator::close);
    zooKeeper.close();
  }

  private String getAddress() {
    return "zookeeper://" + zooKeeper.getConnectString() + "/giveway/queues";
  }

  private Coordinator openCoordinator() {
    Coordinator coordinator = Coordinator.open(getAddress(), Duration.ofSeconds(20));
    opened.add(coordinator);
    return coordinator;
  }

  private Admission createAdmission() {
    return new Admission(openCoordinator(), REAL);
  }

  private static Request createRequest(String table, long cost) {
    return new Request(table, "job", cost, 0, false, REAL.now());
  }

  private static void waitUntil(BooleanSupplier condition) {
    for (int i = 0; i < 3000 && !condition.getAsBoolean(); i++) {
      REAL.sleep(Duration.ofMillis(20));
    }
    assertThat(condition.getAsBoolean()).isTrue();
  }

  @Test
  void theLimitHoldsAcrossServers() {
    createAdmission().configure(Map.of("small.limit", "2"));
    AtomicInteger running = new AtomicInteger();
    List<Integer> most =
        Race.runConcurrently(
            5,
            thread -> {
              Admission admission = createAdmission();
              return IntStream.range(0, 4)
                  .map(round -> {
                    try (Lease lease = admission.acquire(createRequest("table" + thread, 1))) {
                      int seen = running.incrementAndGet();
                      REAL.sleep(Duration.ofMillis(60));
                      running.decrementAndGet();
                      return seen;
                    }
                  })
                  .max()
                  .orElseThrow();
            });
    assertThat(Collections.max(most)).isLessThanOrEqualTo(2);
  }

  @Test
  void semaphoreEnforcesTheLimitDespiteStaleEntries() {
    Coordinator.Handle unlisted = openCoordinator().tryAcquire("large", 1).orElseThrow();
    Admission admission = createAdmission();
    Ticket ticket = admission.enqueue(createRequest("table", 1L << 30));
    admission.update();
    assertThat(ticket.pollLease()).isEmpty();
    unlisted.close();
    waitUntil(() -> admission.update() || ticket.pollLease().isPresent());
  }

  @Test
  void changedSettingsReachOtherServersAndNoneIsLost() {
    List<String> keys = List.of("small.timeout", "large.timeout", "small.limit", "large.limit");
    Race.runConcurrently(
        keys.size(), i -> createAdmission().configure(Map.of(keys.get(i), i < 2 ? "9h" : "0")));
    Admission waiter = createAdmission();
    assertThat(keys.stream().map(waiter.settings().values().texts()::get))
        .containsExactly("9h", "9h", "0", "0");
    Ticket ticket = waiter.enqueue(createRequest("table", 1));
    assertThat(waiter.update()).isFalse();
    Admission operator = createAdmission();
    assertThat(operator.queues().get(0).waiters()).hasSize(1);
    operator.configure(Map.of("small.limit", "1"));
    waitUntil(() -> waiter.update() || ticket.pollLease().isPresent());
    assertThat(operator.queues().get(0).holders()).hasSize(1);
  }

  @Test
  void aDeadServersSlotFreesItself() {
    Admission admission = createAdmission();
    Ticket ticket = admission.enqueue(createRequest("ours", 1L << 30));
    try (ChildJvm other = ChildJvm.start(Holder.class, getAddress())) {
      assertThat(other.readLine()).isEqualTo("held");
      assertThat(admission.update()).isFalse();
    }
    waitUntil(() -> admission.update() || ticket.pollLease().isPresent());
  }

  @Test
  void aServerThatLosesZooKeeperStopsItsWorkAndGoesOnWhenItIsBack() throws Exception {
    Table table = Trips.create(Table.builder(dir.resolve("trips").toString()));
    Trips.writeFiles(table, "ams", 3);
    Jobs.on(table).create("job", Map.of());
    Supplier<List<String>> outcomes =
        () ->
            Jobs.on(table).attempts("job").stream()
                .map(attempt -> attempt.outcome().name())
                .toList();
    AtomicInteger rewrites = new AtomicInteger();
    try (Server server =
        Server.builder()
            .serve(table)
            .coordinator(openCoordinator())
            .rewriters(memory ->
                Trips.createRewriter(
                    memory,
                    (real, task) -> {
                      for (boolean first = rewrites.incrementAndGet() == 1;
                          first;
                          REAL.sleep(Duration.ofMillis(5))) {
                        task.checkCancelled().run();
                      }
                      return real.rewrite(task);
                    }))
            .build()) {
      server.start();
      waitUntil(() -> rewrites.get() == 1);
      zooKeeper.stop();
      waitUntil(() -> outcomes.get().equals(List.of("STOPPED")));
      assertThat(table.timeline().pending()).isEmpty();
      zooKeeper.restart();
      waitUntil(() -> outcomes.get().equals(List.of("STOPPED", "COMPLETED")));
    }
  }

  @Test
  void withoutTheOptionalDependencyTheErrorNamesIt() throws Exception {
    List<URL> jars = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (!entry.matches(".*/(zookeeper|curator|giveway-zookeeper)/.*")) {
        jars.add(Path.of(entry).toUri().toURL());
      }
    }
    try (URLClassLoader loader =
        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Method open =
          loader
              .loadClass(Coordinator.class.getName())
              .getMethod("open", String.class, Duration.class);
      assertThatThrownBy(() -> open.invoke(null, getAddress(), Duration.ofSeconds(20)))
          .cause()
          .hasMessageContaining("needs giveway-zookeeper on the class path");
    }
  }
}
