package dev.giveway.simulator;

import dev.giveway.GivewayException;
import dev.giveway.files.BaseFile;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Snapshot;
import dev.giveway.table.StaleSnapshotException;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A query that pauses before it lists and before it reads each partition. Cleaning must not fail it
 * within the minimum age, and later it must fail rather than return other rows.
 */
final class LongRunningReader {
  private static final Duration MIN_AGE = Duration.ofSeconds(40);

  private final SimulationContext context;

  /** The rows of earlier queries, by the time at which time travel must return them again. */
  private final Map<InstantTime, Map<String, String>> pastRows = new TreeMap<>();

  LongRunningReader(SimulationContext context) {
    this.context = context;
  }

  void runQuery(SimulatedProcess process, Table table) {
    table.configure(Map.of("housekeeping.min-age", MIN_AGE.toSeconds() + "s"));
    pastRows.forEach((time, rows) -> checkTimeTravel(table, time, rows));
    int version = context.checker.getVersion();
    Snapshot snapshot = table.snapshot();
    Timeline timeline = snapshot.timeline();
    Map<String, String> rows = new TreeMap<>();
    try {
      for (String partition : SimulationContext.PARTITIONS) {
        pauseQuery(process);
        List<BaseFile> files = snapshot.files(partition);
        pauseQuery(process);
        rows.putAll(readRows(table, files));
      }
    } catch (StaleSnapshotException | MissingFileException e) {
      context.checker.require(
          hasReachedMinAge(timeline),
          () -> "P8: cleaning failed a reader within the minimum age: " + e.getMessage());
      return;
    }
    context.checker.checkRead(version, rows);
    if (timeline.pending().isEmpty()) {
      timeline.lastTime().ifPresent(time -> pastRows.put(time, rows));
    }
  }

  private void pauseQuery(SimulatedProcess process) {
    process.sleep(Duration.ofMillis(context.random.nextLong(MIN_AGE.toMillis() / 2)));
  }

  private Map<String, String> readRows(Table table, List<BaseFile> files) {
    List<StoragePath> paths = files.stream().map(BaseFile::path).toList();
    return context.checker.collectRows(paths, path -> context.format.read(table.storage(), path));
  }

  private void checkTimeTravel(Table table, InstantTime time, Map<String, String> expected) {
    Map<String, String> actual;
    try {
      actual = readRows(table, table.snapshot().asOf(time).files());
    } catch (GivewayException rejected) {
      return;
    }
    context.checker.require(
        actual.equals(expected),
        () -> "P8: as of " + time + " Giveway read " + actual + ", and not " + expected);
  }

  /** Whether some clock shows the minimum age for a commit that {@code snapshot} lacks. */
  private boolean hasReachedMinAge(Timeline snapshot) {
    SimulatedProcess observer = new SimulatedProcess("observer", context.scheduler, context.random);
    Table table = Table.builder(context.disk).environment(observer).open();
    InstantTime limit =
        InstantTime.at(
            observer.now().plus(context.faultConfig.maxSkew()).minus(MIN_AGE), ZoneOffset.UTC);
    return Stream.concat(
            table.timeline().commitsSince(snapshot).stream().map(commit -> commit.completionTime()),
            new ArchivedTimeline(table.store())
                .readInstants().stream()
                    .filter(row -> row.action().writesData() && !snapshot.isCommitted(row.time()))
                    .map(row -> row.completionTime()))
        .flatMap(Optional::stream)
        .anyMatch(completion -> !completion.isAfter(limit));
  }
}
