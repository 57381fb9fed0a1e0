package dev.giveway.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.service.events.Event;
import dev.giveway.service.events.EventFilter;
import dev.giveway.service.jobs.Attempt;
import dev.giveway.service.jobs.Job;
import dev.giveway.service.publishers.Subscription;
import dev.giveway.storage.StorageException;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.ManualEnvironment;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Cuts a server off from storage after each journal entry that a run makes. */
class RestartTest {
  @Test
  void anotherServerFinishesTheRunFromEveryStoredState() {
    int entries = 0;
    while (new Case().survives(entries, true)) {
      entries++;
    }
    assertThat(entries).isGreaterThan(8);
  }

  @Test
  void theSameServerFinishesTheRunAfterAnOutageAtEveryStoredState() {
    int entries = 0;
    while (new Case().survives(entries, false)) {
      entries++;
    }
    assertThat(entries).isGreaterThan(8);
  }

  private static final class Case extends ServiceScenario {
    /** Returns false once the run needs no more entries than this. */
    boolean survives(int entries, boolean dies) {
      Trips.writeFiles(table, "ams", 3);
      Map<String, Long> fares = Trips.readFares(table);
      Map<String, String> settings =
          jobs.create("job", parseSettings("sort=fare", "target-size=7MB")).settings().texts();
      Set<String> delivered = new HashSet<>();
      Subscription all =
          new Subscription(
              "all",
              batch -> batch.events().forEach(event -> delivered.add(event.id())),
              EventFilter.ALL);

      AtomicInteger left = new AtomicInteger(entries);
      AtomicBoolean down = new AtomicBoolean();
      HookedStorage failing = new HookedStorage(storage);
      failing.addAfterHook((operation, path) -> {
        if (operation.equals("createIfAbsent")
            && path.value().contains("journal")
            && left.getAndDecrement() == 0) {
          down.set(true);
        }
      });
      failing.addBeforeHook((operation, path) -> {
        if (down.get()) {
          throw new StorageException("Storage is away.", null);
        }
      });
      ManualEnvironment first = clock.createProcess("first");
      startServer(
          Server.builder()
              .environment(first)
              .executor(Runnable::run)
              .publish(all)
              .serve(
                  Table.builder(failing)
                      .environment(first)
                      .housekeeping(Housekeeping.NONE)
                      .open()));
      advanceTime("10s");
      if (!down.get()) {
        return false;
      } else if (dies) {
        first.kill();
        startServer(newServerBuilder(clock.createProcess("second")).publish(all));
      } else {
        down.set(false);
      }
      advanceTime("6m");

      String where = "after entry " + entries + ": " + jobs.attempts("job");
      assertThat(countFiles()).as(where).isEqualTo(1);
      assertThat(Trips.readFares(table)).isEqualTo(fares);
      assertThat(table.timeline().pending()).as(where).isEmpty();
      Job job = jobs.get("job");
      assertThat(job.phase(clock.now())).as(where).isEqualTo(Job.Phase.IDLE);
      assertThat(job.lastRun().orElseThrow().error()).as(where).isEmpty();
      assertThat(job.runs()).isEqualTo(1);
      assertThat(job.settings().texts()).isEqualTo(settings);
      assertThat(jobs.attempts("job")).extracting(Attempt::number).doesNotHaveDuplicates();
      log.collect();
      assertThat(log.after(0).map(Event::id))
          .as(where)
          .containsExactlyInAnyOrderElementsOf(delivered);
      return true;
    }
  }
}
