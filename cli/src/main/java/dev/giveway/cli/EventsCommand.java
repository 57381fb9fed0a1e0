package dev.giveway.cli;

import dev.giveway.internal.Internal;
import dev.giveway.internal.commands.CommandContext;
import dev.giveway.internal.commands.ExitCodes;
import dev.giveway.internal.commands.TableCommand;
import dev.giveway.internal.commands.output.Console;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.lock.LockTimeoutException;
import dev.giveway.service.events.EventFilter;
import dev.giveway.service.events.EventLog;
import dev.giveway.storage.StorageException;
import dev.giveway.table.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "events",
    sortOptions = false,
    description = "List what has happened to a table's instants, jobs and attempts, oldest first.")
@Internal
final class EventsCommand extends TableCommand {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  @Option(
      names = "--entity",
      split = ",",
      paramLabel = "NAME",
      description = "Only these of instant, cancel, job, attempt, sla and log.")
  private List<String> entities = new ArrayList<>();

  @Option(
      names = "--type",
      split = ",",
      paramLabel = "TYPE",
      description = "Only these types, such as instant.aborted.")
  private List<String> types = new ArrayList<>();

  @Option(
      names = "--after",
      paramLabel = "N",
      description = "Only events after this sequence number.")
  private long after;

  @Option(
      names = "--follow",
      description = "Keep running, and print a line for each event, until Ctrl-C.")
  private boolean follow;

  private boolean printed;
  private boolean collectionFailed;

  @Override
  public int run(Table table, CommandContext context) {
    EventFilter filter = EventFilter.of(entities, types);
    EventLog log = EventLog.on(table);
    Output output = context.output();
    collectEvents(log, context.console());
    printEvents(log, filter, output);
    if (follow) {
      context.repeatUntilStopped(
          POLL_INTERVAL,
          () -> {
            collectEvents(log, context.console());
            printEvents(log, filter, output);
          });
    } else if (!printed && !output.isJson()) {
      output.printLine("There is no such event.");
    }
    output.endElements();
    return ExitCodes.SUCCESS;
  }

  /** A failure is only a warning, so that a read-only user can list the stored events. */
  private void collectEvents(EventLog log, Console console) {
    try {
      log.collect();
      collectionFailed = false;
    } catch (StorageException | LockTimeoutException e) {
      if (!collectionFailed) {
        console.printWarning(
            "The newest events could not be stored, and are left out: " + e.getMessage());
      }
      collectionFailed = true;
    }
  }

  private void printEvents(EventLog log, EventFilter filter, Output output) {
    log.after(after)
        .takeWhile(event -> output.isOpen())
        .forEach(event -> {
          after = event.sequence();
          if (filter.test(event)) {
            printed = true;
            output.printElement(
                output.isJson()
                    ? event.toJson()
                    : event.sequence() + " " + event.time() + " " + event.summary());
          }
        });
    output.flush();
  }
}
