package dev.giveway.internal.timeline;

import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.PathSet;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Looks up which files archived commits recorded. A history file never changes, so each is decoded
 * at most once, and only if it is near a requested time. Thread-safe.
 */
public final class ArchivedFileRecords {
  private final Map<String, Records> decoded = new HashMap<>();

  private record Span(String name, long sizeInBytes, InstantTime first, InstantTime last) {}

  /**
   * What one history file holds.
   *
   * @param commits the files of each commit; empty for one that cannot be decoded
   */
  private record Records(
      Map<InstantTime, Optional<PathSet>> commits, Set<InstantTime> rollbackTargets) {}

  /**
   * The files that were committed at each of {@code times}: none if it was rolled back. A time has
   * no entry if history says neither. That proves nothing, since history can be truncated, and an
   * archiver that crashes can leave a gap.
   *
   * @param activeRollbackTargets the times that rollbacks on the active timeline name
   */
  public synchronized Map<InstantTime, PathSet> find(
      ArchivedTimeline history,
      Collection<InstantTime> times,
      Set<InstantTime> activeRollbackTargets) {
    try {
      return history.readLatest(manifest -> {
        decoded.keySet().retainAll(manifest.files().keySet());
        List<Span> spans =
            manifest.files().entrySet().stream()
                .map(file ->
                    new Span(
                        file.getKey(),
                        file.getValue(),
                        ArchiveManifest.parseFirstTime(file.getKey()),
                        ArchiveManifest.parseLastTime(file.getKey())))
                .toList();
        Map<InstantTime, PathSet> records = new HashMap<>();
        for (InstantTime time : times) {
          findFiles(history, spans, time, activeRollbackTargets)
              .ifPresent(files -> records.put(time, files));
        }
        return records;
      });
    } catch (DamagedMetadataException | DamagedFileException | MissingFileException e) {
      LoggerFactory.getLogger(ArchivedFileRecords.class)
          .warn("Cannot check data files against the archived timeline: {}", e.getMessage());
      return Map.of();
    }
  }

  private Optional<PathSet> findFiles(
      ArchivedTimeline history,
      List<Span> spans,
      InstantTime time,
      Set<InstantTime> activeRollbackTargets) {
    List<Span> covering =
        spans.stream()
            .filter(span -> !time.isBefore(span.first()) && !time.isAfter(span.last()))
            .toList();
    for (Span span : covering) {
      Map<InstantTime, Optional<PathSet>> commits = getRecords(history, span).commits();
      if (commits.containsKey(time)) {
        return commits.get(time);
      }
    }
    // A rollback follows its target closely, so no more than the next file is read for it.
    Stream<Span> next = spans.stream().filter(span -> span.first().isAfter(time)).limit(1);
    boolean rolledBack =
        activeRollbackTargets.contains(time)
            || Stream.concat(covering.stream(), next)
                .anyMatch(span -> getRecords(history, span).rollbackTargets().contains(time));
    return rolledBack ? Optional.of(PathSet.EMPTY) : Optional.empty();
  }

  private Records getRecords(ArchivedTimeline history, Span span) {
    return decoded.computeIfAbsent(
        span.name(),
        name -> {
          Records records = new Records(new HashMap<>(), new HashSet<>());
          history.readFile(name, span.sizeInBytes(), true, instant -> addTo(records, instant));
          return records;
        });
  }

  private static void addTo(Records records, ArchivedInstant instant) {
    if (instant.action().writesData()) {
      records
          .commits()
          .put(instant.time(), instant.decodeCommit().flatMap(CommitMetadata::getRecordedFiles));
    } else if (instant.action().equals(Action.ROLLBACK)) {
      records.rollbackTargets().addAll(instant.decodeRollbackTargets());
    }
  }
}
