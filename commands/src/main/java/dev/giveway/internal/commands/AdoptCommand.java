package dev.giveway.internal.commands;

import dev.giveway.format.Setting;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.util.Json;
import dev.giveway.table.Table;
import java.time.ZoneId;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "adopt",
    description = {
      "Let Giveway change an existing Hudi table.",
      "Stop its jobs first. Afterwards Hudi's writers need Giveway's jar on their class path, and fail before changing data without it."
    })
final class AdoptCommand extends TableCommand {
  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description =
          "The zone that its writers run in, such as Europe/Paris, if it keeps local times. Default: this machine's.")
  private String zone = "";

  @Option(
      names = "--for-repair",
      description = "Adopt it only to repair and release it. Servers run nothing on it meanwhile.")
  private boolean forRepair;

  @Override
  public int run(Table table, CommandContext context) {
    Optional<ZoneId> requestedZone = Setting.TIMELINE_ZONE.parse(zone);
    boolean changed =
        forRepair
            ? table.adoptForRepair(requestedZone)
            : requestedZone.map(table::adopt).orElseGet(table::adopt);
    ZoneId tableZone = table.zone();
    if (requestedZone
        .filter(requested -> !requested.normalized().equals(tableZone.normalized()))
        .isPresent()) {
      context
          .console()
          .printWarning(
              "--zone had no effect: "
                  + (table.config().keepsUtcTimes()
                      ? "the table keeps its times in UTC."
                      : "the table's zone is "
                          + tableZone
                          + ". Change it with "
                          + formatCommand("config", "timeline.zone=" + zone)
                          + "."));
    }
    String location = table.storage().location();
    Output output = context.output();
    output.printResult(
        Json.object(
            "location",
            location,
            "changed",
            changed,
            "zone",
            table.config().keepsUtcTimes() ? "UTC" : tableZone.getId()),
        () -> {
          if (!changed) {
            output.printLine("Nothing to do: Giveway can already change " + location + ".");
            return;
          }
          output.printLine(
              "Adopted " + location + ". Writers can now cancel its pending clustering plans.");
          if (!table.config().keepsUtcTimes()) {
            output.printLine(
                "It keeps local times, taken to be in "
                    + tableZone
                    + " (the setting timeline.zone).");
          }
          output.printLine(
              "Hudi's own writers now need Giveway's jar on their class path. "
                  + formatCommand("release")
                  + " undoes this.");
        });
    return ExitCodes.SUCCESS;
  }
}
