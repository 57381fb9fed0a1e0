package dev.giveway.maintenance.internal.clean;

import dev.giveway.files.DataFileName;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.Timeline;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Aborts the incomplete uploads of instants that are on record as ended. An unknown instant time
 * proves nothing: it can belong to a nested table, or to a write that has just begun.
 */
public final class AbandonedUploads {
  private final TableStore store;

  /** Loaded for the first upload, since most passes find none. */
  private @Nullable Set<InstantTime> endedInstants;

  private AbandonedUploads(TableStore store) {
    this.store = store;
  }

  public static void abortAll(TableStore store) {
    AbandonedUploads uploads = new AbandonedUploads(store);
    store
        .getStorage()
        .abortUploads(file -> findInstant(file).filter(uploads::hasEnded).isPresent());
  }

  /** The instant that writes {@code file}. A log file's name can hold an earlier instant's time. */
  private static Optional<InstantTime> findInstant(StoragePath file) {
    String scratch = TablePaths.SCRATCH + "/";
    if (file.value().startsWith(scratch)) {
      return Optional.of(file.value().substring(scratch.length()).split("/", -1)[0])
          .filter(InstantTime::isValid)
          .map(InstantTime::of);
    }
    return DataFileName.parse(file)
        .filter(name -> !name.log() && !file.value().startsWith(TablePaths.META + "/"))
        .map(DataFileName::time);
  }

  private boolean hasEnded(InstantTime time) {
    if (endedInstants == null) {
      Timeline timeline = store.loadTimeline();
      Set<InstantTime> ended = new HashSet<>(OrphanFiles.listNeverCommitted(store, timeline));
      timeline.commits().forEach(commit -> ended.add(commit.time()));
      endedInstants = ended;
    }
    return endedInstants.contains(time);
  }
}
