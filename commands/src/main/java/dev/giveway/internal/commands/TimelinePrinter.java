package dev.giveway.internal.commands;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.giveway.GivewayException;
import dev.giveway.internal.commands.output.Color;
import dev.giveway.internal.commands.output.Console;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.commands.output.TextTable;
import dev.giveway.internal.inspection.InflightTimes;
import dev.giveway.internal.inspection.InstantDetails;
import dev.giveway.internal.inspection.TimelineEntry;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.util.Durations;
import dev.giveway.internal.util.Json;
import dev.giveway.table.Table;
import dev.giveway.timeline.State;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** Prints timeline entries in one or more batches, and warns of corrupt files. */
final class TimelinePrinter {
  private static final int MAX_TEXT_LENGTH = 240;

  private final Output output;
  private final Console console;
  private final Table table;
  private final ZoneId zone;
  private final TextTable textTable =
      new TextTable(
          "Instant",
          "Action",
          "State",
          "Requested Time",
          "Inflight Time",
          "Completed Time",
          "Details");
  private Optional<String> historyError = Optional.empty();

  @JsonInclude(JsonInclude.Include.NON_ABSENT)
  private record JsonEntry(@JsonUnwrapped TimelineEntry entry, Optional<String> damagedHistory) {}

  TimelinePrinter(CommandContext context, Table table, ZoneId zone) {
    this.table = table;
    this.output = context.output();
    this.console = context.console();
    this.zone = zone;
  }

  /** A history file belongs to no instant, so the first JSON entry reports {@code cause}. */
  void reportUnreadableHistory(GivewayException cause) {
    historyError = Optional.ofNullable(cause.getMessage());
    console.printWarning("Hudi's archived instants are left out. " + cause.getMessage());
  }

  void print(List<InstantDetails> instants) {
    if (!instants.isEmpty()) {
      InflightTimes inflight = new InflightTimes(table);
      instants.forEach(instant -> addEntry(instant, inflight.findInflightTime(instant)));
    }
    if (!output.isJson()) {
      textTable.print(output);
    }
    output.flush();
    instants.forEach(instant ->
        instant
            .corruptFiles()
            .forEach(file -> console.printWarning(String.valueOf(file.getMessage()))));
  }

  private void addEntry(InstantDetails instant, Optional<Instant> inflightAt) {
    if (output.isJson()) {
      output.printElement(
          Json.toText(new JsonEntry(TimelineEntry.of(instant, inflightAt), historyError)));
      historyError = Optional.empty();
    } else {
      textTable.addRow(
          List.of(
              instant.time(),
              instant.action(),
              Color.of(instant.state()),
              Times.formatTimestamp(instant.toTimestamp(instant.time()), zone),
              Times.formatTimestamp(inflightAt, zone),
              Times.formatTimestamp(instant.completionTime().flatMap(instant::toTimestamp), zone),
              (instant.corruptFiles().isEmpty() ? Color.PLAIN : Color.BAD)
                  .apply(formatDetails(instant))));
    }
  }

  /** The summary, and for a pending instant its age, owner and heartbeat. */
  private static String formatDetails(InstantDetails instant) {
    String summary = truncate(instant.formatSummary());
    if (!instant.state().isPending()) {
      return instant.archived() ? "(archived) " + summary : summary;
    }
    return (summary.isEmpty() ? "" : summary + "; ")
        + instant.age().map(age -> Durations.formatDuration(age) + " old").orElse("pending")
        + instant.findOwner().map(owner -> ", " + truncate(owner)).orElse("")
        + (instant.state() == State.INFLIGHT ? ", heartbeat " + instant.formatHeartbeat() : "");
  }

  static String truncate(String text) {
    return TextFormatter.truncate(text, MAX_TEXT_LENGTH);
  }
}
