package dev.giveway.internal.timeline;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.util.Fields;
import dev.giveway.internal.util.Json;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The aborted instants that archival passed in the last week or so. A process that wakes from a
 * long stall can still write a file for one, which Hudi's rule would treat as committed. Giveway
 * hides such a file until maintenance deletes it, so that no write or clustering ever builds on it.
 */
final class RecentAborts {
  static final StoragePath FILE = TablePaths.GIVEWAY.resolve("recent-aborts.json");

  /** A day more than the longest stall that the journal fences. */
  private static final Duration RETENTION = Duration.ofDays(8);

  private RecentAborts() {}

  /** For each instant, when it was archived, in epoch milliseconds. */
  static Map<InstantTime, Long> readAbortTimes(Storage storage) {
    return storage
        .read(FILE)
        .map(content -> DamagedMetadataException.decode(FILE, content, RecentAborts::decode))
        .orElse(Map.of());
  }

  /** The file's content with more instants, and without those that are too old. */
  static byte[] encodeWith(Storage storage, List<InstantTime> archived, Instant now) {
    Map<String, Long> entries = new TreeMap<>();
    readAbortTimes(storage).forEach((time, at) -> entries.put(time.value(), at));
    entries.values().removeIf(at -> at < now.minus(RETENTION).toEpochMilli());
    archived.forEach(time -> entries.put(time.value(), now.toEpochMilli()));
    return Json.encode(entries);
  }

  private static Map<InstantTime, Long> decode(byte[] content) {
    Map<InstantTime, Long> entries = new HashMap<>();
    Fields.ofJson(content)
        .asMap()
        .forEach((time, at) -> entries.put(InstantTime.of(time), at.asLong()));
    return entries;
  }
}
