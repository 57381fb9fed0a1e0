package dev.giveway.service.support;

import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.internal.Internal;
import dev.giveway.internal.text.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** A valid value for each setting of one group. Immutable. */
public final class Values {
  private static final int MAX_VALUE_LENGTH = 65_536;

  private final Map<String, String> texts = new LinkedHashMap<>();
  private final List<String> problems = new ArrayList<>();

  /** Loads stored values. An invalid one is replaced by its default, and reported as a problem. */
  public Values(List<Setting<?>> group, Map<String, String> stored) {
    group.forEach(setting -> texts.put(setting.key(), setting.defaultValue()));
    new TreeMap<>(stored)
        .forEach((key, text) -> {
          try {
            texts.putAll(validate(group, "setting", Map.of(key, Objects.toString(text, ""))));
          } catch (GivewayException e) {
            problems.add("The stored " + key + " is ignored. " + e.getMessage());
          }
        });
  }

  /**
   * Validates user input, and returns it under the canonical keys. An empty value is the default.
   */
  @Internal
  public static Map<String, String> validate(
      List<Setting<?>> group, String kind, Map<String, String> given) {
    Map<String, String> checked = new TreeMap<>();
    given.forEach((key, text) -> {
      Setting<?> setting =
          group.stream()
              .filter(known -> known.key().equalsIgnoreCase(key.strip()))
              .findFirst()
              .orElseThrow(() ->
                  Texts.createUnknownNameException(
                      kind, key.strip(), group.stream().map(Setting::key).toList()));
      if (text.length() > MAX_VALUE_LENGTH) {
        throw GivewayException.refused(
            "The value of "
                + setting.key()
                + " is longer than "
                + MAX_VALUE_LENGTH
                + " characters, got "
                + text.length()
                + ".");
      }
      String value = text.isBlank() ? setting.defaultValue() : text.strip();
      setting.parse(value);
      if (checked.put(setting.key(), value) != null) {
        throw GivewayException.refused("The setting " + setting.key() + " is given twice.");
      }
    });
    return checked;
  }

  /** A setting's value, or its default if it is not of this group. */
  public <T> T get(Setting<T> setting) {
    return setting.parse(texts.getOrDefault(setting.key(), setting.defaultValue()));
  }

  /** Every setting of the group, in its order. */
  public Map<String, String> texts() {
    return Collections.unmodifiableMap(texts);
  }

  /** Why stored values were ignored. */
  public List<String> problems() {
    return Collections.unmodifiableList(problems);
  }
}
