package dev.giveway.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.HudiKeys;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.table.TableSchemas;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.apache.avro.Schema;

/**
 * The definition of a new copy-on-write table.
 *
 * @param key the key's columns; with none the table is append-only
 * @param orderBy the columns that decide which of two rows with one key wins; with none, the later
 * @param schema absent to take it from the first write
 * @param hudiProperties further entries for {@code hoodie.properties}, which override Giveway's
 */
public record TableDefinition(
    List<String> key,
    List<String> partitionBy,
    List<String> orderBy,
    Optional<Schema> schema,
    Map<String, String> hudiProperties) {
  private static final Pattern COLUMN =
      Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*(\\.[\\p{L}_][\\p{L}\\p{N}_]*)*");

  public TableDefinition {
    key = validateColumns(key);
    partitionBy = validateColumns(partitionBy);
    orderBy = validateColumns(orderBy);
    hudiProperties = Map.copyOf(hudiProperties);
  }

  /** An append-only table with no partitions, to refine with the other methods. */
  public static TableDefinition appendOnly() {
    return keyedBy();
  }

  public static TableDefinition keyedBy(String... columns) {
    return new TableDefinition(List.of(columns), List.of(), List.of(), Optional.empty(), Map.of());
  }

  public TableDefinition partitionedBy(String... columns) {
    return new TableDefinition(key, List.of(columns), orderBy, schema, hudiProperties);
  }

  public TableDefinition orderedBy(String... columns) {
    return new TableDefinition(key, partitionBy, List.of(columns), schema, hudiProperties);
  }

  public TableDefinition withSchema(Schema rows) {
    return new TableDefinition(key, partitionBy, orderBy, Optional.of(rows), hudiProperties);
  }

  public TableDefinition withHudiProperty(String name, String value) {
    Map<String, String> properties = new HashMap<>(hudiProperties);
    properties.put(name, value);
    return new TableDefinition(key, partitionBy, orderBy, schema, properties);
  }

  /** The {@code hoodie.properties} of a table with this name. */
  public TableConfig toConfig(String name) {
    if (key.isEmpty() && !orderBy.isEmpty()) {
      throw GivewayException.refused(
          "Ordering by " + orderBy + " chooses among rows with the same key, so it needs a key.");
    }
    Map<String, String> properties = new TreeMap<>();
    properties.put(HudiKeys.TABLE_NAME, name);
    properties.put(HudiKeys.TABLE_TYPE, "COPY_ON_WRITE");
    properties.put(HudiKeys.TABLE_VERSION, Integer.toString(TableConfig.NEWEST_VERSION));
    properties.put(HudiKeys.INITIAL_VERSION, Integer.toString(TableConfig.NEWEST_VERSION));
    properties.put("hoodie.timeline.layout.version", "2");
    properties.put(HudiKeys.TIMELINE_PATH, "timeline");
    properties.put(HudiKeys.HISTORY_PATH, "history");
    properties.put(HudiKeys.TIMELINE_TIMEZONE, "UTC");
    properties.put(HudiKeys.BASE_FILE_FORMAT, "PARQUET");
    properties.put(HudiKeys.POPULATE_META_FIELDS, "true");
    properties.put(HudiKeys.HIVE_STYLE_PARTITIONING, "false");
    properties.put(HudiKeys.URL_ENCODE_PARTITIONING, "false");
    properties.put(HudiKeys.DROP_PARTITION_COLUMNS, "false");
    properties.put(HudiKeys.RECORD_KEY_FIELDS, String.join(",", key));
    properties.put(HudiKeys.PARTITION_FIELDS, String.join(",", partitionBy));
    properties.put(HudiKeys.ORDERING_FIELDS, String.join(",", orderBy));
    properties.put(
        HudiKeys.KEY_GENERATOR_TYPE,
        partitionBy.isEmpty()
            ? "NON_PARTITION"
            : key.size() > 1 || partitionBy.size() > 1 ? "COMPLEX" : "SIMPLE");
    properties.put(
        HudiKeys.RECORD_MERGE_MODE,
        orderBy.isEmpty() ? "COMMIT_TIME_ORDERING" : "EVENT_TIME_ORDERING");
    properties.put(TableSchemas.CREATE_SCHEMA, schema.map(Schema::toString).orElse(""));
    properties.putAll(hudiProperties);
    properties.values().removeIf(String::isEmpty);
    CRC32 checksum = new CRC32();
    checksum.update(
        (properties.getOrDefault("hoodie.database.name", "")
                + "."
                + properties.get(HudiKeys.TABLE_NAME))
            .getBytes(UTF_8));
    properties.put("hoodie.table.checksum", Long.toString(checksum.getValue()));
    return new TableConfig(properties);
  }

  private static List<String> validateColumns(List<String> names) {
    for (String name : names) {
      if (!COLUMN.matcher(name).matches() || name.startsWith(MetaColumns.PREFIX)) {
        throw GivewayException.refused(
            "'"
                + name
                + "' cannot be a column's name. Use letters, digits and underscores, with dots for nested columns.");
      } else if (Collections.frequency(names, name) > 1) {
        throw GivewayException.refused("The column '" + name + "' is listed twice.");
      }
    }
    return List.copyOf(names);
  }
}
