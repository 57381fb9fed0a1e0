package dev.giveway.service.web;

import dev.giveway.service.admission.Lane;
import dev.giveway.service.admission.QueueEntry;
import dev.giveway.service.admission.QueueView;
import dev.giveway.service.events.Event;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The Prometheus metrics: each table's {@link TableMetrics}, and the server's attempts and queues.
 */
final class ServerMetrics {
  /** Well within Prometheus's default timeout. A table that takes longer keeps its last values. */
  private static final Duration SCRAPE_TIMEOUT = Duration.ofSeconds(5);

  final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  void recordEvent(Event event) {
    String outcome = event.type().word().substring(event.entity().length() + 1);
    if (event.type().endsAttempt()) {
      Counter.builder("giveway.attempts")
          .description("Jobs' attempts that have ended")
          .tags("table", event.table(), "outcome", outcome)
          .register(registry)
          .increment();
    }
  }

  Response scrape(TableStateCache cache) {
    Stream<CompletableFuture<Void>> refreshes =
        cache.getTableStates().values().stream().map(tableState -> tableState.metrics().refresh());
    AsyncCachedValue.awaitCompletion(
        CompletableFuture.allOf(
            Stream.concat(Stream.of(cache.getQueues().refresh()), refreshes)
                .toArray(CompletableFuture<?>[]::new)),
        SCRAPE_TIMEOUT);
    for (QueueView queue : getCachedQueues(cache)) {
      registerQueueGauge(
          "giveway.queue.depth",
          "Attempts that wait for a slot",
          cache,
          queue.lane(),
          QueueView::waiters);
      registerQueueGauge(
          "giveway.queue.running",
          "Attempts that hold a slot",
          cache,
          queue.lane(),
          QueueView::holders);
    }
    return new Response(200, "text/plain; version=0.0.4", registry.scrape());
  }

  /** The gauge is NaN while the coordinator cannot be reached. */
  private void registerQueueGauge(
      String name,
      String description,
      TableStateCache cache,
      Lane lane,
      Function<QueueView, List<QueueEntry>> entries) {
    if (registry.find(name).tag("queue", lane.word()).gauge() == null) {
      Gauge.builder(
              name,
              () ->
                  getCachedQueues(cache).stream()
                      .filter(queue -> queue.lane() == lane)
                      .mapToDouble(queue -> entries.apply(queue).size())
                      .findFirst()
                      .orElse(Double.NaN))
          .description(description)
          .tag("queue", lane.word())
          .register(registry);
    }
  }

  private static List<QueueView> getCachedQueues(TableStateCache cache) {
    return cache.getQueues().getLatest().flatMap(AsyncCachedValue.Result::value).orElse(List.of());
  }
}
