package dev.giveway.service.web;

import dev.giveway.Environment;
import dev.giveway.internal.DaemonThreads;
import dev.giveway.internal.inspection.FileSizes;
import dev.giveway.maintenance.Doctor;
import dev.giveway.maintenance.Finding;
import dev.giveway.service.ServerView;
import dev.giveway.service.admission.QueueView;
import dev.giveway.table.Table;
import dev.giveway.timeline.Timeline;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;

/** Each table's cached values, and the executors that load them. Thread-safe. */
final class TableStateCache implements AutoCloseable {
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final ServerView view;
  private final Environment environment;
  private final MeterRegistry registry;
  private final Instant started;
  private final Map<String, TableState> statesByLocation = new HashMap<>();
  private final AsyncCachedValue<List<QueueView>> queues;

  // Health and sizes list every partition, and must not block the timelines or each other.
  private final ExecutorService pageExecutor = createExecutor(4);
  private final ExecutorService metricsExecutor = createExecutor(4);
  private final ExecutorService doctorExecutor = createExecutor(2);
  private final ExecutorService listingExecutor = createExecutor(1);

  /** One table's cached values. */
  record TableState(
      Table table,
      AsyncCachedValue<Response> activeChart,
      AsyncCachedValue<Response> fullChart,
      AsyncCachedValue<Response> sizes,
      AsyncCachedValue<List<Finding>> health,
      AsyncCachedValue<Timeline> metrics) {}

  TableStateCache(ServerView view, Environment environment, MeterRegistry registry) {
    this.view = view;
    this.environment = environment;
    this.registry = registry;
    this.started = environment.now();
    this.queues = new AsyncCachedValue<>(environment, pageExecutor, Duration.ZERO, view::queues);
  }

  private static ExecutorService createExecutor(int threadCount) {
    return DaemonThreads.newFixedPool("giveway-web", threadCount);
  }

  ServerView getView() {
    return view;
  }

  AsyncCachedValue<List<QueueView>> getQueues() {
    return queues;
  }

  /** The open tables by location. Evicts those that the server has dropped. */
  synchronized Map<String, TableState> getTableStates() {
    Map<String, Table> open = new HashMap<>();
    view.tables()
        .forEach(served -> served.table().ifPresent(table -> open.put(served.location(), table)));
    for (Map.Entry<String, TableState> entry : Map.copyOf(statesByLocation).entrySet()) {
      String location = entry.getKey();
      if (!entry.getValue().table().equals(open.get(location))) {
        statesByLocation.remove(location);
        registry.getMeters().stream()
            .filter(meter -> location.equals(meter.getId().getTag("table")))
            .forEach(registry::remove);
      }
    }
    open.forEach((location, table) ->
        statesByLocation.computeIfAbsent(location, absent -> createTableState(location, table)));
    return Map.copyOf(statesByLocation);
  }

  private TableState createTableState(String location, Table table) {
    TimelineChartData active = new TimelineChartData(table, false);
    TimelineChartData archived = new TimelineChartData(table, true);
    AsyncCachedValue<Timeline> metrics =
        new AsyncCachedValue<>(
            environment,
            metricsExecutor,
            Duration.ZERO,
            new TableMetrics(table, location, started, registry)::update);
    Gauge.builder(
            "giveway.table.readable",
            () -> metrics.getLatest().flatMap(AsyncCachedValue.Result::value).isPresent() ? 1 : 0)
        .description("1 if the table's figures could be read at the last try")
        .tag("table", location)
        .register(registry);
    return new TableState(
        table,
        new AsyncCachedValue<>(
            environment, pageExecutor, SECOND, () -> Response.ofJson(200, active.readChart())),
        new AsyncCachedValue<>(
            environment, pageExecutor, SECOND, () -> Response.ofJson(200, archived.readChart())),
        new AsyncCachedValue<>(
            environment,
            listingExecutor,
            Duration.ofSeconds(30),
            () -> Response.ofJson(200, FileSizes.groupByPartition(table.liveFiles().baseFiles()))),
        new AsyncCachedValue<>(
            environment, doctorExecutor, Duration.ofMinutes(1), () -> Doctor.on(table).examine()),
        metrics);
  }

  @Override
  public void close() {
    List.of(pageExecutor, metricsExecutor, doctorExecutor, listingExecutor)
        .forEach(ExecutorService::shutdownNow);
  }
}
