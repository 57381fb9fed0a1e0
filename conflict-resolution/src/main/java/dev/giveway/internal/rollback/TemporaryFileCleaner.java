package dev.giveway.internal.rollback;

import dev.giveway.format.Setting;
import dev.giveway.internal.Internal;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Removes the files that processes leave under {@code .hoodie} when they die after their work. */
@Internal
public final class TemporaryFileCleaner {
  private TemporaryFileCleaner() {}

  public static void deleteObsolete(TableStore store) {
    Instant abandoned =
        store.getEnvironment().now().minus(store.getSettings().get(Setting.HEARTBEAT_TIMEOUT));
    store.getJournal().clearStaging(abandoned);
    // Temporary files in the journal are deleted with their directory when it is trimmed.
    Stream.of(
            TablePaths.LOCK,
            TablePaths.STAGING,
            TablePaths.HEARTBEATS,
            store.getLayout().getTimelineDirectory())
        .forEach(directory -> store.getStorage().sweepTemporaries(directory, abandoned));
    // Listed before the timeline, on which any instant that still needs them is then pending.
    Set<InstantTime> markers = new TreeSet<>(store.getMarkers().listInstants());
    Set<InstantTime> times = new TreeSet<>(store.getHeartbeats().listInstants());
    times.addAll(markers);
    List<String> scratch = store.getStorage().names(TablePaths.SCRATCH);
    Timeline timeline =
        store
            .getTransactionManager()
            .runTransaction(
                "the removal of spent cancel requests",
                transaction -> {
                  transaction.deleteObsoleteCancelRequests();
                  return transaction.getTimeline();
                });
    scratch.stream()
        .filter(InstantTime::isValid)
        .filter(
            name -> timeline.find(InstantTime.of(name)).filter(TableInstant::isPending).isEmpty())
        .forEach(name -> store.getStorage().deleteFolder(TablePaths.SCRATCH.resolve(name)));
    for (InstantTime time : times) {
      Optional<TableInstant> instant = timeline.find(time);
      // Hudi starts a heartbeat before it publishes the instant.
      boolean over = instant.isPresent() ? !instant.get().isPending() : timeline.isCommitted(time);
      // Hudi's writer deletes its own heartbeat after its commit, and logs an error if it is gone.
      if ((over
              && instant.filter(TableInstant::awaitsRetirement).isEmpty()
              && !store.getHeartbeats().isLiveHudiWriter(time))
          || (instant.filter(TableInstant::isPending).isEmpty()
              && !store.getHeartbeats().isAlive(time))) {
        store.getHeartbeats().deleteHeartbeat(time);
        if (markers.contains(time)) {
          store.getMarkers().deleteMarkers(time);
        }
      }
    }
  }
}
