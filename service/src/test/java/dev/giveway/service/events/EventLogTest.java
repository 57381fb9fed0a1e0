package dev.giveway.service.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.clustering.Clustering;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.service.Server;
import dev.giveway.service.ServerView;
import dev.giveway.service.ServiceScenario;
import dev.giveway.service.Trips;
import dev.giveway.service.publishers.Subscription;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EventLogTest extends ServiceScenario {
  private final List<EventBatch> batches = new ArrayList<>();

  private Delivery.Result sendBatch(Table from, Publisher publisher) {
    return new Delivery(EventLog.on(from), "out", publisher, EventFilter.ALL)
        .sendNext(Duration.ofSeconds(30));
  }

  private void addEvents(EventLog to, int events) {
    to.transact(
        "test events",
        (transaction, emit) -> {
          IntStream.range(0, events)
              .forEach(i ->
                  emit.accept(
                      new Event.Draft(
                          clock.now(),
                          EventType.JOB_PAUSED,
                          Optional.empty(),
                          Optional.of("job"),
                          Map.of())));
          return true;
        });
  }

  private StoragePath getTimelinePath(String name) {
    return table.config().getLayout().getTimelineDirectory().resolve(name);
  }

  @Test
  void cancellationEventsAreCollectedInOrder() {
    Trips.writeFiles(table, "ams", 3);
    InstantTime plan = Clustering.on(table).newPlan().schedule().orElseThrow().time();
    InstantTime write = Trips.upsert(table, "ams0", 9).time().orElseThrow();
    Clustering.on(table).recover();
    log.collect();
    List<Event> events =
        log.after(0).filter(event -> event.instant().equals(Optional.of(plan))).toList();
    assertThat(events)
        .extracting(event -> event.type().word())
        .containsExactly("instant.requested", "cancel.requested", "instant.aborted");
    assertThat(events.get(1).details())
        .containsEntry("requestedBy", write.value())
        .containsKey("reason");
    List<Event> all = log.after(0).toList();
    storage.addBeforeHook((operation, path) -> assertThat(operation).isIn("read", "stat", "names"));
    log.collect();
    assertThat(log.after(0)).isEqualTo(all);
  }

  @Test
  void commitsArchivedBeforeCollectionAreStillReported() {
    table.configure(
        parseSettings("archive.keep=2", "retention=2commits", "housekeeping.min-age=0"));
    Trips.writeFiles(table, "ams", 1);
    List<InstantTime> commits =
        IntStream.range(0, 8)
            .mapToObj(i -> Trips.upsert(table, "ams0", i).time().orElseThrow())
            .toList();
    assertThat(Maintenance.on(table).run().archived()).isNotEmpty();
    log.collect();
    for (InstantTime commit : commits) {
      assertThat(
              log.after(0)
                  .filter(event -> event.instant().equals(Optional.of(commit)))
                  .map(Event::type))
          .containsExactly(
              EventType.INSTANT_REQUESTED, EventType.INSTANT_INFLIGHT, EventType.INSTANT_COMPLETED);
    }
  }

  @Test
  void serverReportsHudiInstantsWithoutJournalEntries() {
    startServer();
    storage.put(getTimelinePath("20270601000000001.commit.requested"), new byte[0]);
    storage.put(getTimelinePath("20270601000000001.inflight"), new byte[0]);
    storage.put(getTimelinePath("20270601000000002.commit.requested"), new byte[0]);
    Stream.of("1", "2")
        .forEach(last ->
            storage.put(TablePaths.HEARTBEATS.resolve("2027060100000000" + last), new byte[0]));
    advanceTime("40s");
    storage.put(getTimelinePath("20270601000000001_20270601000040000.commit"), new byte[0]);
    storage.delete(getTimelinePath("20270601000000002.commit.requested"));
    advanceTime("10s");
    assertThat(
            log.after(0)
                .map(event ->
                    event.instant().orElseThrow().value().substring(16) + event.type().word()))
        .containsExactly(
            "1instant.requested",
            "1instant.inflight",
            "2instant.requested",
            "1instant.completed",
            "2instant.rolled-back");
  }

  @Test
  void everyChangeToAJobIsAnEvent() {
    Trips.writeFiles(table, "ams", 2);
    jobs.create("job", Map.of());
    jobs.alter("job", parseSettings("priority=1"));
    jobs.pause("job");
    jobs.pause("job");
    jobs.resume("job");
    startServer();
    jobs.drop("job");
    assertThat(getEventTypes("job", "attempt"))
        .containsExactly(
            "job.created",
            "job.altered",
            "job.paused",
            "job.resumed",
            "job.run-started",
            "attempt.started",
            "attempt.completed",
            "job.run-completed",
            "job.dropped");
  }

  @Test
  void aLongJournalIsCollectedInSteps() {
    for (int i = 0; i < 1100; i++) {
      table
          .store()
          .getJournal()
          .runTransaction(
              "nothing",
              draft -> {
                draft.requireEntry();
                return true;
              });
      if (i % 400 == 0) {
        Trips.upsert(table, "ams0", i);
      }
    }
    assertThat(getEventTypes()).hasSize(9).doesNotContain("log.gap");
  }

  @Test
  void failedBatchIsResentUnchangedByAnotherProcess() {
    addEvents(log, 3);
    assertThatThrownBy(() ->
            sendBatch(
                table,
                batch -> {
                  batches.add(batch);
                  throw new IOException("no answer");
                }))
        .hasMessageContaining("no answer");
    addEvents(log, 600);
    Table other = openTable(clock.createProcess("other"));
    assertThat(sendBatch(other, batches::add)).isEqualTo(Delivery.Result.TAKEN);
    advanceTime("31s");
    assertThat(Stream.generate(() -> sendBatch(other, batches::add)).limit(4))
        .containsExactly(
            Delivery.Result.MORE,
            Delivery.Result.MORE,
            Delivery.Result.UP_TO_DATE,
            Delivery.Result.UP_TO_DATE);
    assertThat(batches.get(1)).isEqualTo(batches.get(0));
    assertThat(
            batches.stream().skip(1).flatMap(batch -> batch.events().stream()).map(Event::sequence))
        .containsExactlyElementsOf(LongStream.rangeClosed(1, 603).boxed().toList());
  }

  @Test
  void aPublisherThatComesBackGetsItsBacklog() {
    AtomicBoolean down = new AtomicBoolean(true);
    Server server =
        startServer(
            newServerBuilder(clock)
                .publish(
                    new Subscription(
                        "out",
                        batch -> {
                          if (down.get()) {
                            throw new IOException("down");
                          }
                          batches.add(batch);
                        },
                        EventFilter.of(List.of(), List.of("instant.completed")))));
    for (int i = 0; i < 3; i++) {
      Trips.upsert(table, "ams0", i);
      advanceTime("20s");
    }
    assertThat(server.view().publishers().get(0).error().orElseThrow()).contains("down");
    down.set(false);
    advanceTime("6s");
    assertThat(batches.stream().flatMap(batch -> batch.events().stream()).map(Event::sequence))
        .containsExactly(3L, 6L, 9L);
    assertThat(server.view().publishers())
        .containsExactly(new ServerView.PublisherView("out", 0, Optional.empty()));
  }

  @Test
  void onlyTheNewestEventsAreKept() {
    EventLog small = new EventLog(table, 500);
    IntStream.range(0, 8).forEach(i -> addEvents(small, 200));
    assertThat(small.after(0).map(Event::sequence))
        .containsExactlyElementsOf(LongStream.rangeClosed(1001, 1600).boxed().toList());
    assertThat(storage.names(EventLog.DIRECTORY.resolve(small.readHead().orElseThrow().log())))
        .hasSize(3);
  }

  @Test
  void corruptLogIsRecreatedWithNewIds() {
    Trips.writeFiles(table, "ams", 1);
    log.collect();
    sendBatch(table, batches::add);
    storage.put(EventLog.DIRECTORY.resolve("head.json"), new byte[] {'{'});
    jobs.create("job", Map.of());
    sendBatch(table, batches::add);
    assertThat(batches.stream().flatMap(batch -> batch.events().stream()).map(Event::id))
        .hasSize(7)
        .doesNotHaveDuplicates();
  }
}
