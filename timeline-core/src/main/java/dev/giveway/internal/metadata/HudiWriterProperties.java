package dev.giveway.internal.metadata;

import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.HudiKeys;
import dev.giveway.lock.LockChoice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Giveway's entries in {@code hoodie.properties}. With them a Hudi writer joins the protocol if
 * Giveway's jar is on its class path, and fails before changing data if it is not.
 */
public final class HudiWriterProperties {
  private static final String OWN = "dev.giveway.hudi.";
  private static final String OWN_LOCK = OWN + "GivewayLockProvider";
  private static final String CALLBACK = "hoodie.client.init.callback.classes";

  /** Prefixes a copy of Giveway's settings, which outlives TRUNCATE TABLE and an overwrite. */
  private static final String SETTING_COPY = "hoodie.giveway.setting.";

  /** Prefixes a copy of the table's own lock properties, which an overwrite drops. */
  private static final String PROPERTY_COPY = "hoodie.giveway.property.";

  private static final Map<String, String> ENTRIES =
      Map.of(
          "hoodie.write.concurrency.mode",
          "OPTIMISTIC_CONCURRENCY_CONTROL",
          HudiKeys.FAILED_WRITES_POLICY,
          "LAZY",
          "hoodie.cleaner.policy.failed.writes",
          "LAZY",
          HudiKeys.LOCK_PROVIDER,
          OWN_LOCK,
          "hoodie.write.lock.conflict.resolution.strategy",
          OWN + "GivewayConflictResolutionStrategy",
          CALLBACK,
          OWN + "GivewayClientCallback");

  private HudiWriterProperties() {}

  /** The properties that a job needs in order to join the protocol. */
  public static Map<String, String> getJobProperties(TableConfig config, Settings settings) {
    Map<String, String> properties = getLockProperties(config);
    properties.putAll(ENTRIES);
    properties.put(HudiKeys.LOCK_PROVIDER, getLockProviderClass(settings));
    return properties;
  }

  /** The provider through which Hudi's jobs take the table's lock. */
  public static String getLockProviderClass(Settings settings) {
    return settings.get(Setting.LOCK_PROVIDER).hudiProvider().orElse(OWN_LOCK);
  }

  /** The properties from which {@link #recoverSettings} can rebuild the adoption. */
  public static Map<String, String> getAdoptionProperties(TableConfig config, Settings settings) {
    Map<String, String> properties = getJobProperties(config, settings);
    settings.getPortableValues().forEach((key, value) -> properties.put(SETTING_COPY + key, value));
    getLockProperties(config).forEach((key, value) -> properties.put(PROPERTY_COPY + key, value));
    return properties;
  }

  /** Whether a table's properties have the entries that these settings call for. */
  public static boolean hasEntries(TableConfig config, Settings settings) {
    return config
        .properties()
        .entrySet()
        .containsAll(getJobProperties(config, settings).entrySet());
  }

  /** Whether the properties of a table or a job name Giveway's client callback. */
  public static boolean hasCommitCallback(Map<String, String> properties) {
    return properties.getOrDefault(CALLBACK, "").contains(OWN);
  }

  /** A table's properties with the entries that these settings call for. */
  public static TableConfig addTo(TableConfig config, Settings settings) {
    Map<String, String> properties = removeCopies(config);
    properties.putAll(getAdoptionProperties(config, settings));
    return new TableConfig(properties);
  }

  /** A table's properties as they were before its adoption. */
  public static TableConfig removeFrom(TableConfig config, Settings settings) {
    Map<String, String> properties = removeCopies(config);
    properties.keySet().removeAll(ENTRIES.keySet());
    properties.putAll(settings.displaced());
    return new TableConfig(properties);
  }

  /**
   * The settings of an adopted table whose settings file Hudi has deleted.
   *
   * @param properties those of the table, or of the job that replaced it
   */
  public static Settings recoverSettings(Map<String, String> properties) {
    Settings copy = new Settings(selectCopies(properties, SETTING_COPY));
    Settings settings = copy.withOrigin(Settings.Origin.ADOPTED, List.of(), copy.displaced());
    return findLockChoice(new TableConfig(properties))
        .filter(kept -> !copy.values().containsKey(Setting.LOCK_PROVIDER.key()))
        .map(kept -> settings.with(Setting.LOCK_PROVIDER, kept.value()))
        .orElse(settings);
  }

  /** A new table's properties, with the lock properties of the table that a job replaced. */
  public static TableConfig recoverLockProperties(TableConfig config, Map<String, String> job) {
    Map<String, String> properties = selectCopies(job, PROPERTY_COPY);
    properties.putAll(config.properties());
    return new TableConfig(properties);
  }

  private static Map<String, String> getLockProperties(TableConfig config) {
    Map<String, String> properties = new TreeMap<>(config.properties());
    properties
        .keySet()
        .removeIf(key -> !key.startsWith(HudiKeys.LOCK_PREFIX) || ENTRIES.containsKey(key));
    return properties;
  }

  private static Map<String, String> removeCopies(TableConfig config) {
    Map<String, String> properties = new TreeMap<>(config.properties());
    properties
        .keySet()
        .removeIf(key -> key.startsWith(SETTING_COPY) || key.startsWith(PROPERTY_COPY));
    return properties;
  }

  private static Map<String, String> selectCopies(Map<String, String> properties, String prefix) {
    Map<String, String> copies = new TreeMap<>();
    properties.forEach((key, value) -> {
      if (key.startsWith(prefix)) {
        copies.put(key.substring(prefix.length()), value);
      }
    });
    return copies;
  }

  /** The table's own values that {@link #addTo} would overwrite. */
  public static Map<String, String> findOverriddenProperties(TableConfig config) {
    Map<String, String> overridden = new TreeMap<>(config.properties());
    overridden
        .entrySet()
        .removeIf(
            entry -> !ENTRIES.containsKey(entry.getKey()) || entry.getValue().startsWith(OWN));
    return overridden;
  }

  /** The lock that the table already names, if other processes can share it. */
  public static Optional<LockChoice> findLockChoice(TableConfig config) {
    return config
        .property(HudiKeys.LOCK_PROVIDER)
        .filter(name -> !name.startsWith(OWN) && !name.matches(".*\\.(InProcess|Noop)LockProvider"))
        .map(LockChoice::ofHudiProvider);
  }
}
