package dev.giveway.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import dev.giveway.service.Trips;
import dev.giveway.service.admission.Admission;
import dev.giveway.service.admission.Coordinator;
import dev.giveway.service.events.Event;
import dev.giveway.service.events.EventLog;
import dev.giveway.service.events.EventType;
import dev.giveway.service.jobs.Attempt;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.table.Table;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.timeline.TableInstant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three server processes share 50 tables that are being written to, and are killed at random. */
class FleetSoak {
  private static final Environment REAL = Environment.system();
  private static final int TABLES = 50;
  private static final Duration FAULT_DURATION =
      Duration.ofSeconds(Long.getLong("fleet.seconds", 90));

  @TempDir Path dir;

  private final long seed = Long.getLong("fleet.seed", 1);
  private final List<Table> tables = new ArrayList<>();
  private final List<Map<String, Long>> written = new ArrayList<>();
  private final List<ChildJvm> servers = new ArrayList<>();

  @Test
  void nothingIsLostOrDuplicatedAndEveryTableEndsClustered() throws Exception {
    createTables();
    try (TestingServer zooKeeper =
        LoopbackZooKeeper.start(Files.createDirectory(dir.resolve("zookeeper")), 1000)) {
      String address = "zookeeper://" + zooKeeper.getConnectString() + "/giveway";
      try (Coordinator coordinator = Coordinator.open(address, Duration.ofSeconds(20))) {
        new Admission(coordinator, REAL)
            .configure(
                Map.of(
                    "threshold",
                    "16KB",
                    "small.limit",
                    "" + FleetServer.SMALL_LIMIT,
                    "small.memory",
                    "80MB",
                    "large.limit",
                    "1",
                    "large.memory",
                    "" + FleetServer.LARGE_MEMORY));
      }
      Supplier<ChildJvm> starter = () -> ChildJvm.start(FleetServer.class, dir.toString(), address);
      try {
        Stream.generate(starter).limit(3).forEach(servers::add);
        Duration end = REAL.elapsed().plus(FAULT_DURATION);
        CompletableFuture<Integer> writes =
            CompletableFuture.supplyAsync(() -> writeUntil(end), task -> new Thread(task).start());
        Random random = new Random(seed);
        int kills = 0;
        for (; REAL.elapsed().compareTo(end) < 0; kills++) {
          REAL.sleep(Duration.ofMillis(4000 + random.nextInt(6000)));
          int victim = random.nextInt(servers.size());
          servers.get(victim).kill();
          servers.set(victim, starter.get());
        }
        System.out.println("Seed " + seed + ": " + writes.get() + " writes, " + kills + " kills");
        waitUntilIdle();
      } finally {
        servers.forEach(ChildJvm::kill);
      }
    }
    verifyResults();
  }

  private void createTables() {
    for (int i = 0; i < TABLES; i++) {
      Table table = Trips.create(Table.builder(dir.resolve("lake/t" + i).toString()));
      table.configure(Map.of("heartbeat.timeout", "15s", "lock.lease", "4s", "abort.grace", "5s"));
      Trips.writeFiles(table, "ams", i % 3 == 0 ? 10 : 2);
      Jobs.on(table)
          .create("cluster", Map.of("sort", "fare", "every", "20s", "retry.delay", "500ms"));
      Jobs.on(table).create("maintain", Map.of("kind", "maintenance", "every", "60s"));
      tables.add(table);
      written.add(new HashMap<>(Trips.readFares(table)));
    }
  }

  /**
   * Half of the writes go to a table with a pending plan, if there is one. Any failure fails the
   * test.
   */
  private int writeUntil(Duration end) {
    Random random = new Random(seed + 1);
    int writes = 0;
    for (; REAL.elapsed().compareTo(end) < 0; writes++) {
      int any = random.nextInt(TABLES);
      int index =
          random.nextBoolean()
              ? any
              : IntStream.range(0, TABLES)
                  .filter(i -> !tables.get(i).timeline().pending().isEmpty())
                  .findFirst()
                  .orElse(any);
      String id = "ams" + (index != any || random.nextBoolean() ? random.nextInt(2) : 100 + writes);
      Trips.upsert(tables.get(index), id, writes);
      written.get(index).put(id, (long) writes);
      REAL.sleep(Duration.ofMillis(100));
    }
    return writes;
  }

  private void waitUntilIdle() {
    waitUntilEmpty(
        "tables that are not clustered",
        () ->
            tables.stream()
                .filter(table ->
                    table.snapshot().files().size() > 1 || !table.timeline().pending().isEmpty())
                .map(table ->
                    table.storage().location() + " " + Jobs.on(table).get("cluster").notes())
                .toList());
    tables.forEach(table -> Stream.of("cluster", "maintain").forEach(Jobs.on(table)::pause));
    waitUntilEmpty(
        "events that were not delivered",
        () -> {
          Set<String> delivered = Set.copyOf(readLines("events.jsonl"));
          tables.forEach(table -> EventLog.on(table).collect());
          return tables.stream()
              .flatMap(table -> EventLog.on(table).after(0))
              .map(Event::toJson)
              .filter(event -> !delivered.contains(event))
              .toList();
        });
  }

  private void verifyResults() {
    List<String> rewrites = readLines("rewrites");
    assertThat(rewrites)
        .doesNotContain("over the limit")
        .anyMatch(line -> line.startsWith("large"))
        .anyMatch(line -> line.startsWith("small"));
    assertThat(rewrites.stream().map(line -> line.split(" ", 2)[1]))
        .as("plans that were rewritten")
        .doesNotHaveDuplicates();
    Map<Attempt.Result, Long> outcomes = new TreeMap<>();
    Set<String> owners = new HashSet<>();
    for (int i = 0; i < TABLES; i++) {
      Table table = tables.get(i);
      assertThat(Trips.readFares(table)).isEqualTo(written.get(i));
      List<Event> events = EventLog.on(table).after(0).toList();
      assertThat(
              events.stream()
                  .filter(event -> event.type() == EventType.INSTANT_COMPLETED)
                  .map(event -> event.instant().orElseThrow()))
          .doesNotHaveDuplicates()
          .containsAll(table.timeline().commits().stream().map(TableInstant::time).toList());
      for (Attempt attempt : Jobs.on(table).attempts("cluster")) {
        outcomes.merge(attempt.outcome(), 1L, Long::sum);
        owners.add(attempt.server());
        if (attempt.outcome() == Attempt.Result.FAILED) {
          System.out.println(attempt);
        }
      }
    }
    System.out.println(
        rewrites.size()
            + " rewrites on "
            + owners.size()
            + " servers, "
            + readLines("events.jsonl").size()
            + " deliveries, "
            + outcomes);
    assertThat(outcomes).containsKeys(Attempt.Result.COMPLETED, Attempt.Result.GAVE_WAY);
  }

  private static void waitUntilEmpty(String description, Supplier<List<String>> remaining) {
    Duration end = REAL.elapsed().plusMinutes(5);
    List<String> last = remaining.get();
    for (; !last.isEmpty() && REAL.elapsed().compareTo(end) < 0; last = remaining.get()) {
      REAL.sleep(Duration.ofSeconds(2));
    }
    assertThat(last).as(description).isEmpty();
  }

  private List<String> readLines(String file) {
    try {
      return Files.readAllLines(dir.resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
