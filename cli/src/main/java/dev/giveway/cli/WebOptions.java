package dev.giveway.cli;

import dev.giveway.GivewayException;
import dev.giveway.service.web.Dashboard;
import dev.giveway.service.web.WebSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The listen address of the web page. */
final class WebOptions {
  @Option(
      names = "--port",
      paramLabel = "N",
      description = "Serve the web page, /metrics and /health on this port; 0 is any free one.")
  private @Nullable Integer port;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description =
          "The address to listen on. Default: 127.0.0.1. Any but loopback needs a token in GIVEWAY_WEB_TOKEN.")
  private @Nullable String address;

  @Option(
      names = "--allow-host",
      paramLabel = "NAME",
      description =
          "A host name under which the page is reached, besides localhost. Can be repeated.")
  private List<String> hosts = new ArrayList<>();

  /** Returns empty without {@code --port}. */
  Optional<Dashboard> bindIfPortGiven() {
    if (port == null && (address != null || !hosts.isEmpty())) {
      throw GivewayException.refused(
          "--bind and --allow-host are for the web page, which needs --port.");
    }
    return port == null ? Optional.empty() : Optional.of(bind());
  }

  Dashboard bind() {
    // Timeouts in seconds. By default the JDK's server never disconnects a stalled client.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "120");
    return Dashboard.bind(
        new WebSettings(
            Objects.requireNonNullElse(address, "127.0.0.1"),
            Objects.requireNonNullElse(port, 0),
            hosts,
            System.getenv()));
  }
}
