package dev.giveway.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFileName;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimelineWriter;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Simulates the two Hudi processes that Giveway's guards exist for: a writer and an archiver. */
final class SimulatedHudiWriter {
  private static final int COMMITS_KEPT = 2;

  private final SimulationContext context;
  private int counter;

  SimulatedHudiWriter(SimulationContext context) {
    this.context = context;
  }

  /**
   * Updates a row without declaring or cancelling anything, as Hudi's prefer-writer strategy does.
   */
  void runWriter(SimulatedProcess process, Table table) {
    List<BaseFile> files = table.snapshot().files();
    if (files.isEmpty()) {
      return;
    }
    BaseFile old = files.get(context.random.nextInt(files.size()));
    List<Map.Entry<String, String>> rows =
        new ArrayList<>(context.format.read(table.storage(), old.path()));
    if (rows.isEmpty()) {
      return;
    }
    Map.Entry<String, String> row = Map.entry(rows.get(0).getKey(), "s" + ++counter);
    rows.set(0, row);
    process.intent =
        new Change(
            Operation.UPSERT,
            old.group().partition(),
            new TreeMap<>(Map.of(row.getKey(), row.getValue())));
    InstantTime time =
        table
            .store()
            .getTransactionManager()
            .runTransaction(
                "a stock write",
                transaction -> {
                  InstantTime next = transaction.createInstantTime();
                  transaction.writeHeartbeat(next);
                  return transaction.requestInstant(next, Action.COMMIT, new byte[0]).time();
                });
    BaseFile file =
        LineRows.writeRows(
                table.storage(), DataFileName.createBaseFilePath(old.group(), time), rows)
            .file();
    WriteStat stat =
        WriteStat.of(WrittenFile.rewritten(old, file.path(), file.bytes(), rows.size(), 1, 0));
    table
        .store()
        .getTransactionManager()
        .runTransaction(
            "a stock commit",
            transaction -> {
              transaction
                  .getTimeline()
                  .find(time)
                  .filter(instant ->
                      instant.isPending()
                          && !instant.cancelRequested()
                          && table.snapshot().files(old.group().partition()).contains(old))
                  .ifPresent(instant ->
                      transaction.completeInstant(
                          transaction.startInstant(instant, new byte[0]),
                          new CommitMetadata("UPSERT", List.of(stat), Map.of(), Map.of())
                              .encode(Action.COMMIT)));
              return true;
            });
  }

  /**
   * Archives by Hudi's rules: it deletes no data file, and only a pending file blocks it. It writes
   * the history of the oldest commits first, then removes them in one step.
   */
  void runArchiver(SimulatedProcess process, Table table) {
    HudiView hudi = context.checker.hudi;
    StoragePath directory = table.config().getLayout().getTimelineDirectory();
    Set<String> inHistory = writeHistory(table.store());
    // Hudi would hold the lock, so it sees no partial listing or partially published commit.
    while (hudi.commits.size() > COMMITS_KEPT
        && inHistory.contains(hudi.commits.firstKey())
        && context.openListings == 0
        && context.disk.names(TablePaths.STAGING).stream().noneMatch(this::isDecided)) {
      String oldest = hudi.commits.firstKey();
      String next = requireNonNull(hudi.commits.higherKey(oldest));
      List<String> replaced = requireNonNull(hudi.commits.get(oldest));
      if (hudi.findFirstPending().filter(pending -> pending.compareTo(next) < 0).isPresent()
          || hudi.files.values().stream().anyMatch(file -> replaced.contains(file.group()))) {
        return;
      }
      for (String name : new TreeSet<>(context.disk.names(directory))) {
        if (name.startsWith(oldest)) {
          context.disk.delete(directory.resolve(name));
          context.changes++;
          context.checker.onFileDeleted(directory.resolve(name));
        }
      }
    }
  }

  /** Copies all but the newest commits to the history, without their plans, and returns them. */
  private Set<String> writeHistory(TableStore store) {
    return store
        .getTransactionManager()
        .runTransaction(
            "a stock archival",
            transaction -> {
              List<TableInstant> commits = transaction.getTimeline().commits();
              List<ArchivedInstant> rows = new ArrayList<>();
              for (TableInstant commit :
                  commits.subList(0, Math.max(0, commits.size() - COMMITS_KEPT))) {
                StoragePath path = commit.latestFile().path();
                byte[] content =
                    store.getStorage().read(path).orElseThrow(() -> new MissingFileException(path));
                context.archivedByHudi.add(commit.time().value());
                rows.add(
                    new ArchivedInstant(
                        commit.time(),
                        commit.action(),
                        commit.completionTime(),
                        ByteBuffer.wrap(content),
                        ByteBuffer.allocate(0)));
              }
              if (!rows.isEmpty()) {
                new ArchivedTimelineWriter(store).prepareAppend(rows).publish(transaction);
              }
              return rows.stream().map(row -> row.time().value()).collect(Collectors.toSet());
            });
  }

  private boolean isDecided(String staged) {
    String[] parts = staged.split("_", -1);
    return context
        .disk
        .read(TablePaths.JOURNAL.resolve("0/" + parts[0] + ".json"))
        .filter(entry -> new String(entry, UTF_8).contains(parts[1]))
        .isPresent();
  }
}
