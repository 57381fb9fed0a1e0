package dev.giveway.testkit.differential;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a seed fixes before the first operation.
 *
 * @param utcTimeline whether the table keeps UTC times, or by Hudi's default those of Spark's zone
 */
record Scenario(
    long seed,
    boolean mergeOnRead,
    String index,
    boolean metadataTable,
    boolean utcTimeline,
    ZoneId sparkZone,
    ZoneId givewayZone) {
  private static final List<String> INDEXES =
      List.of("SIMPLE", "BLOOM", "RECORD_INDEX", "SIMPLE", "GLOBAL_SIMPLE", "BUCKET", "SIMPLE");
  private static final List<ZoneId> ZONES =
      Stream.of("Asia/Tokyo", "America/Los_Angeles", "UTC", "Asia/Kolkata", "Pacific/Chatham")
          .map(ZoneId::of)
          .toList();

  /** The periods are coprime, so consecutive seeds differ and every combination occurs. */
  static Scenario fromSeed(long seed) {
    String index = INDEXES.get((int) (seed % INDEXES.size()));
    int zoneCount = ZONES.size();
    return new Scenario(
        seed,
        seed % 3 == 1,
        index,
        seed % 11 % 4 != 3 || index.equals("RECORD_INDEX"),
        seed % 4 < 2,
        ZONES.get((int) (seed % zoneCount)),
        ZONES.get((int) ((seed + 1 + seed / zoneCount) % zoneCount)));
  }

  /** Whether Giveway's own jobs can write and cluster the table. */
  boolean isRewritable() {
    return !mergeOnRead && !index.equals("BUCKET");
  }

  /** The settings of every job. All others are Hudi's defaults. */
  Map<String, String> getJobOptions() {
    Map<String, String> options = new TreeMap<>(Map.of("hoodie.index.type", index));
    if (index.equals("RECORD_INDEX")) {
      options.put("hoodie.metadata.record.index.enable", "true");
    } else if (index.equals("BUCKET")) {
      options.put("hoodie.bucket.index.num.buckets", "2");
    }
    if (!metadataTable) {
      options.put("hoodie.metadata.enable", "false");
    }
    return options;
  }
}
