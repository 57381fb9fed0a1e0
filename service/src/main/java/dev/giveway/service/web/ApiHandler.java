package dev.giveway.service.web;

import dev.giveway.Environment;
import dev.giveway.internal.inspection.FindingReport;
import dev.giveway.internal.inspection.InstantReport;
import dev.giveway.internal.util.Json;
import dev.giveway.maintenance.Finding;
import dev.giveway.service.ServerView;
import dev.giveway.service.admission.QueueView;
import dev.giveway.service.internal.json.ServiceJson;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The page's JSON endpoints. A table is only ever looked up among those served, never opened. */
final class ApiHandler {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(1);

  private final TableStateCache cache;
  private final Environment environment;

  ApiHandler(TableStateCache cache, Environment environment) {
    this.cache = cache;
    this.environment = environment;
  }

  Response handleRequest(String name, Map<String, String> query) {
    if (name.equals("overview")) {
      return Response.ofJson(200, buildOverview());
    }
    String location = query.getOrDefault("table", "");
    TableStateCache.TableState tableState = cache.getTableStates().get(location);
    if (tableState == null) {
      return Response.ofText(404, "That table is not served here, or cannot be opened.");
    }
    return switch (name) {
      case "timeline" ->
          createResponse(
              query.containsKey("history") ? tableState.fullChart() : tableState.activeChart(),
              Function.identity());
      case "sizes" -> createResponse(tableState.sizes(), Function.identity());
      case "findings" ->
          createResponse(
              tableState.health(),
              findings ->
                  Response.ofJson(200, FindingReport.of(tableState.table(), location, findings)));
      case "instant" ->
          InstantReport.find(tableState.table(), InstantTime.of(query.getOrDefault("time", "")))
              .map(report -> Response.ofJson(200, report))
              .orElseGet(() -> Response.ofText(404, "The table has no such instant."));
      case "jobs" ->
          Response.ofJson(
              200,
              cache.getView().tables().stream()
                  .filter(table -> table.location().equals(location))
                  .flatMap(table -> table.jobs().stream())
                  .map(job -> ServiceJson.job(job, environment.now()))
                  .toList());
      case "attempts" ->
          Response.ofJson(
              200,
              cache.getView().attempts(location, query.getOrDefault("job", "")).stream()
                  .map(ServiceJson::attempt)
                  .toList());
      default -> Response.ofText(404, "There is no such page.");
    };
  }

  /** Reads no storage and names nothing, since health probes send no token. */
  Response getHealth() {
    List<ServerView.TableView> tables = cache.getView().tables();
    long degradedCount = tables.stream().filter(table -> !table.problems().isEmpty()).count();
    boolean down = !tables.isEmpty() && tables.stream().allMatch(table -> table.table().isEmpty());
    return Response.ofJson(
        down ? 503 : 200,
        Json.object("status", down ? "down" : degradedCount > 0 ? "degraded" : "up"));
  }

  private Map<String, Object> buildOverview() {
    Map<String, TableStateCache.TableState> open = cache.getTableStates();
    Optional<AsyncCachedValue.Result<List<QueueView>>> queues = cache.getQueues().get(READ_TIMEOUT);
    return Json.object(
        "now", environment.now().toEpochMilli(),
        "tables",
            cache.getView().tables().stream()
                .map(table ->
                    Json.object(
                        "location",
                        table.location(),
                        "problems",
                        table.problems(),
                        "health",
                        Optional.ofNullable(open.get(table.location()))
                            .flatMap(tableState -> tableState.health().get(Duration.ZERO))
                            .map(ApiHandler::summarizeHealth)))
                .toList(),
        "queues",
            queues.flatMap(AsyncCachedValue.Result::value).orElse(List.of()).stream()
                .map(ServiceJson::queue)
                .toList(),
        "problems",
            Stream.concat(
                    queues.flatMap(AsyncCachedValue.Result::error).stream(),
                    cache.getView().publishers().stream()
                        .flatMap(publisher -> publisher.error().stream()))
                .toList());
  }

  private static Map<String, Object> summarizeHealth(
      AsyncCachedValue.Result<List<Finding>> result) {
    List<Finding> findings = result.value().orElse(List.of());
    long errors =
        findings.stream().filter(finding -> finding.severity() == Finding.Severity.ERROR).count();
    return Json.object(
        "errors",
        errors,
        "warnings",
        findings.size() - errors,
        "failure",
        result.error(),
        "at",
        result.at().toEpochMilli());
  }

  private static <T> Response createResponse(
      AsyncCachedValue<T> cachedValue, Function<T, Response> format) {
    return cachedValue
        .get(READ_TIMEOUT)
        .map(result ->
            result
                .value()
                .map(format)
                .orElseGet(() -> Response.ofText(500, result.error().orElseThrow())))
        .orElse(Response.PENDING);
  }
}
