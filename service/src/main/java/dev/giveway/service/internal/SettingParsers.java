package dev.giveway.service.internal;

import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import java.util.Optional;

/** Kinds of value that several of the service's settings take. */
public final class SettingParsers {
  private SettingParsers() {}

  /** Parses a whole number within limits. */
  public static int parseInteger(String text, int min, int max) {
    if (!text.matches("-?\\d{1,9}")
        || Integer.parseInt(text) < min
        || Integer.parseInt(text) > max) {
      throw GivewayException.refused(
          "'" + text + "' is not a whole number from " + min + " to " + max + ".");
    }
    return Integer.parseInt(text);
  }

  /** The same setting, which can also be a word that stands for no value. */
  public static <T> Setting<Optional<T>> makeOptional(String emptyKeyword, Setting<T> setting) {
    return new Setting<>(
        setting.key(),
        setting.defaultValue(),
        text ->
            text.equalsIgnoreCase(emptyKeyword)
                ? Optional.empty()
                : Optional.of(setting.parser().apply(text)),
        setting.description());
  }
}
