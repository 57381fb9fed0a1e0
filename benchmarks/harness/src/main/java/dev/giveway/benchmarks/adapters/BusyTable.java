package dev.giveway.benchmarks.adapters;

import dev.giveway.benchmarks.trial.Measurements;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringResult;
import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.metadata.AbortRecord;
import dev.giveway.records.Input;
import dev.giveway.records.TableWriter;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Operation;
import dev.giveway.table.Outcome;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.TableInstant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** Giveway's writers and clustering on one table at once. No row's values change. */
record BusyTable(Table table, Path directory, Measurements figures) {
  private static final int COMMITS = 500;
  private static final int COMMITS_PER_CANCELLATION = 50;
  private static final long PAUSE_MILLIS = 15;

  /**
   * Sorts the table while a stream upserts the same rows without a pause. A failed write throws.
   */
  void sortBesideStream(Path rows) throws Exception {
    Snapshot before = table.snapshot();
    Map<FileGroupId, Long> sizes =
        before.files().stream().collect(Collectors.toMap(BaseFile::group, BaseFile::bytes));
    TableWriter.on(table).upsert(Input.files(rows));
    Set<BaseFile> quiet = new HashSet<>(before.files());
    quiet.retainAll(Set.copyOf(table.snapshot().files()));
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Integer> stream =
        CompletableFuture.supplyAsync(() -> {
          int writes = 0;
          for (; !done.get(); writes++) {
            TableWriter.on(table).upsert(Input.files(rows));
          }
          return writes;
        });
    Clustering clustering = Clustering.on(table);
    ClusteringResult result =
        figures.measureTime(clustering.newPlan().sortBy("country", "ts")::run);
    done.set(true);
    long planned = 0;
    long cancelled = 0;
    for (Outcome outcome : result.outcomes()) {
      long bytes =
          clustering.plan(outcome.time()).fileGroups().stream()
              .mapToLong(group -> sizes.getOrDefault(group, 0L))
              .sum();
      planned += bytes;
      cancelled += outcome instanceof Outcome.Aborted ? bytes : 0;
    }
    figures.put("upserts", stream.get().longValue());
    figures.put("busy groups", sizes.size() - quiet.size());
    figures.put(
        "quiet groups left", table.snapshot().files().stream().filter(quiet::contains).count());
    figures.put(
        "plans cancelled",
        result.outcomes().stream().filter(Outcome.Aborted.class::isInstance).count());
    figures.put("% of planned bytes cancelled", 100.0 * cancelled / planned);
    figures.put(
        "MB written and deleted",
        table.timeline().instants().stream()
                .flatMap(
                    instant -> table.store().getInstantReader().readAbortRecord(instant).stream())
                .mapToLong(AbortRecord::deletedBytes)
                .sum()
            / 1e6);
  }

  /** Times the same commits on the idle table, and while plan after plan is run and cancelled. */
  void commitBesideClustering() throws Exception {
    commit();
    List<Double> idle = commit();
    List<Double> busy;
    try (AutoCloseable sorting = ClusteringLoad.start(table)) {
      busy = commit();
    }
    figures.put("idle p50 ms", Measurements.computePercentile(idle, 0.5));
    figures.put("idle p99 ms", Measurements.computePercentile(idle, 0.99));
    figures.put("busy p50 ms", Measurements.computePercentile(busy, 0.5));
    figures.put("busy p99 ms", Measurements.computePercentile(busy, 0.99));
    figures.put(
        "plans cancelled",
        table.timeline().instants().stream()
            .filter(TableInstant::isCancelled)
            .filter(instant -> instant.action().equals(Action.CLUSTERING))
            .count());
    figures.putLoad();
  }

  /** Each commit gives one group a new version. Now and then it is one that a plan holds. */
  private List<Double> commit() throws Exception {
    List<Double> millis = new ArrayList<>();
    for (int i = 0; i < COMMITS; i++) {
      Optional<FileGroupId> planned =
          i % COMMITS_PER_CANCELLATION == 0 ? plannedGroup() : Optional.empty();
      long began = System.nanoTime();
      while (!renew(planned)) {
        planned = Optional.empty();
      }
      millis.add(Measurements.millisSince(began));
      Thread.sleep(PAUSE_MILLIS);
    }
    return millis;
  }

  private Optional<FileGroupId> plannedGroup() {
    return table.timeline().pending().stream()
        .filter(instant -> instant.action().equals(Action.CLUSTERING) && !instant.isCancelled())
        .flatMap(instant -> Clustering.on(table).plan(instant.time()).fileGroups().stream())
        .findFirst();
  }

  /** The new version is a hard link to the old. Returns false if a plan completed first. */
  private boolean renew(Optional<FileGroupId> wanted) throws IOException {
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      BaseFile file =
          write.snapshot().files(wanted.map(FileGroupId::partition).orElse("part=p0")).stream()
              .min(
                  Comparator.comparing(
                          (BaseFile other) -> !wanted.equals(Optional.of(other.group())))
                      .thenComparing(BaseFile::group))
              .orElseThrow();
      write.declare(file.group());
      StoragePath path = write.newVersion(file.group());
      Files.createLink(directory.resolve(path.value()), directory.resolve(file.path().value()));
      write.add(WrittenFile.rewritten(file, path, file.bytes(), 1, 0, 0));
      write.commit();
      return true;
    } catch (ConflictException e) {
      return false;
    }
  }
}
