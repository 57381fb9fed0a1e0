package dev.giveway.service;

import dev.giveway.clustering.RewriteTask;
import dev.giveway.internal.util.Durations;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.service.admission.Admission;
import dev.giveway.service.admission.Coordinator;
import dev.giveway.service.events.EventFilter;
import dev.giveway.service.events.EventLog;
import dev.giveway.service.jobs.Attempt;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.storage.StorageException;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table in memory, and servers that do all their work on the thread that moves the clock. */
public abstract class ServiceScenario {
  protected final ManualEnvironment clock = new ManualEnvironment();
  protected final HookedStorage storage = new HookedStorage(new MemoryStorage(clock));
  protected final Table table = Trips.create(Table.builder(storage).environment(clock));
  protected final Jobs jobs = Jobs.on(table);
  protected final EventLog log = EventLog.on(table);
  protected final Coordinator coordinator = Coordinator.inProcess();
  protected final Admission queues = new Admission(coordinator, clock);

  /** Runs before each rewrite. */
  protected Consumer<RewriteTask> beforeRewrite = task -> {};

  protected final List<RewriteSettings> rewrites = new ArrayList<>();

  protected static Map<String, String> parseSettings(String... assignments) {
    return Stream.of(assignments)
        .map(text -> text.split("=", 2))
        .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));
  }

  protected Table openTable(ManualEnvironment process) {
    return Table.builder(storage).environment(process).housekeeping(Housekeeping.NONE).open();
  }

  protected Server.Builder newServerBuilder(ManualEnvironment process) {
    return Server.builder()
        .environment(process)
        .executor(Runnable::run)
        .coordinator(coordinator)
        .settings(ServerSettings.of(parseSettings("default-jobs=off"), Map.of()))
        .rewriters(memory ->
            Trips.createRewriter(
                memory,
                (real, task) -> {
                  rewrites.add(memory);
                  beforeRewrite.accept(task);
                  return real.rewrite(task);
                }))
        .serve(openTable(process));
  }

  protected Server startServer() {
    return startServer(newServerBuilder(clock));
  }

  protected Server startServer(Server.Builder builder) {
    Server server = builder.build();
    server.start();
    advanceTime("500ms");
    return server;
  }

  protected void advanceTime(String duration) {
    clock.advance(Durations.parseDuration(duration));
  }

  protected List<String> getOutcomes(String job) {
    return jobs.attempts(job).stream().map(attempt -> attempt.outcome().name()).toList();
  }

  protected Attempt getAttempt(String job, int index) {
    return jobs.attempts(job).get(index);
  }

  protected List<String> getEventTypes(String... entities) {
    log.collect();
    return log.after(0)
        .filter(EventFilter.of(List.of(entities), List.of()))
        .map(event -> event.type().word())
        .toList();
  }

  protected int countFiles() {
    return table.snapshot().files().size();
  }

  protected void failRewrites(int times) {
    AtomicInteger left = new AtomicInteger(times);
    beforeRewrite =
        task -> {
          if (left.getAndDecrement() > 0) {
            throw new StorageException("The disk is away.", null);
          }
        };
  }
}
