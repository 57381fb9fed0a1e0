package dev.giveway.cli;

import dev.giveway.internal.Internal;
import dev.giveway.internal.commands.CommandContext;
import dev.giveway.internal.commands.ExitCodes;
import dev.giveway.internal.commands.TableCommand;
import dev.giveway.internal.util.Json;
import dev.giveway.service.web.Dashboard;
import dev.giveway.table.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "ui",
    sortOptions = false,
    description = {
      "Show a table in a web page, until SIGTERM or Ctrl-C.",
      "It works on any table, runs no jobs and writes nothing. Without --port it takes a free one."
    })
@Internal
final class UiCommand extends TableCommand {

  @Mixin private WebOptions web;

  @Override
  public int run(Table table, CommandContext context) {
    return context
        .signals()
        .runInterruptibly(() -> {
          try (Dashboard dashboard = web.bind()) {
            dashboard.show(table);
            context
                .output()
                .printResult(
                    Json.object("url", dashboard.uri().toString()),
                    "The page is at " + dashboard.uri());
            context.output().flush();
            context.signals().awaitStopRequest();
          }
          return ExitCodes.SUCCESS;
        });
  }
}
