package dev.giveway.service.admission;

import static java.util.Objects.requireNonNull;

import dev.giveway.clustering.internal.PlanSizes;
import dev.giveway.format.Setting;
import dev.giveway.internal.Internal;
import dev.giveway.internal.util.Sizes;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.service.support.Values;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings of both queues, which the coordinator keeps. */
public final class QueueSettings {
  static final Setting<Long> THRESHOLD =
      new Setting<>(
          "threshold",
          "256MB",
          text -> PlanSizes.requireValidSize("threshold", Sizes.parseSize(text)),
          "A plan with more input than this goes to the large queue.");
  static final Setting<Long> MEMORY_FLOOR =
      new Setting<>(
          "memory.floor",
          "32MB",
          QueueSettings::parseMemoryFloor,
          "The minimum memory that an attempt is given.");

  /** Every setting, in the order that they are shown. */
  @Internal
  public static final List<Setting<?>> ALL =
      Stream.<Setting<?>>concat(
              Stream.of(THRESHOLD, MEMORY_FLOOR),
              Stream.of(Lane.values())
                  .flatMap(lane ->
                      Stream.of(
                          lane.getEnabledSetting(),
                          lane.getLimitSetting(),
                          lane.getTimeoutSetting(),
                          lane.getMemorySetting())))
          .toList();

  private final Values values;
  private final long threshold;
  private final Map<Lane, Duration> timeouts = new EnumMap<>(Lane.class);

  QueueSettings(Map<String, String> stored) {
    this.values = new Values(ALL, stored);
    this.threshold = values.get(THRESHOLD);
    Stream.of(Lane.values())
        .forEach(lane -> timeouts.put(lane, values.get(lane.getTimeoutSetting())));
  }

  public Values values() {
    return values;
  }

  Lane selectLane(long cost) {
    return cost > threshold ? Lane.LARGE : Lane.SMALL;
  }

  Duration getTimeout(Lane lane) {
    return requireNonNull(timeouts.get(lane));
  }

  /** By default the small and large queues split one rewrite's default memory budget 1:3. */
  long getSlotMemoryBytes(Lane lane) {
    long shared =
        values
            .get(lane.getMemorySetting())
            .orElse(RewriteSettings.defaults().memoryBytes() / 4 * (lane == Lane.LARGE ? 3 : 1));
    return Math.max(
        values.get(MEMORY_FLOOR), shared / Math.max(1, values.get(lane.getLimitSetting())));
  }

  private static long parseMemoryFloor(String text) {
    return RewriteSettings.defaults().withMemoryBytes(Sizes.parseSize(text)).memoryBytes();
  }
}
