package dev.giveway.internal.parquet.footer;

import dev.giveway.internal.parquet.schema.SchemaUnion;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The footer entries of other writers that determine how values are interpreted.
 *
 * @param schemas the schema in Avro's or Spark's notation, by footer key
 * @param calendar the flags for dates and times that Spark stored in the Julian calendar
 * @param sparkVersion without it Spark fails to read very old dates
 */
record FooterMetadata(
    Map<String, String> schemas, Map<String, String> calendar, @Nullable String sparkVersion) {
  private static final String SPARK_VERSION = "org.apache.spark.version";

  static FooterMetadata of(Map<String, String> entries) {
    Map<String, String> schemas =
        selectEntries(entries, "parquet.avro.schema", "org.apache.spark.sql.parquet.row.metadata");
    Map<String, String> calendar =
        selectEntries(entries, "org.apache.spark.legacyDateTime", "org.apache.spark.legacyINT96");
    if (!calendar.isEmpty()) {
      calendar.putAll(selectEntries(entries, "org.apache.spark.timeZone"));
    }
    String version = entries.get(SPARK_VERSION);
    // Spark makes the same text comparison. Before 3.1 the version alone implied the calendar.
    if (version != null && version.compareTo("3.1.0") < 0) {
      calendar.put(SPARK_VERSION, version);
    }
    return new FooterMetadata(schemas, calendar, version);
  }

  private static Map<String, String> selectEntries(Map<String, String> entries, String... keys) {
    Map<String, String> selected = new TreeMap<>();
    for (String key : keys) {
      if (entries.containsKey(key)) {
        selected.put(key, Objects.requireNonNullElse(entries.get(key), ""));
      }
    }
    return selected;
  }

  FooterMetadata union(FooterMetadata other, boolean sameSchema)
      throws SchemaUnion.MismatchException {
    if (!calendar.equals(other.calendar)) {
      throw new SchemaUnion.MismatchException(
          "their dates and times may be in different calendars, as the footers say "
              + calendar
              + " and "
              + other.calendar);
    }
    return new FooterMetadata(
        sameSchema && schemas.equals(other.schemas) ? schemas : Map.of(),
        calendar,
        sparkVersion == null ? other.sparkVersion : sparkVersion);
  }

  Map<String, String> toEntries() {
    Map<String, String> entries = new TreeMap<>(schemas);
    entries.putAll(calendar);
    if (sparkVersion != null) {
      entries.put(SPARK_VERSION, sparkVersion);
    }
    return entries;
  }
}
