package dev.giveway.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.clustering.Rewriter;
import dev.giveway.format.Setting;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.service.admission.QueueSettings;
import dev.giveway.service.events.Event;
import dev.giveway.service.events.EventFilter;
import dev.giveway.service.jobs.Attempt;
import dev.giveway.service.jobs.JobSetting;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.service.publishers.PublisherFactory;
import dev.giveway.service.publishers.Subscription;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerTest extends ServiceScenario {
  @TempDir Path dir;

  private Table createTableOnDisk(String name) {
    Table made = Trips.create(Table.builder(dir.resolve(name).toString()));
    Trips.writeFiles(made, "ams", 3);
    return made;
  }

  private static void waitUntil(BooleanSupplier condition) {
    for (int i = 0; i < 3000 && !condition.getAsBoolean(); i++) {
      Environment.system().sleep(Duration.ofMillis(20));
    }
    assertThat(condition.getAsBoolean()).isTrue();
  }

  @Test
  void warehouseScanCreatesDefaultJobsAndIgnoresUnadoptedTables() {
    Table deep = createTableOnDisk("sales/eu/trips");
    Table released = createTableOnDisk("theirs");
    released.release();
    Table withoutJobs = createTableOnDisk("dropped");
    Jobs.on(withoutJobs).create("gone", Map.of());
    Jobs.on(withoutJobs).drop("gone");
    try (Server server = Server.builder().serve(dir.toString()).build()) {
      assertThat(server.runOnce(() -> false)).isEmpty();
      assertThat(server.view().tables())
          .extracting(view -> view.jobs().size())
          .containsExactly(0, 2, 0);
      assertThat(server.view().tables().get(2).problems())
          .singleElement()
          .asString()
          .contains("not adopted");
      assertThat(server.view().attempts(deep.storage().location(), "default-clustering"))
          .hasSize(1);
    }
    assertThat(Stream.of(deep, released, withoutJobs).map(each -> each.snapshot().files().size()))
        .containsExactly(1, 3, 3);
    assertThatThrownBy(() -> Server.builder().serve(dir.resolve("theirs").toString()).build())
        .hasMessageContaining("not adopted");
    assertThatThrownBy(() -> Server.builder().serve(dir.resolve("typo").toString()).build())
        .hasMessageContaining("neither a table nor a directory");
  }

  @Test
  void aHungPublisherDelaysNeitherCommitsNorOtherPublishersNorNewTables() {
    CountDownLatch release = new CountDownLatch(1);
    CountDownLatch hung = new CountDownLatch(1);
    List<Event> received = new CopyOnWriteArrayList<>();
    Table first = createTableOnDisk("first");
    try (Server server =
        Server.builder()
            .serve(dir.toString())
            .settings(
                ServerSettings.of(
                    parseSettings("poll=100ms", "poll.warehouse=100ms", "events.interval=100ms"),
                    Map.of()))
            .publish(
                new Subscription(
                    "hung",
                    batch -> {
                      hung.countDown();
                      release.await();
                    },
                    EventFilter.ALL))
            .publish(
                new Subscription(
                    "sound", batch -> received.addAll(batch.events()), EventFilter.ALL))
            .build()) {
      server.start();
      waitUntil(() -> hung.getCount() == 0);
      InstantTime commit = Trips.upsert(first, "ber0", 1).time().orElseThrow();
      Table second = createTableOnDisk("second");
      waitUntil(
          () -> received.stream().anyMatch(event -> event.instant().equals(Optional.of(commit))));
      waitUntil(() ->
          received.stream().anyMatch(event -> event.table().equals(second.storage().location())));
      release.countDown();
    }
  }

  @Test
  void closingStopsTheRewriteAndAbortsItsPlan() {
    Table trips = createTableOnDisk("trips");
    Jobs.on(trips).create("job", Map.of());
    CountDownLatch rewriting = new CountDownLatch(1);
    try (Server server =
        Server.builder()
            .serve(trips)
            .rewriters(memory ->
                Trips.createRewriter(
                    memory,
                    (real, task) -> {
                      rewriting.countDown();
                      while (true) {
                        task.checkCancelled().run();
                        Environment.system().sleep(Duration.ofMillis(5));
                      }
                    }))
            .build()) {
      server.start();
      waitUntil(() -> rewriting.getCount() == 0);
    }
    assertThat(trips.timeline().pending()).isEmpty();
    assertThat(Jobs.on(trips).attempts("job"))
        .singleElement()
        .satisfies(attempt -> assertThat(attempt.outcome().name()).isEqualTo("STOPPED"));
  }

  @Test
  void defaultAttemptStopsForANewJobWhoseFirstRunThenGetsTheFiles() {
    Table trips = createTableOnDisk("trips");
    Jobs stored = Jobs.on(trips);
    Rewriter rewriter =
        task -> {
          if (task.order().columns().isEmpty()) {
            stored.create("own", parseSettings("sort=id"));
            waitUntil(() -> stored.get("own").runs() == 1);
            // Lets the server plan the new run, if it wrongly does so while this plan is pending.
            Environment.system().sleep(Duration.ofMillis(500));
          }
          return Rewriter.parquet().rewrite(task);
        };
    try (Server server =
        Server.builder()
            .serve(trips)
            .settings(ServerSettings.of(parseSettings("poll=100ms"), Map.of()))
            .rewriters(memory -> rewriter)
            .build()) {
      server.start();
      waitUntil(() ->
          stored.list(damaged -> {}).stream().filter(job -> job.lastRun().isPresent()).count()
              == 3);
    }
    assertThat(stored.attempts("own"))
        .map(Attempt::outcome)
        .containsExactly(Attempt.Result.COMPLETED);
    assertThat(stored.attempts("default-clustering"))
        .map(Attempt::outcome)
        .containsExactly(Attempt.Result.STOPPED, Attempt.Result.NOTHING_TO_DO);
  }

  @Test
  void closeReleasesTheSlotOfAnAttemptThatDoesNotStop() {
    Trips.writeFiles(table, "ams", 3);
    jobs.create("job", Map.of());
    Server server = newServerBuilder(clock).build();
    List<Integer> holderCounts = new ArrayList<>();
    Runnable countHolders = () -> holderCounts.add(coordinator.entries().size());
    beforeRewrite =
        task -> {
          countHolders.run();
          server.close();
          countHolders.run();
        };
    server.start();
    advanceTime("1s");
    assertThat(holderCounts).hasSize(2).startsWith(1).endsWith(0);
  }

  @Test
  void closeOnAnInterruptedThreadPublishesTheLastEventsAndEndsItsThreads() {
    Table trips = createTableOnDisk("trips");
    List<Event> received = new CopyOnWriteArrayList<>();
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    Server server =
        Server.builder()
            .serve(trips.storage().location())
            .publish(
                new Subscription(
                    "all",
                    batch -> {
                      threads.add(Thread.currentThread());
                      received.addAll(batch.events());
                    },
                    EventFilter.ALL))
            .build();
    server.start();
    waitUntil(() -> !received.isEmpty());
    InstantTime commit = Trips.upsert(trips, "ber0", 1).time().orElseThrow();

    Thread.currentThread().interrupt();
    try {
      server.close();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }

    assertThat(received).anyMatch(event -> event.instant().equals(Optional.of(commit)));
    waitUntil(() -> threads.stream().noneMatch(Thread::isAlive));
  }

  @Test
  void singlePassThatIsStoppedStillPublishesItsEvents() {
    Table trips = createTableOnDisk("trips");
    List<Event> received = new CopyOnWriteArrayList<>();
    try (Server server =
        Server.builder()
            .serve(trips)
            .publish(
                new Subscription("all", batch -> received.addAll(batch.events()), EventFilter.ALL))
            .build()) {
      server.runOnce(() -> true);
    }
    assertThat(received).isNotEmpty();
  }

  @Test
  void anIdleTableCostsAFewReadsAMinuteAndNoWrite() {
    Trips.writeFiles(table, "ams", 3);
    jobs.create("job", Map.of());
    startServer(
        newServerBuilder(clock).publish(new Subscription("all", batch -> {}, EventFilter.ALL)));
    advanceTime("2m");
    List<String> calls = new ArrayList<>();
    storage.addBeforeHook((operation, path) -> calls.add(operation));
    advanceTime("10m");
    assertThat(calls).hasSizeLessThan(220).isSubsetOf("stat", "read", "names");
  }

  @Test
  void listenerReceivesEachEventAfterTheStartOnce() {
    Trips.writeFiles(table, "ams", 3);
    log.collect();
    List<String> heard = new ArrayList<>();
    startServer(newServerBuilder(clock).listen(event -> heard.add(event.type().word())));
    Trips.upsert(table, "ams0", 5);
    jobs.create("job", parseSettings("every=off"));
    advanceTime("1m");
    assertThat(heard)
        .containsExactly(
            "instant.requested", "instant.inflight", "instant.completed", "job.created");
  }

  @Test
  void theManualHasEverySetting() throws IOException {
    String manual = Files.readString(Path.of("../docs/service.md"));
    List<Setting<?>> all = new ArrayList<>(JobSetting.ALL);
    all.addAll(QueueSettings.ALL);
    all.addAll(ServerSetting.ALL);
    ServiceLoader.load(PublisherFactory.class).forEach(factory -> all.addAll(factory.settings()));
    assertThat(all).extracting(Setting::key).allMatch(key -> manual.contains("`" + key + "`"));
  }

  @Test
  void aSinglePassReportsARunThatFailed() {
    Trips.writeFiles(table, "ams", 3);
    jobs.create("job", parseSettings("retry.max-attempts=2"));
    failRewrites(9);
    assertThat(newServerBuilder(clock).build().runOnce(() -> false))
        .singleElement()
        .asString()
        .contains("job job: The disk is away.");
    assertThat(getOutcomes("job")).containsExactly("FAILED", "FAILED");
    assertThat(newServerBuilder(clock).build().runOnce(() -> false)).isEmpty();
  }

  @Test
  void truncatedTableStaysAdoptedAndGetsItsDefaultJobsAgain() {
    try (Server server =
        startServer(newServerBuilder(clock).settings(ServerSettings.of(Map.of(), Map.of())))) {
      byte[] properties = storage.read(TablePaths.PROPERTIES).orElseThrow();
      storage.names(StoragePath.ROOT).forEach(name -> storage.deleteFolder(StoragePath.of(name)));
      storage.put(TablePaths.PROPERTIES, properties);

      advanceTime("5m");

      assertThat(server.view().tables().get(0).problems()).isEmpty();
      assertThat(server.view().tables().get(0).jobs()).hasSize(2);
    }
  }
}
