package dev.giveway.internal.commands;

import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.commands.output.TextTable;
import dev.giveway.lock.LockSecrets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Parses and prints {@code KEY=VALUE} settings. */
public final class Assignments {
  private Assignments() {}

  /** Splits each {@code KEY=VALUE}. The caller validates the keys and values. */
  public static Map<String, String> parse(List<String> assignments) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (String assignment : assignments) {
      String[] parts = assignment.split("=", 2);
      if (parts.length < 2) {
        throw GivewayException.refused(
            "'" + LockSecrets.maskAddress(assignment) + "' has no value. Expected KEY=VALUE.");
      }
      putUnique(settings, parts[0], parts[1]);
    }
    return settings;
  }

  static void putUnique(Map<String, String> settings, String key, String value) {
    if (settings.put(key, value) != null) {
      throw GivewayException.refused("The setting " + key + " is given twice.");
    }
  }

  /**
   * Prints the value and description of each setting of {@code group} that is in {@code values}.
   */
  public static void printSettings(
      List<Setting<?>> group, Map<String, String> values, Output output) {
    TextTable textTable = new TextTable("SETTING", "VALUE", "MEANING");
    group.stream()
        .filter(setting -> values.containsKey(setting.key()))
        .forEach(setting ->
            textTable.addRow(
                List.of(
                    setting.key(), values.getOrDefault(setting.key(), ""), setting.description())));
    textTable.drainLines(output::printLine);
  }
}
