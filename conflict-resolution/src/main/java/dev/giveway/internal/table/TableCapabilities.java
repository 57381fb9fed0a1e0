package dev.giveway.internal.table;

import dev.giveway.GivewayException;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.HudiKeys;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Decides, for every entry point, whether a table's features allow an operation. Thread-safe. */
public final class TableCapabilities {
  private static final String KEY_GENERATORS =
      "(SIMPLE|COMPLEX|NON_PARTITION)(_AVRO)?"
          + "|org\\.apache\\.hudi\\.keygen\\.(Simple|Complex|Nonpartitioned)(Avro)?KeyGenerator";
  private static final String PAYLOADS =
      "org\\.apache\\.hudi\\.common\\.model\\."
          + "(DefaultHoodieRecord|EventTimeAvro|OverwriteWithLatestAvro)Payload";

  private final String location;
  private final TableConfig config;
  private final Map<TableFeature, Supplier<Optional<String>>> probes;

  private TableCapabilities(
      String location, TableConfig config, Map<TableFeature, Supplier<Optional<String>>> probes) {
    this.location = location;
    this.config = config;
    this.probes = probes;
  }

  /** Knows only the features that {@code hoodie.properties} records, and reads no storage. */
  public static TableCapabilities fromProperties(String location, TableConfig config) {
    return new TableCapabilities(location, config, Map.of());
  }

  /**
   * Adds the features that only commits and files show. Each probe returns its evidence, and runs
   * only for an operation that its feature would rule out.
   */
  public TableCapabilities withProbes(
      Supplier<Optional<String>> logFiles,
      Supplier<Optional<String>> bucketIndex,
      Supplier<Optional<String>> schemaOnRead) {
    return new TableCapabilities(
        location,
        config,
        Map.of(
            TableFeature.LOG_FILES, logFiles,
            TableFeature.BUCKET_INDEX, bucketIndex,
            TableFeature.SCHEMA_ON_READ, schemaOnRead));
  }

  public boolean isSupported(TableOperation operation) {
    return findUnsupportedFeature(operation).isEmpty();
  }

  /** Rejects the operation, naming the table, the feature and the evidence for it. */
  public void requireSupported(TableOperation operation) {
    Optional<String> feature = findUnsupportedFeature(operation);
    if (feature.isPresent()) {
      throw GivewayException.refused(
          "Cannot %s %s: it has %s. Use Hudi for this operation."
              .formatted(operation.verbPhrase, location, feature.get().replaceAll("\\p{Cc}", "?")));
    }
  }

  private Optional<String> findUnsupportedFeature(TableOperation operation) {
    for (TableFeature feature : TableFeature.values()) {
      if (!feature.supports(operation)) {
        Optional<String> evidence =
            findProperty(feature).or(probes.getOrDefault(feature, Optional::empty));
        if (evidence.isPresent()) {
          return Optional.of(feature.description + " (" + evidence.get() + ")");
        }
      }
    }
    return Optional.empty();
  }

  /** The {@code key=value} that turns the feature on. */
  private Optional<String> findProperty(TableFeature feature) {
    Stream<Optional<String>> matches =
        switch (feature) {
          case MERGE_ON_READ -> Stream.of(matchEqual(HudiKeys.TABLE_TYPE, "MERGE_ON_READ"));
          case BUCKET_INDEX -> Stream.of(matchEqual("hoodie.index.type", "BUCKET"));
          case CHANGE_DATA_CAPTURE -> Stream.of(matchEqual("hoodie.table.cdc.enabled", "true"));
          case OTHER_FILE_FORMAT ->
              Stream.of(
                  matchOther(HudiKeys.BASE_FILE_FORMAT, "(?i)PARQUET"),
                  matchEqual("hoodie.table.multiple.base.file.formats.enable", "true"));
          case BOOTSTRAP -> Stream.of(matchOther("hoodie.bootstrap.base.path", ""));
          case DROPPED_PARTITION_COLUMNS ->
              Stream.of(matchEqual(HudiKeys.DROP_PARTITION_COLUMNS, "true"));
          case CUSTOM_KEY_GENERATOR ->
              Stream.of(
                  matchOther(
                      config.property(HudiKeys.KEY_GENERATOR_CLASS).isPresent()
                          ? HudiKeys.KEY_GENERATOR_CLASS
                          : HudiKeys.KEY_GENERATOR_TYPE,
                      KEY_GENERATORS));
          case CUSTOM_MERGE ->
              Stream.of(
                  matchOther(HudiKeys.PAYLOAD_CLASS, PAYLOADS),
                  matchOther(HudiKeys.RECORD_MERGE_MODE, "(EVENT|COMMIT)_TIME_ORDERING"),
                  matchOther("hoodie.table.partial.update.mode", "NONE"));
          case LOG_FILES, SCHEMA_ON_READ -> Stream.empty();
        };
    return matches.flatMap(Optional::stream).findFirst();
  }

  private Optional<String> matchEqual(String key, String expected) {
    return config.property(key).filter(expected::equalsIgnoreCase).map(value -> key + "=" + value);
  }

  private Optional<String> matchOther(String key, String supportedRegex) {
    return config
        .property(key)
        .filter(value -> !value.matches(supportedRegex))
        .map(value -> key + "=" + value);
  }
}
