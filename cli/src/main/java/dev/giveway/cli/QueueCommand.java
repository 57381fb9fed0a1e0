package dev.giveway.cli;

import dev.giveway.Environment;
import dev.giveway.internal.Internal;
import dev.giveway.internal.commands.Assignments;
import dev.giveway.internal.commands.CommandContext;
import dev.giveway.internal.commands.ExitCodes;
import dev.giveway.internal.commands.Subcommand;
import dev.giveway.internal.commands.output.ByteSize;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.commands.output.TextTable;
import dev.giveway.internal.util.Durations;
import dev.giveway.internal.util.Json;
import dev.giveway.service.ServerSettings;
import dev.giveway.service.admission.Admission;
import dev.giveway.service.admission.Coordinator;
import dev.giveway.service.admission.QueueEntry;
import dev.giveway.service.admission.QueueSettings;
import dev.giveway.service.admission.QueueView;
import dev.giveway.service.admission.Request;
import dev.giveway.service.internal.json.ServiceJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "queue",
    description =
        "Show the limits, holders and waiters of the servers' queues, or change their settings.")
@Internal
final class QueueCommand implements Subcommand {
  @Parameters(
      paramLabel = "KEY=VALUE",
      description =
          "Changes, such as large.limit=2, made all or none. An empty value restores the default.")
  private List<String> assignments = new ArrayList<>();

  @Mixin private CoordinatorOption coordinatorOption;

  @Override
  public int run(CommandContext context) {
    Map<String, String> changes = Assignments.parse(assignments);
    try (Coordinator coordinator = coordinatorOption.open(ServerSettings.DEFAULTS);
        Admission admission = new Admission(coordinator, Environment.system())) {
      Map<String, String> settings =
          (changes.isEmpty() ? admission.settings() : admission.configure(changes))
              .values()
              .texts();
      List<QueueView> views = admission.queues();
      context
          .output()
          .printResult(
              Json.object(
                  "settings", settings, "queues", views.stream().map(ServiceJson::queue).toList()),
              () -> {
                views.forEach(view -> printQueue(view, context.output()));
                Assignments.printSettings(QueueSettings.ALL, settings, context.output());
              });
    }
    return ExitCodes.SUCCESS;
  }

  private static void printQueue(QueueView view, Output output) {
    output.printLine(
        view.lane().word()
            + ": "
            + view.holders().size()
            + (view.enabled() ? " of " + view.limit() + " running, " : " running with no limit, ")
            + view.waiters().size()
            + " waiting");
    TextTable textTable = new TextTable("STATE", "TABLE", "JOB", "SIZE", "MEMORY", "FOR", "SERVER");
    List<QueueEntry> entries =
        Stream.concat(view.holders().stream(), view.waiters().stream()).toList();
    for (QueueEntry entry : entries) {
      Request request = entry.request();
      boolean holds = entry.holds().isPresent();
      textTable.addRow(
          List.of(
              holds ? "running" : request.retry() ? "retry" : "waiting",
              request.table(),
              request.job(),
              new ByteSize(request.cost()),
              holds ? new ByteSize(entry.memoryBytes()) : "-",
              Durations.formatDuration(Duration.between(entry.at(), Environment.system().now())),
              entry.server()));
    }
    if (!entries.isEmpty()) {
      textTable.drainLines(line -> output.printLine("  " + line));
    }
    output.printLine("");
  }
}
