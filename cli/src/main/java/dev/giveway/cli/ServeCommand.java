package dev.giveway.cli;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.commands.Assignments;
import dev.giveway.internal.commands.CommandContext;
import dev.giveway.internal.commands.ExitCodes;
import dev.giveway.internal.commands.SignalHandler;
import dev.giveway.internal.commands.Subcommand;
import dev.giveway.internal.commands.output.Console;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.util.Json;
import dev.giveway.service.Server;
import dev.giveway.service.ServerSettings;
import dev.giveway.service.admission.Coordinator;
import dev.giveway.service.events.Event;
import dev.giveway.service.events.EventType;
import dev.giveway.service.web.Dashboard;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "serve",
    sortOptions = false,
    description = {
      "Run the tables' jobs and publish their events, until SIGTERM or Ctrl-C.",
      "A table that has never had a job is given an hourly clustering job and an hourly maintenance job, unless --set default-jobs=off."
    })
@Internal
final class ServeCommand implements Subcommand {

  @Parameters(
      arity = "1..*",
      paramLabel = "TABLE",
      description = "A table, or a warehouse directory in which to find tables.")
  private List<String> locations;

  @Option(names = "--once", description = "Run what is due, then exit.")
  private boolean once;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A properties file of server and publisher settings.")
  private @Nullable Path config;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "One such setting, which overrides the file. Can be repeated.")
  private List<String> assignments = new ArrayList<>();

  @Mixin private CoordinatorOption coordinatorOption;

  @Mixin private WebOptions web;

  @Override
  public int run(CommandContext context) {
    Map<String, String> properties = config == null ? new HashMap<>() : SettingsFile.read(config);
    properties.putAll(Assignments.parse(assignments));
    ServerSettings settings = ServerSettings.of(properties, System.getenv());
    AtomicLong attemptCount = new AtomicLong();
    Server.Builder builder =
        Server.builder()
            .settings(settings)
            .listen(event -> logEvent(event, context.console(), attemptCount));
    locations.forEach(builder::serve);
    SignalHandler signals = context.signals();
    Optional<Dashboard> dashboard = web.bindIfPortGiven();
    dashboard.ifPresent(builder::listen);
    try (Coordinator coordinator = coordinatorOption.open(settings)) {
      return signals.runInterruptibly(() -> {
        List<GivewayException> failures = List.of();
        int tableCount;
        try (Server server = builder.coordinator(coordinator).build()) {
          // An unreachable coordinator is an error at startup; afterwards the server retries.
          server.view().queues();
          context
              .console()
              .printLine(
                  "Serving "
                      + TextFormatter.formatCount(server.view().tables().size(), "table")
                      + ".");
          dashboard.ifPresent(shown -> {
            shown.show(server.view());
            context.console().printLine("The page is at " + shown.uri());
          });
          if (once) {
            failures = server.runOnce(signals::isStopRequested);
            signals.throwIfCancelled();
          } else {
            server.start();
            signals.awaitStopRequest();
          }
          tableCount = server.view().tables().size();
        }
        return printSummary(context, tableCount, attemptCount.get(), failures);
      });
    } finally {
      dashboard.ifPresent(Dashboard::close);
    }
  }

  private int printSummary(
      CommandContext context, int tableCount, long attemptCount, List<GivewayException> failures) {
    failures.forEach(context.console()::printError);
    context
        .output()
        .printResult(
            Json.object(
                "tables",
                tableCount,
                "attempts",
                attemptCount,
                "failures",
                failures.stream().map(Throwable::getMessage).toList()),
            once && attemptCount == 0 && failures.isEmpty()
                ? (tableCount == 0
                    ? "No table was found."
                    : "Nothing was due. `giveway job list` says what comes next.")
                : (once ? "Finished" : "Stopped")
                    + " after "
                    + TextFormatter.formatCount(attemptCount, "attempt")
                    + ".");
    return failures.stream()
        .mapToInt(failure -> ExitCodes.of(failure.code()))
        .min()
        .orElse(ExitCodes.SUCCESS);
  }

  /** Logs finished attempts, created jobs and missed SLAs. */
  private static void logEvent(Event event, Console console, AtomicLong attemptCount) {
    boolean ended = event.type().endsAttempt();
    attemptCount.addAndGet(ended ? 1 : 0);
    if (ended || event.type() == EventType.JOB_CREATED || event.type().word().endsWith("-missed")) {
      console.printLine(event.time() + " " + event.table() + " " + event.summary());
    }
  }
}
