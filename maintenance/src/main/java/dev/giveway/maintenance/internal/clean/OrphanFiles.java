package dev.giveway.maintenance.internal.clean;

import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.LogFile;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The data files that belong to no commit and no pending instant. Archival would make them visible.
 *
 * @param rolledBack those of an instant on record as rolled back, which are safe to delete
 * @param unexplained the others, which may be the only copy of their rows: they stay, and stop
 *     archival
 * @param danglingEntries those that the metadata table lists, and that are missing or in {@code
 *     rolledBack}. They stop archival until a clean has removed the entries.
 */
public record OrphanFiles(
    List<DataFile> rolledBack, List<DataFile> unexplained, List<DataFile> danglingEntries) {
  /** The times of the instants on record as aborted, or as rolled back and removed. */
  public static Set<InstantTime> listNeverCommitted(TableStore store, Timeline timeline) {
    Set<InstantTime> times = new TreeSet<>(store.readRecentAborts());
    timeline.instants().stream()
        .filter(instant -> instant.state() == State.ABORTED)
        .forEach(instant -> times.add(instant.time()));
    store.getInstantReader().findRollbackTargets(timeline).stream()
        .filter(time -> timeline.find(time).isEmpty() && !timeline.isCommitted(time))
        .forEach(times::add);
    return times;
  }

  public static OrphanFiles find(TableStore store, TableListing listing) {
    Timeline timeline = listing.after();
    Timeline archivedAborts = store.loadAbortedTimeline();
    Set<InstantTime> recentAborts = store.readRecentAborts();
    List<DataFile> rolledBack = new ArrayList<>();
    List<DataFile> unknown = new ArrayList<>();
    // A merge-on-read table's logs are Hudi's to roll back: an old one is named for its base file.
    boolean includeLogs = !store.getConfig().isMergeOnRead();
    listing
        .streamStoredFiles()
        .filter(file -> includeLogs || file instanceof BaseFile)
        .forEach(file -> {
          Optional<TableInstant> instant =
              timeline.find(file.time()).or(() -> archivedAborts.find(file.time()));
          if (instant.filter(found -> found.state() == State.ABORTED).isPresent()
              || (instant.isEmpty() && recentAborts.contains(file.time()))) {
            rolledBack.add(file);
          } else if (instant.isEmpty() && !timeline.isCommitted(file.time())) {
            unknown.add(file);
          }
        });
    if (!unknown.isEmpty()) {
      Set<InstantTime> targets = store.getInstantReader().findRollbackTargets(timeline);
      unknown.stream().filter(file -> targets.contains(file.time())).forEach(rolledBack::add);
      unknown.removeIf(file ->
          targets.contains(file.time()) || (file instanceof LogFile log && log.isChangeData()));
    }
    List<DataFile> danglingEntries =
        Stream.concat(
                rolledBack.stream().filter(listing::isInMetadataTable),
                listing.missingFiles().stream()
                    .filter(file -> !timeline.isCommitted(file.time()))
                    .filter(file ->
                        timeline.find(file.time()).filter(TableInstant::isPending).isEmpty()))
            .toList();
    return new OrphanFiles(rolledBack, unknown, danglingEntries);
  }
}
