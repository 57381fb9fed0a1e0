package dev.giveway.testkit.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.records.TableReader;
import dev.giveway.storage.MissingFileException;
import dev.giveway.table.StaleSnapshotException;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.Timeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Runs a {@link WorkerPool} on a new table until enough commits are acknowledged, and checks the
 * rows meanwhile, after the last kill, and after maintenance. The seed fixes the draws of keys and
 * faults, but not the timing.
 */
final class Soak {
  private static final long SEED = Long.getLong("soak.seed", 1);

  /** The mean number of commits between two faults. */
  private static final int SPACING = Integer.getInteger("soak.spacing", 6);

  private static final int COMMITS_PER_AUDIT = 50;
  private static final int MAX_FAULTS = 50;
  private static final Duration LONGEST_STANDSTILL = Duration.ofMinutes(3);

  private final Environment time = Environment.system();
  private final CommitLog ledger = new CommitLog();
  private final Table table;

  Soak(Table table) {
    this.table = table;
  }

  /** Returns the rows that the table ends with. */
  List<CommitLog.Row> run(int commits, Map<String, String> variables, Path logs)
      throws IOException {
    Duration began = time.elapsed();
    Random random = new Random(SEED);
    try {
      try (WorkerPool crew =
          new WorkerPool(
              table.storage().location(),
              variables,
              Files.createDirectories(logs),
              ledger,
              random)) {
        crew.start();
        for (int audits = 0; ledger.commits() < commits; ) {
          awaitCommits(Math.min(commits, ledger.commits() + 1 + random.nextInt(2 * SPACING - 1)));
          time.sleep(Duration.ofMillis(random.nextInt(100)));
          crew.injectFault();
          if (ledger.commits() / COMMITS_PER_AUDIT > audits) {
            audits++;
            auditUnlessOvertaken();
          }
        }
      }
      verifyRows();
      countInstants();
      new FinalStateVerifier(table).settleAndCheck();
      return verifyRows();
    } finally {
      System.out.printf(
          "%s, seed %d: %d acknowledged commits in %d s%n",
          table.storage().location(),
          SEED,
          ledger.commits(),
          time.elapsed().minus(began).toSeconds());
      ledger.getCounters().forEach((figure, count) -> System.out.printf("%8d %s%n", count, figure));
    }
  }

  /** The errors and broken guarantees that the workers reported. */
  List<String> getFaults() {
    return ledger.getFaults();
  }

  private void awaitCommits(int count) {
    Duration deadline = time.elapsed().plus(LONGEST_STANDSTILL);
    while (ledger.commits() < count) {
      // A few errors fail the run only at its end, so that one long run shows them all.
      assertThat(ledger.getFaults()).hasSizeLessThan(MAX_FAULTS);
      assertThat(time.elapsed())
          .as("the time by which writers must have gone on")
          .isLessThan(deadline);
      time.sleep(Duration.ofMillis(20));
    }
  }

  private void auditUnlessOvertaken() {
    try {
      verifyRows();
    } catch (StaleSnapshotException | MissingFileException cleaned) {
      ledger.count("reads overtaken by cleaning", 1);
    }
  }

  private List<CommitLog.Row> verifyRows() {
    Map<String, InstantTime> earlier = ledger.acknowledged();
    List<CommitLog.Row> rows = new ArrayList<>();
    TableReader.on(table)
        .withMetaColumns()
        .forEach(row ->
            rows.add(
                new CommitLog.Row(
                    row.get("id").toString(),
                    row.get("author").toString(),
                    InstantTime.of(row.get("_hoodie_commit_time").toString()))));
    assertThat(ledger.checkRows(earlier, rows)).isEmpty();
    ledger.count("checks of every row", 1);
    return rows;
  }

  /** Also shows that the workers themselves clustered, cleaned and archived. */
  private void countInstants() {
    Map<InstantTime, Action> completed = new HashMap<>();
    List<ArchivedInstant> archived = new ArchivedTimeline(table.store()).readInstants();
    archived.forEach(instant -> completed.put(instant.time(), instant.action()));
    Timeline active = table.timeline();
    active.instants().stream()
        .filter(instant -> instant.state() == State.COMPLETED)
        .forEach(instant -> completed.put(instant.time(), instant.action()));
    completed.values().forEach(action -> ledger.count("completed: " + action.name(), 1));
    Stream.concat(
            active.instants().stream(), table.store().loadAbortedTimeline().instants().stream())
        .filter(instant -> instant.state() == State.ABORTED)
        .forEach(instant -> ledger.count("aborted: " + instant.action().name(), 1));
    ledger.count("instants archived by housekeeping", archived.size());
    assertThat(completed.keySet()).containsAll(ledger.acknowledged().values());
    assertThat(completed.values()).contains(Action.REPLACE_COMMIT, Action.CLEAN, Action.ROLLBACK);
    assertThat(archived).isNotEmpty();
  }
}
