package dev.giveway.flink;

import dev.giveway.GivewayException;
import dev.giveway.format.TableConfig;
import dev.giveway.table.TableDefinition;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The table options that a job declares. An empty list means unspecified. */
record TableOptions(
    List<String> primaryKey,
    List<String> partitionBy,
    List<String> orderBy,
    Optional<WriteMode> mode) {
  /** A new table's key leaves the partition columns out, unless nothing else remains. */
  TableDefinition toTableDefinition() {
    List<String> key =
        primaryKey.stream()
            .filter(column -> !normalizeNames(partitionBy).contains(normalizeName(column)))
            .toList();
    return new TableDefinition(
        key.isEmpty() ? primaryKey : key, partitionBy, orderBy, Optional.empty(), Map.of());
  }

  /** Rejects a table that does not match these options, and returns the write mode. */
  WriteMode validateTable(TableConfig table) {
    List<String> key = table.keyFields();
    WriteMode resolvedMode = mode.orElse(key.isEmpty() ? WriteMode.APPEND : WriteMode.UPSERT);
    if (resolvedMode == WriteMode.UPSERT && key.isEmpty()) {
      throw GivewayException.refused(
          "mode=upsert needs a table with a key, but this table has no record key fields.");
    }
    if (!partitionBy.isEmpty()) {
      requireSameColumns("partition", partitionBy, table.partitionFields());
    }
    if (!orderBy.isEmpty()) {
      requireSameColumns("ordering", orderBy, table.orderingFields());
    }
    if (!primaryKey.isEmpty()) {
      requirePrimaryKey(table, resolvedMode);
    }
    return resolvedMode;
  }

  private void requirePrimaryKey(TableConfig table, WriteMode resolvedMode) {
    List<String> unique =
        Stream.concat(table.keyFields().stream(), table.partitionFields().stream())
            .distinct()
            .toList();
    Set<String> declared = Set.copyOf(normalizeNames(primaryKey));
    if (table.keyFields().isEmpty()) {
      throw GivewayException.refused(
          "The job declares the primary key " + primaryKey + ", but the table has no key.");
    } else if (!declared.containsAll(normalizeNames(table.keyFields()))
        || !normalizeNames(unique).containsAll(declared)) {
      throw GivewayException.refused(
          "The job declares the primary key %s, but the table's rows are identified by %s."
              .formatted(primaryKey, unique));
    } else if (resolvedMode == WriteMode.UPSERT && !declared.containsAll(normalizeNames(unique))) {
      throw GivewayException.refused(
          "A key is unique only within its partition, so a row that moved to another would be left in both. Declare the primary key as "
              + unique
              + ".");
    }
  }

  static void requireSameColumns(String role, List<String> declared, List<String> actual) {
    if (!normalizeNames(declared).equals(normalizeNames(actual))) {
      throw GivewayException.refused(
          "The job has the %s columns %s, but the table has %s.".formatted(role, declared, actual));
    }
  }

  private static List<String> normalizeNames(List<String> columns) {
    return columns.stream().map(TableOptions::normalizeName).toList();
  }

  private static String normalizeName(String column) {
    return column.toLowerCase(Locale.ROOT);
  }
}
