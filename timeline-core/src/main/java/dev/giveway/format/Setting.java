package dev.giveway.format;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.util.Durations;
import dev.giveway.internal.util.Sizes;
import dev.giveway.lock.LockChoice;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A setting that users can change, stored with the table so that every process agrees on it. */
public record Setting<T>(
    String key, String defaultValue, Function<String, T> parser, String description) {
  public static final Setting<LockChoice> LOCK_PROVIDER =
      new Setting<>(
          "lock.provider",
          "storage",
          LockChoice::parse,
          "The lock that every process uses: storage, zookeeper://host:port/path, hudi://provider.Class, in-process or custom.");
  public static final Setting<Duration> LOCK_LEASE =
      duration("lock.lease", "15s", "100ms", "How long a dead process keeps the lock.");
  public static final Setting<Duration> LOCK_TIMEOUT =
      duration("lock.timeout", "5m", "100ms", "How long to wait for the lock.");
  public static final Setting<Duration> HEARTBEAT_TIMEOUT =
      duration(
          "heartbeat.timeout",
          "2m",
          "100ms",
          "Time without a heartbeat after which a writer or executor counts as dead.");
  public static final Setting<Duration> WRITER_TIMEOUT =
      duration(
          "writer.timeout",
          "24h",
          "0",
          "Inactivity after which a Hudi write that sends no heartbeat counts as dead.");
  public static final Setting<Duration> ABORT_GRACE =
      duration(
          "abort.grace",
          "10m",
          "0",
          "How long an aborted instant blocks archival before its files are deleted a last time.");
  public static final Setting<ClusteringExecutor> CLUSTERING_EXECUTOR =
      new Setting<>(
          "clustering.executor",
          "giveway",
          ClusteringExecutor::parse,
          "Whose jobs cluster the table: giveway or hudi. The other's are rejected.");
  public static final Setting<Duration> PLAN_EXPIRY =
      duration(
          "plan.expiry",
          "24h",
          "0",
          "Age at which maintenance aborts a plan that no executor has started.");
  public static final Setting<Duration> PLAN_WRITER_WAIT =
      duration(
          "plan.writer-wait",
          "5m",
          "0",
          "How long a finished plan waits for a Hudi writer that may change its files.");
  public static final Setting<Retention> RETENTION =
      new Setting<>(
          "retention",
          "forever",
          Retention::parse,
          "Which snapshots cleaning and archival keep. A new table starts with 10commits.");
  public static final Setting<Integer> ARCHIVE_KEEP =
      new Setting<>(
          "archive.keep",
          "20",
          Setting::count,
          "The minimum number of commits on the active timeline. Archival starts at 1.5 times as many.");
  public static final Setting<Boolean> HOUSEKEEPING =
      new Setting<>(
          "housekeeping",
          "on",
          Setting::onOrOff,
          "Whether writers run maintenance in the background.");
  public static final Setting<Duration> HOUSEKEEPING_MIN_AGE =
      duration(
          "housekeeping.min-age",
          "10m",
          "0",
          "How long cleaning retains a superseded file, for queries that are running.");
  public static final Setting<Optional<ZoneId>> TIMELINE_ZONE =
      new Setting<>(
          "timeline.zone",
          "",
          Setting::zone,
          "The zone of a table that keeps local times. Adoption records it.");
  public static final Setting<Optional<ParquetCodec>> PARQUET_CODEC =
      new Setting<>(
          "parquet.codec",
          "inherit",
          ParquetCodec::parse,
          "The codec of new base files: zstd, snappy, gzip, lz4_raw, uncompressed, or inherit for that of the table's files.");

  public static final Setting<Optional<Long>> DISK_RESERVE =
      new Setting<>(
          "disk.reserve",
          "auto",
          text ->
              text.equalsIgnoreCase("auto") ? Optional.empty() : Optional.of(Sizes.parseSize(text)),
          "The free space that clustering leaves for ingestion on a local disk: a size, or auto.");

  public static final Setting<Integer> ABORT_HISTORY =
      new Setting<>(
          "abort.history", "1000", Setting::count, "How many archived aborts keep their record.");

  /** Every setting, in the order that they are shown. */
  public static final List<Setting<?>> ALL =
      List.of(
          LOCK_PROVIDER,
          LOCK_LEASE,
          LOCK_TIMEOUT,
          HEARTBEAT_TIMEOUT,
          WRITER_TIMEOUT,
          ABORT_GRACE,
          ABORT_HISTORY,
          CLUSTERING_EXECUTOR,
          PLAN_EXPIRY,
          PLAN_WRITER_WAIT,
          RETENTION,
          ARCHIVE_KEEP,
          HOUSEKEEPING,
          HOUSEKEEPING_MIN_AGE,
          DISK_RESERVE,
          TIMELINE_ZONE,
          PARQUET_CODEC);

  /** Finds a setting by its key, in any letter case. */
  public static Setting<?> named(String key) {
    return ALL.stream()
        .filter(setting -> setting.key.equalsIgnoreCase(key.strip()))
        .findFirst()
        .orElseThrow(() ->
            GivewayException.refused(
                "There is no setting '"
                    + key
                    + "'. The settings are "
                    + ALL.stream().map(Setting::key).collect(Collectors.joining(", "))
                    + "."));
  }

  /** Parses {@code text}. The error for an invalid value names the setting. */
  public T parse(String text) {
    try {
      return parser.apply(text.strip());
    } catch (GivewayException e) {
      throw GivewayException.refused("Bad value for " + key + ": " + e.getMessage());
    }
  }

  /** A setting whose value is a duration of at least {@code minimum}. */
  @Internal
  public static Setting<Duration> duration(
      String key, String defaultValue, String minimum, String description) {
    return new Setting<>(
        key,
        defaultValue,
        text -> {
          Duration value = Durations.parseDuration(text);
          if (value.compareTo(Durations.parseDuration(minimum)) < 0 || value.toDays() > 3650) {
            throw GivewayException.refused(
                "'" + text + "' is not between " + minimum + " and 3650d.");
          }
          return value;
        },
        description);
  }

  /** Parses a positive integer. */
  @Internal
  public static int count(String text) {
    if (!text.matches("[1-9]\\d{0,5}")) {
      throw GivewayException.refused("'" + text + "' is not a whole number from 1 to 999999.");
    }
    return Integer.parseInt(text);
  }

  /** Parses {@code on} or {@code off}. */
  @Internal
  public static boolean onOrOff(String text) {
    if (!text.matches("(?i)on|off|true|false")) {
      throw GivewayException.refused("'" + text + "' is neither on nor off.");
    }
    return text.matches("(?i)on|true");
  }

  /** Parses a zone, or the empty text. */
  @Internal
  public static Optional<ZoneId> zone(String text) {
    try {
      return text.isEmpty() ? Optional.empty() : Optional.of(ZoneId.of(text));
    } catch (DateTimeException e) {
      throw GivewayException.refused("'" + text + "' is not a zone, such as UTC or Europe/Paris.");
    }
  }
}
