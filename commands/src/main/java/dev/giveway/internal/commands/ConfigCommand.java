package dev.giveway.internal.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.commands.output.TextTable;
import dev.giveway.internal.inspection.TableInspector;
import dev.giveway.internal.util.Json;
import dev.giveway.internal.util.Secrets;
import dev.giveway.lock.LockSecrets;
import dev.giveway.table.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "config", description = "Show or change a table's Giveway settings.")
final class ConfigCommand extends TableCommand {
  @Parameters(
      index = "1..*",
      paramLabel = "KEY=VALUE",
      description = "Changes, made all or none. An empty value restores the default.")
  private List<String> assignments = new ArrayList<>();

  @Option(
      names = "--hudi-properties",
      description =
          "Print the properties to give a Hudi job that ignores hoodie.properties, such as Hudi Streamer.")
  private boolean hudiProperties;

  @Override
  public int run(Table table, CommandContext context) {
    Map<String, String> changes = parseChanges();
    Settings settings = changes.isEmpty() ? table.settings() : table.configure(changes);
    if (settings.text(Setting.LOCK_PROVIDER).contains(Secrets.MASK)) {
      context
          .console()
          .printWarning(
              "The table stores a secret in lock.provider. " + LockSecrets.describeRemedy());
    }
    if (hudiProperties) {
      Map<String, String> properties = new TableInspector(table).getHudiJobProperties(settings);
      for (String key : List.copyOf(properties.keySet())) {
        if (LockSecrets.isSecret(key, properties.getOrDefault(key, ""))) {
          properties.remove(key);
          context
              .console()
              .printWarning(key + " is a secret and is left out. Give it to the job too.");
        }
      }
      context
          .output()
          .printResult(
              properties,
              () ->
                  new String(new TableConfig(properties).encode(), UTF_8)
                      .lines()
                      .forEach(context.output()::printLine));
      return ExitCodes.SUCCESS;
    }
    Map<String, Object> values = Json.object();
    TextTable textTable = new TextTable("SETTING", "VALUE", "DEFAULT", "MEANING");
    for (Setting<?> setting : Setting.ALL) {
      values.put(setting.key(), settings.text(setting));
      if (changes.isEmpty() || changes.containsKey(setting.key())) {
        textTable.addRow(
            List.of(
                setting.key(),
                settings.text(setting),
                setting.defaultValue(),
                setting.description()));
      }
    }
    context.output().printResult(values, () -> textTable.drainLines(context.output()::printLine));
    return ExitCodes.SUCCESS;
  }

  private Map<String, String> parseChanges() {
    Map<String, String> changes = new LinkedHashMap<>();
    Assignments.parse(assignments)
        .forEach((key, value) -> Assignments.putUnique(changes, Setting.named(key).key(), value));
    return changes;
  }
}
