package dev.giveway.service.admission;

import dev.giveway.format.Setting;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.util.Sizes;
import dev.giveway.service.internal.SettingParsers;
import java.time.Duration;
import java.util.Optional;

/** One of the two queues. */
public enum Lane {
  SMALL("4", "30m"),
  LARGE("1", "6h");

  private final String defaultLimit;
  private final String defaultTimeout;

  Lane(String defaultLimit, String defaultTimeout) {
    this.defaultLimit = defaultLimit;
    this.defaultTimeout = defaultTimeout;
  }

  public String word() {
    return Texts.formatEnum(this);
  }

  Setting<Boolean> getEnabledSetting() {
    return new Setting<>(
        word() + ".enabled",
        "on",
        Setting::onOrOff,
        "With off, attempts start at once, whatever the limit.");
  }

  Setting<Integer> getLimitSetting() {
    return new Setting<>(
        word() + ".limit",
        defaultLimit,
        text -> SettingParsers.parseInteger(text, 0, 10_000),
        "How many attempts run at once, on all servers together. With 0, none starts.");
  }

  Setting<Duration> getTimeoutSetting() {
    return Setting.duration(
        word() + ".timeout", defaultTimeout, "100ms", "How long an attempt waits before it fails.");
  }

  Setting<Optional<Long>> getMemorySetting() {
    return SettingParsers.makeOptional(
        "auto",
        new Setting<>(
            word() + ".memory",
            "auto",
            Sizes::parseSize,
            "The heap that the queue's slots share equally."));
  }
}
