package dev.giveway.format;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.lock.LockSecrets;
import dev.giveway.timeline.InstantTime;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Giveway's own file in a table: its format version, whether it is adopted, and the settings. */
public record Settings(Map<String, String> values) {
  /** The version of everything that Giveway adds under {@code .hoodie}. */
  public static final int FORMAT_VERSION = 1;

  /** The settings of a table that Giveway has never changed. */
  public static final Settings NONE = new Settings(Map.of());

  private static final String VERSION = "format.version";
  private static final String ORIGIN = "origin";
  private static final String ADOPTED_PLANS = "adopted.plans";
  private static final String ADOPTED_AFTER = "adopted.after";
  private static final String ADOPTED_FOR_REPAIR = "adopted.for-repair";
  private static final String DISPLACED = "displaced.";

  /** Whether Giveway created or adopted the table. */
  public enum Origin {
    /** Never adopted, or released. */
    NONE,
    CREATED,
    ADOPTED
  }

  public Settings {
    values = Collections.unmodifiableMap(new TreeMap<>(values));
  }

  /** Decodes the file. Values of a newer format are left unchecked for {@link #requireReadable}. */
  @Internal
  public static Settings decode(byte[] content) {
    Settings settings = new Settings(PropertyFiles.decode(content));
    if (!settings.values.getOrDefault(VERSION, "").matches("\\d{1,9}")) {
      throw new IllegalArgumentException("it lacks " + VERSION);
    }
    if (settings.getVersion() <= FORMAT_VERSION) {
      settings.origin();
      settings.originTime();
      Setting.ALL.forEach(settings::get);
    }
    return settings;
  }

  @Internal
  public byte[] encode() {
    return PropertyFiles.encode(withValue(VERSION, Integer.toString(FORMAT_VERSION)).values);
  }

  @Internal
  public void requireReadable() {
    if (getVersion() > FORMAT_VERSION) {
      throw GivewayException.refused(
          "The table has Giveway format version "
              + getVersion()
              + ", which is newer than this Giveway's "
              + FORMAT_VERSION
              + ". Upgrade Giveway.");
    }
  }

  public <T> T get(Setting<T> setting) {
    return setting.parse(values.getOrDefault(setting.key(), setting.defaultValue()));
  }

  /** The value as it was written, or the default. A secret is masked. */
  public String text(Setting<?> setting) {
    return getMaskedValues().getOrDefault(setting.key(), setting.defaultValue());
  }

  /** Sets a value after checking it. The empty text restores the default. */
  public Settings with(Setting<?> setting, String text) {
    Settings changed = withValue(setting.key(), text.strip());
    changed.get(setting);
    if (setting.equals(Setting.LOCK_PROVIDER)) {
      LockSecrets.requireNoSecret(text.strip());
    }
    return changed;
  }

  /** Archival starts above this many commits, so that each history file holds a batch. */
  @Internal
  public int archiveThreshold() {
    int kept = get(Setting.ARCHIVE_KEEP);
    return kept + kept / 2;
  }

  public Origin origin() {
    return Origin.valueOf(values.getOrDefault(ORIGIN, "none").toUpperCase(Locale.ROOT));
  }

  /** The last time on the timeline when the table was adopted; zero for a created one. */
  @Internal
  public InstantTime originTime() {
    return InstantTime.of(values.getOrDefault(ADOPTED_AFTER, "0"));
  }

  @Internal
  public Settings withOriginTime(InstantTime time) {
    return withValue(ADOPTED_AFTER, time.value());
  }

  /** Whether the table is adopted only until a repair releases it, so that no server acts on it. */
  @Internal
  public boolean isAdoptedForRepair() {
    return values.containsKey(ADOPTED_FOR_REPAIR);
  }

  @Internal
  public Settings withAdoptedForRepair(boolean forRepair) {
    return withValue(ADOPTED_FOR_REPAIR, forRepair ? "true" : "");
  }

  /** Whether a plan was pending when the table was adopted. */
  @Internal
  public boolean wasAdoptedWith(InstantTime plan) {
    return List.of(values.getOrDefault(ADOPTED_PLANS, "").split(",", -1)).contains(plan.value());
  }

  /** The values in {@code hoodie.properties} that adoption overwrote. */
  @Internal
  public Map<String, String> displaced() {
    Map<String, String> displaced = new TreeMap<>();
    values.forEach((key, value) -> {
      if (key.startsWith(DISPLACED)) {
        displaced.put(key.substring(DISPLACED.length()), value);
      }
    });
    return displaced;
  }

  /** The values that stay true when Hudi replaces the table's whole directory. */
  @Internal
  public Map<String, String> getPortableValues() {
    Map<String, String> portable = getMaskedValues();
    portable
        .keySet()
        .removeAll(List.of(VERSION, ORIGIN, ADOPTED_PLANS, ADOPTED_AFTER, ADOPTED_FOR_REPAIR));
    return portable;
  }

  /** Records a creation, an adoption or, with {@link Origin#NONE}, a release. */
  @Internal
  public Settings withOrigin(
      Origin origin, List<InstantTime> pendingPlans, Map<String, String> displaced) {
    Map<String, String> changed = new TreeMap<>(values);
    changed.keySet().removeIf(key -> key.startsWith(DISPLACED));
    displaced.forEach((key, value) -> changed.put(DISPLACED + key, value));
    changed.remove(ADOPTED_FOR_REPAIR);
    changed.put(ORIGIN, origin.name().toLowerCase(Locale.ROOT));
    return new Settings(changed)
        .withValue(
            ADOPTED_PLANS,
            pendingPlans.stream().map(InstantTime::value).collect(Collectors.joining(",")));
  }

  @Override
  public String toString() {
    return "Settings" + getMaskedValues();
  }

  /** New secrets are rejected, but a stored {@code lock.provider} can have one. */
  private Map<String, String> getMaskedValues() {
    Map<String, String> masked = new TreeMap<>(values);
    masked.computeIfPresent(
        Setting.LOCK_PROVIDER.key(), (key, value) -> LockSecrets.maskAddress(value));
    return masked;
  }

  private int getVersion() {
    return Integer.parseInt(values.getOrDefault(VERSION, "0"));
  }

  private Settings withValue(String key, String value) {
    Map<String, String> changed = new TreeMap<>(values);
    changed.compute(key, (unused, old) -> value.isEmpty() ? null : value);
    return new Settings(changed);
  }
}
