package dev.giveway.service;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.clustering.Rewriter;
import dev.giveway.internal.text.Texts;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.service.admission.Admission;
import dev.giveway.service.admission.Coordinator;
import dev.giveway.service.admission.QueueView;
import dev.giveway.service.jobs.Attempt;
import dev.giveway.service.jobs.Fault;
import dev.giveway.service.jobs.Job;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.service.jobs.RetryDecider;
import dev.giveway.service.publishers.Subscription;
import dev.giveway.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/**
 * Serves tables: runs their jobs, recovers dead processes' pending instants, and publishes their
 * events. All of its durable state is stored with the tables, so it can be killed at any point, and
 * any number of servers can share them.
 *
 * <pre>{@code
 * try (Server server = Server.builder().serve("s3://lake").build()) {
 *   server.start();
 *   awaitShutdown();
 * }
 * }</pre>
 */
public final class Server implements AutoCloseable {
  private static final Duration TICK_INTERVAL = Duration.ofMillis(250);
  private static final Duration WAIT_POLL_INTERVAL = Duration.ofMillis(20);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);
  private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(5);

  private final ServerContext context;
  private final ServedTables tables;
  private final BackgroundTask scanTask = new BackgroundTask("The search for tables");
  private final BackgroundTask admissionTask = new BackgroundTask("Admission");
  private final AtomicInteger pendingWakeCount = new AtomicInteger();
  private volatile Environment.Timer timer = () -> {};
  private volatile Duration nextScan;
  private volatile boolean idle;
  private volatile boolean flushed;

  private Server(Builder builder) {
    this.context =
        new ServerContext(
            builder, new Admission(builder.coordinator, builder.environment), this::runScheduler);
    this.nextScan = context.getDeadlineAfter(context.settings.get(ServerSetting.SCAN));
    this.tables = new ServedTables(context, builder.tables, builder.locations);
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Starts the work in the background. Call this or {@link #runOnce}, once. */
  public void start() {
    timer = context.environment.every(TICK_INTERVAL, this::runScheduler);
    runScheduler();
  }

  /**
   * Runs what is due, with the retries that come within a minute, and publishes the events.
   *
   * @param stop ends the wait early once it is true
   * @return what failed, with {@link GivewayException.Code#CONFLICT} for work that was only
   *     cancelled
   */
  public List<GivewayException> runOnce(BooleanSupplier stop) {
    context.dueBy = Optional.of(Instant.MIN);
    tables.getAll().forEach(ServedTable::flush);
    waitUntil(tables::areIdle, stop);
    context.dueBy = Optional.of(context.environment.now());
    start();
    waitUntil(() -> idle && tables.areIdle(), stop);
    timer.close();
    flushEvents(stop);
    flushed = !stop.getAsBoolean();
    return collectFailures();
  }

  public ServerView view() {
    return new View();
  }

  /**
   * Stops running attempts, which abort their plans, publishes the last events, and releases its
   * slots, threads and tables. It waits a bounded time, also on an interrupted thread. Work that
   * has not stopped by then is interrupted, and recovered as after a kill.
   */
  @Override
  public void close() {
    if (context.stopping) {
      return;
    }
    context.stopping = true;
    timer.close();
    ShutdownSteps.runLogged(
        "wait for running attempts",
        () ->
            waitUntil(
                () -> pendingWakeCount.get() == 0 && tables.areIdle(),
                createTimeout(STOP_TIMEOUT)));
    if (!flushed) {
      ShutdownSteps.runLogged(
          "publish the last events", () -> flushEvents(createTimeout(FLUSH_TIMEOUT)));
    }
    context.executors.interruptAll();
    ShutdownSteps.runLogged("release the queue slots", context.admission::close);
    tables.close();
  }

  /** Never blocks. A concurrent call makes the running one loop again. */
  private void runScheduler() {
    if (pendingWakeCount.getAndIncrement() == 0) {
      int handledCount;
      do {
        handledCount = pendingWakeCount.get();
        try {
          if (!context.stopping) {
            startDueTasks();
          }
        } catch (RuntimeException e) {
          LoggerFactory.getLogger(Server.class)
              .warn("The scheduler failed, and will run again: {}", e.toString(), e);
        }
      } while (pendingWakeCount.addAndGet(-handledCount) > 0);
    }
  }

  private void startDueTasks() {
    Instant now = context.environment.now();
    Duration elapsed = context.environment.elapsed();
    if (tables.hasWarehouses() && context.dueBy.isEmpty() && context.isExpired(nextScan)) {
      nextScan = context.getDeadlineAfter(context.settings.get(ServerSetting.SCAN));
      scanTask.tryStart(context.executors.unbounded(), tables::scanWarehouses);
    }
    tables.reopenReplacedTables();
    boolean hasPendingWork = false;
    for (ServedTable table : tables.getAll()) {
      hasPendingWork |= table.advance(now, elapsed);
    }
    idle = !hasPendingWork;
    if (!context.admission.isIdle()) {
      AtomicBoolean granted = new AtomicBoolean();
      admissionTask.tryStart(
          context.executors.unbounded(),
          () -> granted.set(context.admission.update()),
          () -> {
            if (granted.get()) {
              runScheduler();
            }
          });
    }
    context.dispatchers.forEach(
        dispatcher -> dispatcher.dispatchIfDue(context.executors.unbounded()));
  }

  private void flushEvents(BooleanSupplier cancelled) {
    Set<ServedTable> unflushedTables = new HashSet<>(tables.getAll());
    unflushedTables.removeIf(table -> table.findTable().isEmpty());
    waitUntil(
        () -> {
          unflushedTables.removeIf(ServedTable::flush);
          return unflushedTables.isEmpty()
              && tables.getAll().stream().noneMatch(ServedTable::isPolling);
        },
        cancelled);
    Set<EventDispatcher> unflushed = new HashSet<>(context.dispatchers);
    waitUntil(
        () -> {
          unflushed.removeIf(dispatcher -> dispatcher.flush(context.executors.unbounded()));
          return unflushed.isEmpty()
              && context.dispatchers.stream().noneMatch(EventDispatcher::isBusy);
        },
        cancelled);
  }

  private List<GivewayException> collectFailures() {
    List<GivewayException> failures = new ArrayList<>();
    Consumer<String> addFailure =
        problem -> failures.add(new GivewayException(GivewayException.Code.FAILED, problem));
    for (ServedTable table : tables.getAll()) {
      if (!tables.isIgnored(table)) {
        table.getView().problems().forEach(addFailure);
      }
      for (Job job : table.getExecutedJobs()) {
        String subject = table.getLocation() + ", job " + job.name() + ": ";
        if (job.isRetrying()) {
          addFailure.accept(
              subject
                  + "An attempt failed, and is tried again after "
                  + job.readyAt().orElseThrow()
                  + ". See `giveway job attempts`.");
        } else if (job.readyAt().isEmpty()) {
          job.lastRun()
              .ifPresent(run ->
                  run.fault()
                      .ifPresent(fault ->
                          failures.add(
                              new GivewayException(
                                  fault == Fault.GAVE_WAY
                                      ? GivewayException.Code.CONFLICT
                                      : GivewayException.Code.FAILED,
                                  subject + run.error().orElse("")))));
        }
      }
    }
    context.dispatchers.forEach(dispatcher -> dispatcher.getView().error().ifPresent(addFailure));
    return failures;
  }

  private BooleanSupplier createTimeout(Duration timeout) {
    Duration end = context.getDeadlineAfter(timeout);
    return () -> context.isExpired(end);
  }

  private void waitUntil(BooleanSupplier condition, BooleanSupplier cancelled) {
    while (!condition.getAsBoolean() && !cancelled.getAsBoolean()) {
      context.environment.sleep(WAIT_POLL_INTERVAL);
    }
  }

  private final class View implements ServerView {
    @Override
    public List<TableView> tables() {
      return tables.getAll().stream().map(ServedTable::getView).toList();
    }

    @Override
    public List<Attempt> attempts(String location, String job) {
      Table table =
          tables
              .findByLocation(location)
              .flatMap(ServedTable::findTable)
              .orElseThrow(
                  () -> Texts.createUnknownNameException("served table", location, List.of()));
      return Jobs.on(table).attempts(job);
    }

    @Override
    public List<QueueView> queues() {
      return context.admission.queues();
    }

    @Override
    public List<PublisherView> publishers() {
      return context.dispatchers.stream().map(EventDispatcher::getView).toList();
    }
  }

  /** Configures a server. Only its tables are required; by default it shares no queues. */
  public static final class Builder {
    final List<EventListener> listeners = new ArrayList<>();
    final List<Subscription> subscriptions = new ArrayList<>();
    Environment environment = Environment.system();
    ServerSettings settings = ServerSettings.DEFAULTS;
    RetryDecider decider = RetryDecider.DEFAULT;
    Function<RewriteSettings, Rewriter> rewriters = Rewriter::parquet;
    Optional<ServerExecutors> threads = Optional.empty();

    private final List<String> locations = new ArrayList<>();
    private final List<Table> tables = new ArrayList<>();
    private Coordinator coordinator = Coordinator.inProcess();

    private Builder() {}

    /** Adds a table, or a warehouse directory in which tables are found as they appear. */
    public Builder serve(String location) {
      locations.add(location);
      return this;
    }

    /** Adds a table that the caller opened, and that the caller closes. */
    public Builder serve(Table table) {
      tables.add(table);
      return this;
    }

    public Builder settings(ServerSettings other) {
      settings = other;
      return this;
    }

    /** Shares the queues with other servers. The caller closes the coordinator. */
    public Builder coordinator(Coordinator other) {
      coordinator = other;
      return this;
    }

    public Builder publish(Subscription subscription) {
      subscriptions.add(subscription);
      return this;
    }

    public Builder listen(EventListener listener) {
      listeners.add(listener);
      return this;
    }

    public Builder deciding(RetryDecider other) {
      decider = other;
      return this;
    }

    /**
     * Replaces {@link Rewriter#parquet(RewriteSettings)}. The settings carry the lease's memory.
     */
    public Builder rewriters(Function<RewriteSettings, Rewriter> factory) {
      rewriters = factory;
      return this;
    }

    /** Replaces the clock, randomness and timers. */
    public Builder environment(Environment other) {
      environment = other;
      return this;
    }

    /** Runs all background work on one executor, in place of the server's own threads. */
    Builder executor(Executor executor) {
      threads = Optional.of(new ServerExecutors(executor, executor, executor, List.of()));
      return this;
    }

    /** Finds the tables, and rejects a named one that Giveway may not change. Nothing runs yet. */
    public Server build() {
      return new Server(this);
    }
  }
}
