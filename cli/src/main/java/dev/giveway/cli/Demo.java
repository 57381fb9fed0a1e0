package dev.giveway.cli;

import dev.giveway.GivewayException;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringAttempt;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.clustering.Rewriter;
import dev.giveway.format.CancelRequest;
import dev.giveway.internal.inspection.InstantDetails;
import dev.giveway.internal.inspection.InstantInspector;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.records.WriteResult;
import dev.giveway.table.Outcome;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs writers concurrently with clustering, and prints the timeline after each step. */
final class Demo {
  private static final String CLUSTERED_PARTITION = "ams";
  private static final List<String> OTHER_PARTITIONS = List.of("nyc", "sfo");
  private static final int TRIPS_PER_CITY = 2000;
  private static final int COMMITS_PER_ROUND = 2;

  private final Table table;
  private final Consumer<String> printer;
  private final DemoTrips trips;
  private final AtomicInteger backgroundCommits = new AtomicInteger();

  record Result(
      InstantTime abortedPlan, InstantTime cancelledBy, InstantTime completedPlan, long rows) {}

  Demo(Table table, Consumer<String> printer) {
    this.table = table;
    this.printer = printer;
    this.trips = new DemoTrips(table);
  }

  Result run() {
    WriteResult load =
        trips.upsert(
            Stream.concat(Stream.of(CLUSTERED_PARTITION), OTHER_PARTITIONS.stream()).toList(),
            0,
            TRIPS_PER_CITY);
    printer.accept(
        "Loaded "
            + TextFormatter.formatCount(load.inserted(), "row")
            + " into "
            + TextFormatter.formatCount(table.snapshot().files().size(), "small file")
            + ".");
    printHeading(
        "1. Clustering starts on "
            + CLUSTERED_PARTITION
            + ", while two writers keep upserting into "
            + TextFormatter.formatList(OTHER_PARTITIONS)
            + ".");
    Outcome first = runWithConcurrentWriters(() -> runPlan(this::upsertIntoPlanInputs));
    if (!(first instanceof Outcome.Aborted aborted)) {
      throw createFailure(
          "the plan " + first.time() + " completed, though a writer changed its files");
    }
    printHeading("3. The plan finds the request, deletes what it wrote, and ends aborted.");
    printInstant("rollback", inspectInstant(first.time()).abort().orElseThrow().rollback());
    printInstant("aborted", first.time());
    printHeading(
        "4. A second plan takes in the upsert. The two writers go on, clear of its files.");
    Outcome second = runWithConcurrentWriters(() -> runPlan(_ -> {}));
    if (!(second instanceof Outcome.Completed)) {
      throw createFailure(
          "the plan " + second.time() + " was aborted, though no writer changed its files");
    }
    printInstant("completed", second.time());
    long rowCount = trips.verifyRows();
    printHeading(
        "5. Checked "
            + TextFormatter.formatCount(rowCount, "row")
            + " against a model: every key is there once, in its newest version.");
    printer.accept(
        "   The two writers made "
            + TextFormatter.formatCount(backgroundCommits.get(), "commit")
            + " meanwhile, and none failed.");
    return new Result(first.time(), aborted.requestedBy(), second.time(), rowCount);
  }

  private void upsertIntoPlanInputs(InstantTime plan) {
    printInstant("running", plan);
    printHeading(
        "2. Before it commits, an upsert changes 10 rows in its files. By default Hudi fails such a write.");
    WriteResult upsert =
        awaitResult(
            CompletableFuture.supplyAsync(
                () -> trips.upsert(List.of(CLUSTERED_PARTITION), 0, 10), Demo::startThread));
    CancelRequest request =
        inspectInstant(plan)
            .cancelRequest()
            .orElseThrow(() -> createFailure("the upsert left no cancel request"));
    printStep("request", TablePaths.getCancelRequestPath(plan, request.requestedBy()).value());
    printInstant("commit", upsert.time().orElseThrow());
  }

  /** Schedules and runs one plan, and calls {@code beforeCommit} after it has written its files. */
  private Outcome runPlan(Consumer<InstantTime> beforeCommit) {
    Clustering clustering = Clustering.on(table);
    ClusteringPlan plan =
        clustering
            .newPlan()
            .partitions(List.of(CLUSTERED_PARTITION))
            .sortBy("fare")
            .schedule()
            .orElseThrow(() -> createFailure("no files were eligible for clustering"));
    printInstant("scheduled", plan.time());
    try (ClusteringAttempt attempt = clustering.begin(plan)) {
      attempt.rewrite(Rewriter.parquet());
      beforeCommit.accept(plan.time());
      return attempt.finish();
    }
  }

  /** Runs {@code work} beside two writers, which update the same keys and insert new ones. */
  private Outcome runWithConcurrentWriters(Supplier<Outcome> work) {
    List<CompletableFuture<Void>> writers =
        IntStream.of(TRIPS_PER_CITY - 60, TRIPS_PER_CITY - 40)
            .mapToObj(first ->
                CompletableFuture.runAsync(
                    () -> {
                      for (int i = 0; i < COMMITS_PER_ROUND; i++) {
                        trips.upsert(
                            List.of(OTHER_PARTITIONS.get(i % OTHER_PARTITIONS.size())), first, 100);
                        backgroundCommits.incrementAndGet();
                      }
                    },
                    Demo::startThread))
            .toList();
    try {
      return work.get();
    } finally {
      writers.forEach(Demo::awaitResult);
    }
  }

  private void printHeading(String text) {
    printer.accept("");
    printer.accept(text);
  }

  private void printInstant(String label, InstantTime time) {
    InstantDetails instant = inspectInstant(time);
    printStep(
        label,
        time + " " + instant.action() + " " + instant.state() + ", " + instant.formatSummary());
  }

  private void printStep(String label, String text) {
    printer.accept("   " + label + " ".repeat(11 - label.length()) + text);
  }

  private InstantDetails inspectInstant(InstantTime time) {
    return new InstantInspector(table).inspect(table.timeline().find(time).orElseThrow());
  }

  private static void startThread(Runnable task) {
    new Thread(task, "giveway-demo-writer").start();
  }

  private static <T> T awaitResult(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static GivewayException createFailure(String problem) {
    return new GivewayException(
        GivewayException.Code.FAILED,
        "The demo failed: " + problem + ". Keep its table and report this.");
  }
}
