package dev.giveway.clustering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.records.WriteResult;
import dev.giveway.storage.LocalStorage;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Outcome;
import dev.giveway.table.PlanTakenException;
import dev.giveway.table.Table;
import dev.giveway.table.TextRows;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Forces each order of a writer and a plan with real threads, each with a table of its own as a
 * process has.
 */
@Timeout(120)
class InterleavingTest {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private Path directory;
  private Table table;

  @BeforeEach
  void createTable(@TempDir Path dir) {
    directory = dir;
    table = Trips.create(dir);
    Trips.insertFiles(table, "ams", 3);
  }

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  private Table openTable() {
    return Table.open(directory.toString());
  }

  private Table openTable(HookedStorage storage) {
    return Table.builder(storage).open();
  }

  private ClusteringPlan schedulePlan() {
    return Clustering.on(table).newPlan().schedule().orElseThrow();
  }

  private void assertAborted(ClusteringPlan plan) {
    assertThat(Trips.getState(table, plan.time())).isEqualTo(State.ABORTED);
    assertThat(TextRows.listFilesOf(table.storage(), plan.time())).isEmpty();
    assertThat(table.timeline().pending()).isEmpty();
  }

  @Test
  void planRequestedThenUpsert() throws Exception {
    ClusteringPlan plan = schedulePlan();

    WriteResult upsert = threads.submit(() -> Trips.upsertTrip(openTable(), "ams0", 9)).get();

    assertThat(upsert.cancelledPlans()).containsExactly(plan.time());
    assertThat(((Outcome.Aborted) Clustering.on(table).run(plan)).requestedBy())
        .isEqualTo(upsert.time().orElseThrow());
    assertAborted(plan);
    assertThat(Clustering.on(table).newPlan().run().outcomes())
        .singleElement()
        .isInstanceOf(Outcome.Completed.class);
    assertThat(Trips.readRows(table)).containsExactly("ams0=9", "ams1=2", "ams2=1");
  }

  @Test
  void planRunningThenUpsert() throws Exception {
    ClusteringPlan plan = schedulePlan();
    CompletableFuture<Void> written = new CompletableFuture<>();
    Rewriter endless =
        Trips.interceptRewriter((real, task) -> {
          real.rewrite(task);
          written.complete(null);
          while (true) {
            task.checkCancelled().run();
            Environment.system().sleep(Duration.ofMillis(10));
          }
        });
    Future<Outcome> executor =
        threads.submit(() -> Clustering.on(openTable()).using(endless).run(plan));
    written.get();

    assertThat(Trips.upsertTrip(table, "ams0", 9).cancelledPlans()).containsExactly(plan.time());

    assertThat(executor.get()).isInstanceOf(Outcome.Aborted.class);
    assertAborted(plan);
    assertThat(Trips.readRows(table)).containsExactly("ams0=9", "ams1=2", "ams2=1");
  }

  @Test
  void writerDeclaredThenPlan() throws Exception {
    HookedStorage storage = new HookedStorage(new LocalStorage(directory));
    CompletableFuture<Void> declared = new CompletableFuture<>();
    CompletableFuture<Void> clustered = new CompletableFuture<>();
    storage.onceBefore(
        "create",
        ".parquet",
        () -> {
          declared.complete(null);
          clustered.join();
        });
    Future<WriteResult> writer =
        threads.submit(() -> Trips.upsertTrip(openTable(storage), "ams0", 9));
    declared.get();

    ClusteringResult result = Clustering.on(table).newPlan().run();
    clustered.complete(null);

    assertThat(result.outcomes()).singleElement().isInstanceOf(Outcome.Completed.class);
    assertThat(Clustering.on(table).plan(result.outcomes().get(0).time()).fileGroups()).hasSize(2);
    assertThat(writer.get().cancelledPlans()).isEmpty();
    assertThat(table.timeline().instants())
        .as("no retry")
        .noneMatch(instant -> instant.action().equals(Action.ROLLBACK));
    assertThat(Trips.readRows(table)).containsExactly("ams0=9", "ams1=2", "ams2=1");
  }

  @Test
  void planCompletedThenDeclare() throws Exception {
    ClusteringPlan plan = schedulePlan();
    HookedStorage storage = new HookedStorage(new LocalStorage(directory));
    CompletableFuture<Void> lookingUp = new CompletableFuture<>();
    CompletableFuture<Void> clustered = new CompletableFuture<>();
    storage.onceAfter(
        "move",
        ".inflight",
        () ->
            storage.onceBefore(
                "open",
                ".parquet",
                () -> {
                  lookingUp.complete(null);
                  clustered.join();
                }));
    Future<WriteResult> writer =
        threads.submit(() -> Trips.upsertTrip(openTable(storage), "ams0", 9));
    lookingUp.get();

    assertThat(Clustering.on(table).run(plan)).isInstanceOf(Outcome.Completed.class);
    clustered.complete(null);

    assertThat(writer.get().updated()).isOne();
    assertThat(table.timeline().instants())
        .as("one retry")
        .filteredOn(instant -> instant.action().equals(Action.ROLLBACK))
        .hasSize(1);
    assertThat(table.snapshot().files()).hasSize(1);
    assertThat(Trips.readRows(table)).containsExactly("ams0=9", "ams1=2", "ams2=1");
  }

