package dev.giveway.records.internal.key;

import static java.util.Objects.requireNonNull;

import dev.giveway.format.TableConfig;
import dev.giveway.internal.HudiKeys;
import dev.giveway.records.internal.schema.ColumnPath;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.ColumnType.Kind;
import dev.giveway.records.internal.schema.Scalars;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Gives a row the record key and partition path that the table's Hudi key generator would. */
public final class KeyGenerator {
  public static final String DEFAULT_PARTITION = "__HIVE_DEFAULT_PARTITION__";
  private static final String ESCAPED = "\"#%'*/:=?\\\u007f{[]^";

  private static final String SLASH_DATES =
      "hoodie.datasource.write.slash.separated.date.partitioning";

  /** Kinds that every Hudi release and engine formats identically. */
  private static final Set<Kind> PORTABLE_KINDS =
      EnumSet.of(Kind.STRING, Kind.ENUM, Kind.INT, Kind.LONG, Kind.BOOLEAN);

  private final TableConfig config;
  private final List<ColumnPath> keys;
  private final List<ColumnPath> partitions;
  private final boolean namesKeyColumns;
  private final boolean hiveStyle;
  private final boolean urlEncode;
  private final boolean slashDates;

  private KeyGenerator(TableConfig config, ColumnType row, boolean namesKeyColumns) {
    this.config = config;
    this.keys = ColumnPath.findColumns(row, config.keyFields(), "key");
    this.partitions = ColumnPath.findColumns(row, config.partitionFields(), "partition");
    this.namesKeyColumns = namesKeyColumns;
    this.hiveStyle = config.flag(HudiKeys.HIVE_STYLE_PARTITIONING);
    this.urlEncode = config.flag(HudiKeys.URL_ENCODE_PARTITIONING);
    this.slashDates = config.flag(SLASH_DATES) && partitions.size() == 1;
  }

  /**
   * The generator that the table's properties describe, or Hudi's default where they leave a
   * choice.
   */
  static KeyGenerator of(TableConfig config, ColumnType row) {
    return new KeyGenerator(config, row, config.keyFields().size() > 1 || isComplex(config));
  }

  private static Optional<String> findGeneratorName(TableConfig config) {
    return config
        .property(HudiKeys.KEY_GENERATOR_CLASS)
        .or(() -> config.property(HudiKeys.KEY_GENERATOR_TYPE));
  }

  private static boolean isComplex(TableConfig config) {
    return findGeneratorName(config)
        .map(name -> name.toUpperCase(Locale.ROOT).contains("COMPLEX"))
        .orElse(config.partitionFields().size() > 1);
  }

  /** The same generator, bound to the column positions of {@code row}. */
  public KeyGenerator bindTo(ColumnType row) {
    return new KeyGenerator(config, row, namesKeyColumns);
  }

  /**
   * The other encoding of a single-column key, if the table might use it. Before table version 9
   * the complex generator wrote {@code id:7} or {@code 7}, depending on the release.
   */
  Optional<KeyGenerator> findAlternative(ColumnType row) {
    return hasTwoEncodings()
        ? Optional.of(new KeyGenerator(config, row, !namesKeyColumns))
        : Optional.empty();
  }

  private boolean hasTwoEncodings() {
    boolean createdAsVersion9 =
        config.property(HudiKeys.INITIAL_VERSION).filter("9"::equals).isPresent();
    return keys.size() == 1
        && isComplex(config)
        && (!createdAsVersion9 || findGeneratorName(config).isEmpty());
  }

  /**
   * Whether other writers may have encoded keys differently, which the properties do not record.
   */
  public boolean hasAmbiguousKeys() {
    return hasTwoEncodings() || !hasPortableTypes(keys);
  }

  /** Whether the encoding of keys or partition paths must be verified against stored rows. */
  boolean needsVerification() {
    return hasAmbiguousKeys()
        || !hasPortableTypes(partitions)
        || findGeneratorName(config).isEmpty()
        || slashDates
        || (!partitions.isEmpty() && config.property(HudiKeys.HIVE_STYLE_PARTITIONING).isEmpty());
  }

  private static boolean hasPortableTypes(List<ColumnPath> columns) {
    return columns.stream().allMatch(column -> PORTABLE_KINDS.contains(column.type().kind()));
  }

  /**
   * The record key, which is empty in a table without key columns.
   *
   * @throws SchemaMismatchException if every key column is null or empty
   */
  public CharSequence getRecordKey(GenericRecord row) {
    if (keys.isEmpty()) {
      return "";
    }
    StringBuilder key = new StringBuilder();
    boolean blank = true;
    for (ColumnPath column : keys) {
      CharSequence text = formatValue(column, row);
      blank &= text == null || text.isEmpty();
      if (!namesKeyColumns && !blank) {
        return requireNonNull(text);
      }
      key.append(key.isEmpty() ? "" : ",").append(column.name()).append(':');
      key.append(text == null ? "__null__" : text.isEmpty() ? "__empty__" : text.toString());
    }
    if (blank) {
      throw new SchemaMismatchException("a key cannot be null or empty")
          .withParentField(String.join(",", config.keyFields()));
    }
    return key.toString();
  }

  public String getPartitionPath(GenericRecord row) {
    if (partitions.size() == 1) {
      return getDirectoryName(partitions.get(0), row);
    }
    StringJoiner path = new StringJoiner("/");
    partitions.forEach(column -> path.add(getDirectoryName(column, row)));
    return path.toString();
  }

  private String getDirectoryName(ColumnPath column, GenericRecord row) {
    CharSequence text = formatValue(column, row);
    String directory = text == null || text.isEmpty() ? DEFAULT_PARTITION : text.toString();
    directory = urlEncode ? escapePath(directory) : directory;
    directory = hiveStyle ? column.name() + "=" + directory : directory;
    return slashDates ? directory.replace('-', '/') : directory;
  }

  private static String escapePath(String text) {
    StringBuilder escaped = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || ESCAPED.indexOf(c) >= 0) {
        escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
      } else {
        escaped.append(c);
      }
    }
    return escaped.toString();
  }

  /** Hudi formats dates and decimals as text, and times and timestamps as their stored numbers. */
  private static @Nullable CharSequence formatValue(ColumnPath column, GenericRecord row) {
    Object value = column.getValue(row);
    if (value == null || value instanceof CharSequence) {
      return (CharSequence) value;
    }
    Kind kind = column.type().kind();
    return (kind == Kind.DATE || kind == Kind.DECIMAL
            ? Scalars.decodeValue(value, column.type())
            : value)
        .toString();
  }
}
