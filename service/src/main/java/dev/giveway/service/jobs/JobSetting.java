package dev.giveway.service.jobs;

import dev.giveway.clustering.internal.PlanSizes;
import dev.giveway.format.Setting;
import dev.giveway.internal.Internal;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.util.Sizes;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.service.internal.SettingParsers;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** The settings of a job. */
public final class JobSetting {
  /** What a job does. */
  public enum Kind {
    CLUSTERING,
    MAINTENANCE
  }

  private enum Layout {
    LINEAR,
    ZORDER,
    HILBERT
  }

  @Internal
  public static final Setting<Kind> KIND =
      new Setting<>(
          "kind",
          "clustering",
          text -> Texts.parseEnum(Kind.class, text),
          "clustering or maintenance.");

  static final Setting<Optional<Duration>> EVERY =
      createOptionalDuration("every", "1h", "The time from one run's start to the next.");
  static final Setting<Optional<CronSchedule>> CRON =
      SettingParsers.makeOptional(
          "off",
          new Setting<>("cron", "off", CronSchedule::parse, "When to run, in cron's five fields."));
  static final Setting<Optional<ZoneId>> ZONE =
      new Setting<>("cron.zone", "UTC", Setting::zone, "The zone of the cron times.");
  static final Setting<Optional<Integer>> SMALL_FILES =
      SettingParsers.makeOptional(
          "off",
          new Setting<>(
              "small-files",
              "off",
              Setting::count,
              "Run when this many files are worth rewriting."));

  @Internal
  public static final Setting<Integer> PRIORITY =
      new Setting<>(
          "priority",
          "0",
          text -> SettingParsers.parseInteger(text, -100, 100),
          "Each point counts as a minute of waiting in the queue.");

  static final Setting<List<String>> SORT =
      new Setting<>("sort", "", JobSetting::parseColumns, "The columns to order rows by.");
  static final Setting<RowOrder.Kind> LAYOUT =
      new Setting<>(
          "layout",
          "linear",
          text -> RowOrder.Kind.valueOf(Texts.parseEnum(Layout.class, text).name()),
          "How the sort columns combine: linear, zorder or hilbert.");
  static final Setting<Long> TARGET_SIZE =
      createSizeSetting("target-size", "128MB", "The size of the files to write.");

  @Internal
  public static final Setting<Boolean> INHERIT_LAYOUT =
      new Setting<>(
          "inherit-layout",
          "off",
          Setting::onOrOff,
          "Whether each partition keeps the order and file size of its last clustering.");

  static final Setting<Optional<Long>> MAX_PLAN_SIZE =
      SettingParsers.makeOptional(
          "auto",
          createSizeSetting(
              "max-plan-size",
              "auto",
              "The maximum input size of one plan; auto is 512MB or two target files."));

  @Internal
  public static final Setting<List<String>> PARTITIONS =
      new Setting<>(
          "partitions", "", JobSetting::parsePartitions, "Only these partitions; empty for all.");

  static final Setting<Boolean> CANCELLABLE =
      new Setting<>("cancellable", "on", Setting::onOrOff, "Whether writers may cancel its plans.");

  static final Setting<Optional<Integer>> INSIST_AFTER =
      SettingParsers.makeOptional(
          "off",
          new Setting<>(
              "insist-after",
              "off",
              Setting::count,
              "Writers cannot cancel a plan with a file group that has been in this many cancelled plans within a day."));
  static final Setting<BackoffRetryPolicy.Kind> RETRY_POLICY =
      new Setting<>(
          "retry.policy",
          "exponential",
          text -> Texts.parseEnum(BackoffRetryPolicy.Kind.class, text),
          "After a transient failure: none, fixed or exponential.");
  static final Setting<Integer> RETRY_MAX_ATTEMPTS =
      new Setting<>(
          "retry.max-attempts",
          "8",
          Setting::count,
          "Consecutive transient failures that end the run.");
  static final Setting<Duration> RETRY_DELAY =
      Setting.duration("retry.delay", "5s", "1ms", "The wait before the first retry.");
  static final Setting<Duration> RETRY_MAX_DELAY =
      Setting.duration("retry.max-delay", "10m", "1ms", "The wait at which doubling stops.");
  static final Setting<Double> RETRY_JITTER =
      new Setting<>(
          "retry.jitter",
          "20%",
          text -> SettingParsers.parseInteger(text.replaceFirst("\\s*%$", ""), 0, 100) / 100.0,
          "Up to this much is added to each wait, at random.");
  static final Setting<Integer> GAVE_WAY_MAX_ATTEMPTS =
      new Setting<>(
          "gave-way.max-attempts",
          "10",
          Setting::count,
          "Cancellations in a row after which a partition is left to the next run.");
  static final Setting<Duration> GAVE_WAY_DELAY =
      Setting.duration("gave-way.delay", "2s", "1ms", "The delay after a writer cancels a plan.");

  static final Setting<Optional<Duration>> SLA_START =
      createOptionalDuration(
          "sla.start", "off", "How soon after it is due a run should start work.");
  static final Setting<Optional<Duration>> SLA_END =
      createOptionalDuration(
          "sla.end", "off", "How soon after it is due a run should have succeeded.");
  static final Setting<Optional<Duration>> SLA_DURATION =
      createOptionalDuration(
          "sla.duration", "off", "How long a run may take from its first attempt.");

  private static final List<Setting<?>> CLUSTERING_ONLY =
      List.of(
          SMALL_FILES,
          SORT,
          LAYOUT,
          TARGET_SIZE,
          INHERIT_LAYOUT,
          MAX_PLAN_SIZE,
          PARTITIONS,
          CANCELLABLE,
          INSIST_AFTER,
          GAVE_WAY_MAX_ATTEMPTS,
          GAVE_WAY_DELAY);

  /** Every setting, in the order that they are shown. */
  @Internal
  public static final List<Setting<?>> ALL =
      List.of(
          KIND,
          EVERY,
          CRON,
          ZONE,
          SMALL_FILES,
          PRIORITY,
          SORT,
          LAYOUT,
          TARGET_SIZE,
          INHERIT_LAYOUT,
          MAX_PLAN_SIZE,
          PARTITIONS,
          CANCELLABLE,
          INSIST_AFTER,
          RETRY_POLICY,
          RETRY_MAX_ATTEMPTS,
          RETRY_DELAY,
          RETRY_MAX_DELAY,
          RETRY_JITTER,
          GAVE_WAY_MAX_ATTEMPTS,
          GAVE_WAY_DELAY,
          SLA_START,
          SLA_END,
          SLA_DURATION);

  private JobSetting() {}

  /** The settings that a job of one kind has. */
  static List<Setting<?>> getSettingsFor(Kind kind) {
    return ALL.stream()
        .filter(setting -> kind == Kind.CLUSTERING || !CLUSTERING_ONLY.contains(setting))
        .toList();
  }

  private static Setting<Optional<Duration>> createOptionalDuration(
      String key, String defaultValue, String description) {
    return SettingParsers.makeOptional(
        "off", Setting.duration(key, defaultValue, "1ms", description));
  }

  private static Setting<Long> createSizeSetting(
      String key, String defaultValue, String description) {
    return new Setting<>(
        key,
        defaultValue,
        text -> PlanSizes.requireValidSize("size", Sizes.parseSize(text)),
        description);
  }

  private static List<String> parseColumns(String text) {
    return text.isEmpty() ? List.of() : RowOrder.linear(Texts.splitList(text)).columns();
  }

  private static List<String> parsePartitions(String text) {
    return Texts.parsePartitions(Texts.splitList(text));
  }
}