  @Test
  void planThatIsNotCancellable() throws Exception {
    ClusteringPlan plan = Clustering.on(table).newPlan().notCancellable().schedule().orElseThrow();

    Future<WriteResult> writer = threads.submit(() -> Trips.upsertTrip(openTable(), "ams0", 9));

    assertThatThrownBy(writer::get)
        .cause()
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining(plan.time().value());
    assertThat(Clustering.on(table).run(plan)).isInstanceOf(Outcome.Completed.class);
    assertThat(Trips.readRows(table)).containsExactly("ams0=3", "ams1=2", "ams2=1");
  }

  @Test
  void eightExecutorsOfOnePlan() throws Exception {
    ClusteringPlan plan = schedulePlan();
    CountDownLatch losers = new CountDownLatch(7);
    CompletableFuture<Void> allLost = new CompletableFuture<>();
    Rewriter patient =
        Trips.interceptRewriter((real, task) -> {
          allLost.join();
          return real.rewrite(task);
        });
    List<Future<String>> executors =
        IntStream.range(0, 8)
            .mapToObj(i ->
                threads.submit(() -> {
                  try {
                    return Clustering.on(openTable())
                        .using(patient)
                        .run(plan)
                        .getClass()
                        .getSimpleName();
                  } catch (PlanTakenException e) {
                    losers.countDown();
                    return e.getMessage();
                  }
                }))
            .toList();
    losers.await();
    allLost.complete(null);

    List<String> results = new ArrayList<>();
    for (Future<String> executor : executors) {
      results.add(executor.get());
    }
    assertThat(results)
        .containsOnlyOnce("Completed")
        .filteredOn(result -> result.contains(Environment.system().owner()))
        .hasSize(7);
    assertThat(Trips.readRows(table)).containsExactly("ams0=3", "ams1=2", "ams2=1");
  }

  @Test
  void twoWritersCancelOnePlan() throws Exception {
    ClusteringPlan plan = schedulePlan();
    CyclicBarrier together = new CyclicBarrier(2);
    List<Callable<WriteResult>> writers =
        Stream.of("ams0", "ams1")
            .<Callable<WriteResult>>map(id ->
                () -> {
                  Table own = openTable();
                  together.await();
                  return Trips.upsertTrip(own, id, 9);
                })
            .toList();

    List<InstantTime> cancelled = new ArrayList<>();
    for (Future<WriteResult> writer : threads.invokeAll(writers)) {
      cancelled.addAll(writer.get().cancelledPlans());
    }

    assertThat(cancelled).containsExactly(plan.time());
    assertThat(table.storage().names(TablePaths.CANCEL_REQUESTS)).hasSize(1);
    Clustering.on(table).recover();
    assertAborted(plan);
    assertThat(Trips.readRows(table)).containsExactly("ams0=9", "ams1=9", "ams2=1");
  }

  @Test
  void executorStalledPastItsLeaseWithTheLockHeld() throws Exception {
    table.configure(Map.of("lock.lease", "500ms"));
    ClusteringPlan plan = schedulePlan();
    HookedStorage storage = new HookedStorage(new LocalStorage(directory));
    CompletableFuture<Void> stalled = new CompletableFuture<>();
    CompletableFuture<Void> woken = new CompletableFuture<>();
    Rewriter stalling =
        Trips.interceptRewriter((real, task) -> {
          List<WrittenFile> files = real.rewrite(task);
          // From its decision to commit, every call of this process hangs, the lease's renewal
          // included.
          storage.addBeforeHook((operation, path) -> {
            if ((operation.equals("createIfAbsent") && stalled.complete(null))
                || stalled.isDone()) {
              woken.join();
            }
          });
          return files;
        });
    Future<Outcome> executor =
        threads.submit(() -> Clustering.on(openTable(storage)).using(stalling).run(plan));
    stalled.get();

    assertThat(Trips.upsertTrip(table, "ams0", 9).cancelledPlans()).containsExactly(plan.time());
    woken.complete(null);

    assertThat(executor.get()).isInstanceOf(Outcome.Aborted.class);
    assertAborted(plan);
    assertThat(Trips.readRows(table)).containsExactly("ams0=9", "ams1=2", "ams2=1");
  }
}
