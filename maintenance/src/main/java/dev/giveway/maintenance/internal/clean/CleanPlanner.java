package dev.giveway.maintenance.internal.clean;

import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.LogFile;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.format.Retention;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Selects the file slices that no retained snapshot reads. A slice is cleaned whole: its base file,
 * its log and change data files, unrecorded files of its time, and entries in the metadata table.
 */
public final class CleanPlanner {
  private final TableStore store;
  private final TableListing listing;
  private final Timeline timeline;
  private final OrphanFiles orphans;
  private final Set<DataFile> unrecorded;
  private final Map<FileGroupId, List<DataFile>> committedFiles;
  private @Nullable Map<InstantTime, InstantTime> archivedCompletionTimes;

  /** An unrecorded or orphan file can look like a group's newest version, so both must be named. */
  public CleanPlanner(
      TableStore store, TableListing listing, OrphanFiles orphans, Set<DataFile> unrecorded) {
    this.store = store;
    this.listing = listing;
    this.timeline = listing.before();
    this.orphans = orphans;
    this.unrecorded = unrecorded;
    Set<DataFile> rolledBack = Set.copyOf(orphans.rolledBack());
    this.committedFiles =
        listing
            .streamAllFiles()
            .filter(file -> timeline.isCommitted(file.time()) && !rolledBack.contains(file))
            .collect(Collectors.groupingBy(DataFile::group, TreeMap::new, Collectors.toList()));
  }

  public Optional<Cleaner.Plan> createPlan(Retention retention, Duration minAge) {
    List<TableInstant> old =
        RetentionBoundary.listExpiredCommits(store, timeline, retention, minAge);
    // Commits can be archived before they reach the minimum age; the files that they superseded are
    // still retained.
    List<TableInstant> retained =
        old.isEmpty()
            ? RetentionBoundary.listExpiredCommits(store, timeline, retention, Duration.ZERO)
                .stream()
                .limit(1)
                .toList()
            : List.of(old.get(old.size() - 1));
    if (retained.isEmpty()) {
      return Optional.empty();
    }
    InstantTime completedBy = RetentionBoundary.getTimeBefore(store, minAge);
    InstantTime boundary =
        old.isEmpty()
            ? Collections.min(List.of(completedBy, retained.get(0).time().previous()))
            : retained.get(0).time();
    Set<FileGroupId> replaced = new HashSet<>();
    old.forEach(commit -> replaced.addAll(store.getInstantReader().getReplacedGroups(commit)));
    Set<StoragePath> saved = findSavepointedFiles();
    Set<DataFile> missing = Set.copyOf(listing.missingFiles());
    List<DataFile> files = new ArrayList<>(orphans.danglingEntries());
    committedFiles.forEach((group, all) -> {
      NavigableSet<InstantTime> versions = findReadableVersions(all, missing);
      InstantTime keptFrom =
          minAge.isZero()
              ? versions.floor(boundary)
              : findOldestKeptVersion(versions.headSet(boundary, true), completedBy);
      all.stream()
          .filter(file ->
              replaced.contains(group) || (keptFrom != null && isSuperseded(file, keptFrom)))
          .filter(file -> !saved.contains(file.path()) && !isSavepointed(file, versions))
          .forEach(files::add);
    });
    return files.isEmpty()
        ? Optional.empty()
        : Optional.of(new Cleaner.Plan(retained.get(0), timeline, files));
  }

  /**
   * The newest of {@code versions} that completed by {@code limit}, or null. A slow write can be
   * archived before it reaches the minimum age.
   */
  private @Nullable InstantTime findOldestKeptVersion(
      NavigableSet<InstantTime> versions, InstantTime limit) {
    return versions.descendingSet().stream()
        .filter(version -> !getCompletionTime(version).isAfter(limit))
        .findFirst()
        .orElse(null);
  }

  /** The times of the base files that every reader finds. Only these supersede older ones. */
  private NavigableSet<InstantTime> findReadableVersions(
      List<DataFile> files, Set<DataFile> missing) {
    return files.stream()
        .filter(file -> file instanceof BaseFile && !unrecorded.contains(file))
        .filter(file -> !missing.contains(file) && !listing.isOmittedByMetadataTable(file))
        .map(DataFile::time)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** A log that completed after a compaction began is not in that compaction's base file. */
  private boolean isSuperseded(DataFile file, InstantTime version) {
    boolean hasUpdates = file instanceof LogFile log && !log.isChangeData();
    return file.time().isBefore(version)
        && (!hasUpdates || getCompletionTime(file.time()).isBefore(version));
  }

  private boolean isSavepointed(DataFile file, NavigableSet<InstantTime> versions) {
    for (InstantTime savepoint : timeline.savepoints()) {
      InstantTime version = versions.floor(savepoint);
      if (!file.time().isAfter(savepoint) && (version == null || !isSuperseded(file, version))) {
        return true;
      }
    }
    return false;
  }

  private InstantTime getCompletionTime(InstantTime time) {
    return timeline
        .find(time)
        .map(RetentionBoundary::getCompletionTime)
        .orElseGet(() -> getArchivedCompletionTimes().getOrDefault(time, time));
  }

  /** Covers only the groups with several files, since the times of the others decide nothing. */
  private Map<InstantTime, InstantTime> getArchivedCompletionTimes() {
    if (archivedCompletionTimes == null) {
      NavigableSet<InstantTime> times =
          committedFiles.values().stream()
              .filter(files -> files.size() > 1)
              .flatMap(List::stream)
              .map(DataFile::time)
              .filter(time -> timeline.find(time).isEmpty())
              .collect(Collectors.toCollection(TreeSet::new));
      archivedCompletionTimes = times.isEmpty() ? Map.of() : readCompletionTimes(times);
    }
    return archivedCompletionTimes;
  }

  /** If history is corrupt, the minimum age of an archived commit counts from its start. */
  private Map<InstantTime, InstantTime> readCompletionTimes(NavigableSet<InstantTime> times) {
    try {
      return new ArchivedTimeline(store).findCompletionTimes(times);
    } catch (DamagedMetadataException | DamagedFileException | MissingFileException e) {
      if (listing
          .streamAllFiles()
          .anyMatch(file -> file instanceof LogFile log && !log.isChangeData())) {
        // A log's completion time decides whether a base file has its rows.
        throw e;
      }
      LoggerFactory.getLogger(CleanPlanner.class)
          .warn("Cannot read the completion times of archived commits: {}", e.getMessage());
      return Map.of();
    }
  }

  private Set<StoragePath> findSavepointedFiles() {
    return timeline.instants().stream()
        .filter(instant -> instant.action().equals(Action.SAVEPOINT) && !instant.isPending())
        .flatMap(savepoint -> store.getInstantReader().readSavepoint(savepoint).stream())
        .collect(Collectors.toSet());
  }
}
