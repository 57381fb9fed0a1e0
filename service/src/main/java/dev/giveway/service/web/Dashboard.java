package dev.giveway.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.util.Json;
import dev.giveway.service.EventListener;
import dev.giveway.service.ServerView;
import dev.giveway.service.events.Event;
import dev.giveway.table.Table;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves the web page, {@code /metrics} and {@code /health}. It changes nothing.
 *
 * <pre>{@code
 * try (Dashboard page = Dashboard.bind(settings);
 *     Server server = Server.builder().serve("/lake").listen(page).build()) {
 *   page.show(server.view());
 *   server.start();
 *   awaitShutdown();
 * }
 * }</pre>
 */
public final class Dashboard implements EventListener, AutoCloseable {
  private static final Pattern FILE = Pattern.compile("/([a-z]+\\.(html|css|js|svg))");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");
  private static final int MAX_URI_LENGTH = 8192;

  private final WebSettings settings;
  private final HttpServer http;

  /** Bounds the memory of requests that read whole tables. */
  private static final int MAX_CONCURRENT_REQUESTS = 16;

  private final ExecutorService executor =
      Executors.newFixedThreadPool(
          MAX_CONCURRENT_REQUESTS, Thread.ofVirtual().name("giveway-http").factory());
  private final ServerMetrics metrics = new ServerMetrics();
  private volatile @Nullable TableStateCache cache;

  private Dashboard(WebSettings settings, HttpServer http) {
    this.settings = settings;
    this.http = http;
    http.createContext("/", this::handleExchange);
    http.setExecutor(executor);
    http.start();
  }

  /** Binds the port. It responds with 503 until {@code show} is called. */
  public static Dashboard bind(WebSettings settings) {
    try {
      return new Dashboard(settings, HttpServer.create(settings.getAddress(), 0));
    } catch (IOException e) {
      throw GivewayException.refused(
          "The page cannot listen on "
              + settings.getAddress().getHostString()
              + ", port "
              + settings.getAddress().getPort()
              + ": "
              + e.getMessage()
              + ".");
    }
  }

  /** Shows a server's tables, jobs and queues, and counts from now on. Call it once. */
  public void show(ServerView view) {
    cache = new TableStateCache(view, Environment.system(), metrics.registry);
  }

  /** Shows one table with no server. It need not be adopted or writable. */
  public void show(Table table) {
    show(new StandaloneTableView(table));
  }

  /** Where a browser on this machine finds the page. */
  public URI uri() {
    String host =
        settings.getAddress().getAddress().isAnyLocalAddress()
            ? "localhost"
            : settings.getAddress().getAddress().getHostAddress();
    return URI.create(
        "http://"
            + (host.contains(":") ? "[" + host + "]" : host)
            + ":"
            + http.getAddress().getPort()
            + "/");
  }

  @Override
  public void on(Event event) {
    metrics.recordEvent(event);
  }

  private void handleExchange(HttpExchange exchange) throws IOException {
    try (exchange) {
      Response response;
      try {
        response = checkRequest(exchange).orElseGet(() -> routeRequest(exchange.getRequestURI()));
      } catch (RuntimeException e) {
        boolean rejected =
            e instanceof GivewayException known && known.code() == GivewayException.Code.REFUSED;
        response = Response.ofText(rejected ? 400 : 500, Texts.formatError(e));
      }
      response.send(exchange);
    }
  }

  private Optional<Response> checkRequest(HttpExchange exchange) {
    Function<String, String> header =
        name -> String.join(",", exchange.getRequestHeaders().getOrDefault(name, List.of()));
    if (!settings.isHostAllowed(header.apply("Host"))) {
      return Optional.of(
          Response.ofText(
              403,
              "This server does not answer to that host name. Start it with --allow-host NAME."));
    } else if (!exchange.getRequestURI().getPath().equals("/health")
        && !settings.isAuthorized(header.apply("Authorization"))) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"Giveway\"");
      return Optional.of(
          Response.ofText(
              401,
              "Give the server's token as the password, with any user name, or as a bearer token."));
    } else if (!Set.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
      exchange.getResponseHeaders().set("Allow", "GET, HEAD");
      return Optional.of(Response.ofText(405, "This page is read-only."));
    } else if (exchange.getRequestURI().toString().length() > MAX_URI_LENGTH) {
      return Optional.of(
          Response.ofText(414, "An address is limited to " + MAX_URI_LENGTH + " characters."));
    }
    return Optional.empty();
  }

  private Response routeRequest(URI target) {
    TableStateCache currentCache = cache;
    if (currentCache == null) {
      return Response.ofJson(503, Json.object("status", "down"));
    }
    ApiHandler api = new ApiHandler(currentCache, Environment.system());
    String path = target.getPath();
    return switch (path) {
      case "/" -> serveResource("/index.html");
      case "/health" -> api.getHealth();
      case "/metrics" -> metrics.scrape(currentCache);
      default ->
          path.startsWith("/api/")
              ? api.handleRequest(path.substring("/api/".length()), parseQuery(target))
              : serveResource(path);
    };
  }

  private static Map<String, String> parseQuery(URI target) {
    return Stream.of(Objects.toString(target.getRawQuery(), "").split("&", -1))
        .map(pair -> pair.split("=", 2))
        .collect(
            Collectors.toMap(
                pair -> pair[0],
                pair -> pair.length < 2 ? "" : URLDecoder.decode(pair[1], UTF_8),
                (first, second) -> first));
  }

  private static Response serveResource(String path) {
    Matcher name = FILE.matcher(path);
    try (InputStream in =
        name.matches() ? Dashboard.class.getResourceAsStream(name.group(1)) : null) {
      return in == null
          ? Response.ofText(404, "There is no such page.")
          : new Response(
              200,
              Objects.requireNonNull(TYPES.get(name.group(2))),
              new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    http.stop(0);
    executor.shutdownNow();
    Optional.ofNullable(cache).ifPresent(TableStateCache::close);
    metrics.registry.close();
  }
}
