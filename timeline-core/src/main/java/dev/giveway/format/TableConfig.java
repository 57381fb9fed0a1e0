package dev.giveway.format;

import dev.giveway.GivewayException;
import dev.giveway.internal.HudiKeys;
import dev.giveway.internal.Internal;
import dev.giveway.internal.layout.TimelineLayout;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A table's {@code hoodie.properties}. */
public record TableConfig(Map<String, String> properties) {
  /** The newest Hudi table version that Giveway knows, and the one that it creates. */
  public static final int NEWEST_VERSION = 9;

  public TableConfig {
    properties = Collections.unmodifiableMap(new TreeMap<>(properties));
  }

  /** Decodes the file, which must at least give the table's name and version. */
  @Internal
  public static TableConfig decode(byte[] content) {
    TableConfig config = new TableConfig(PropertyFiles.decode(content));
    if (config.name().isEmpty()
        || !config.property(HudiKeys.TABLE_VERSION).orElse("").matches("\\d{1,9}")) {
      throw new IllegalArgumentException("it lacks hoodie.table.name or hoodie.table.version");
    }
    config.requireOneOf(HudiKeys.TABLE_TYPE, "COPY_ON_WRITE", "MERGE_ON_READ");
    config.requireOneOf(HudiKeys.TIMELINE_TIMEZONE, "LOCAL", "UTC");
    return config;
  }

  /** A truncated value must not be read as the default. */
  private void requireOneOf(String key, String one, String other) {
    String value = property(key).orElse(one);
    if (!value.equalsIgnoreCase(one) && !value.equalsIgnoreCase(other)) {
      throw new IllegalArgumentException(
          key + " must be " + one + " or " + other + ", got '" + value + "'");
    }
  }

  @Internal
  public byte[] encode() {
    return PropertyFiles.encode(properties);
  }

  /** A property's value, or empty if it is absent or blank. */
  public Optional<String> property(String key) {
    return Optional.ofNullable(properties.get(key))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  /** Whether a property is {@code true}. */
  public boolean flag(String key) {
    return property(key).map(Boolean::parseBoolean).orElse(false);
  }

  public String name() {
    return property(HudiKeys.TABLE_NAME).orElse("");
  }

  public int version() {
    return Integer.parseInt(property(HudiKeys.TABLE_VERSION).orElse("0"));
  }

  public boolean isMergeOnRead() {
    return property(HudiKeys.TABLE_TYPE).orElse("").equalsIgnoreCase("MERGE_ON_READ");
  }

  /** The key's columns; none in an append-only table. */
  public List<String> keyFields() {
    return getNames(HudiKeys.RECORD_KEY_FIELDS);
  }

  /** The partition columns, without the {@code :TYPE} that Hudi's custom key generator adds. */
  public List<String> partitionFields() {
    return getNames(HudiKeys.PARTITION_FIELDS).stream()
        .map(field -> field.replaceFirst(":.*", ""))
        .toList();
  }

  /** The columns that decide which of two rows with one key is newer. */
  public List<String> orderingFields() {
    List<String> fields = getNames(HudiKeys.ORDERING_FIELDS);
    return fields.isEmpty() ? getNames("hoodie.table.precombine.field") : fields;
  }

  /** Whether rows carry values in Hudi's five meta columns. */
  public boolean hasMetaColumns() {
    return property(HudiKeys.POPULATE_META_FIELDS).map(Boolean::parseBoolean).orElse(true);
  }

  /** Whether Hudi's metadata table is in use or being built. */
  public boolean hasMetadataTable() {
    return property(HudiKeys.METADATA_PARTITIONS).isPresent()
        || property(HudiKeys.METADATA_PARTITIONS_INFLIGHT).isPresent();
  }

  /** Whether instant times are in UTC, and not in each writer's own zone. */
  public boolean keepsUtcTimes() {
    return property(HudiKeys.TIMELINE_TIMEZONE).orElse("LOCAL").equalsIgnoreCase("UTC");
  }

  @Internal
  public TimelineLayout getLayout() {
    return TimelineLayout.of(version(), this::property);
  }

  /** Rejects a table whose version or format Giveway cannot read. */
  @Internal
  public void requireReadable() {
    if (version() != 6 && version() != 8 && version() != NEWEST_VERSION) {
      throw GivewayException.refused(
          "The table '"
              + name()
              + "' has Hudi table version "
              + version()
              + (version() > NEWEST_VERSION ? ", which is newer than this Giveway knows" : "")
              + ". Giveway reads versions 6, 8 and 9.");
    }
    String format = property("hoodie.table.format").orElse("native");
    if (!format.equalsIgnoreCase("native")) {
      throw GivewayException.refused(
          "The table '"
              + name()
              + "' has hoodie.table.format="
              + format
              + ". Giveway reads only Hudi's native format.");
    }
  }

  /** Rejects a table whose timeline layout Giveway can only read. */
  @Internal
  public void requireChangeable() {
    if (!getLayout().isWritable()) {
      throw GivewayException.refused(
          "The table '"
              + name()
              + "' has Hudi table version "
              + version()
              + ", which Giveway only reads. Upgrade it to version 8 or 9 with Hudi 1.x first.");
    }
  }

  private List<String> getNames(String key) {
    return Stream.of(property(key).orElse("").split(",", -1))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .toList();
  }
}
