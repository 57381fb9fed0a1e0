package dev.giveway.simulator;

import dev.giveway.GivewayException;
import dev.giveway.Progress;
import dev.giveway.clustering.Clustering;
import dev.giveway.files.BaseFile;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Outcome;
import dev.giveway.table.Recovery;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;

/** The simulated processes. Each method is one iteration of one actor, on the production code. */
final class Actors {
  private static final int KEYS = 5;

  private final SimulationContext context;
  private final RandomGenerator random;
  private final InvariantChecker checker;
  private int counter;

  Actors(SimulationContext context) {
    this.context = context;
    this.random = context.random;
    this.checker = context.checker;
  }

  /**
   * Runs an actor for {@code iterationCount} iterations, starting a new process whenever the last
   * one is killed.
   */
  Runnable createActor(
      String name,
      int iterationCount,
      Duration maxPause,
      BiConsumer<SimulatedProcess, Table> iteration) {
    return () -> {
      SimulatedProcess process = context.newProcess(name);
      Table table = null;
      for (int i = 0; i < iterationCount; i++) {
        context.scheduler.pause(Duration.ofMillis(random.nextLong(maxPause.toMillis() + 1)));
        try {
          table = table == null ? context.createTableBuilder(process).open() : table;
          iteration.accept(process, table);
        } catch (GivewayException e) {
          if (InvariantChecker.isClockRejection(e)) {
            process.kill();
          } else {
            requireExpected(e);
          }
        } catch (Scheduler.Killed e) {
          context.scheduler.requireNoFailure();
        }
        if (process.isDead()) {
          process = context.newProcess(name);
          table = null;
        }
      }
    };
  }

  /** Faults and races explain failures, but never a corrupt file or an internal rejection. */
  private void requireExpected(GivewayException e) {
    String message = String.valueOf(e.getMessage());
    boolean raced =
        message.contains("has completed")
            || message.contains("has no instant")
            || message.contains("not cancellable")
            || message.contains("is not a clustering plan")
            || context.archivedByHudi.stream()
                .anyMatch(time -> message.contains("no clustering plan " + time));
    if (e.code() == GivewayException.Code.REFUSED && !raced) {
      throw new AssertionError("An operation was rejected on a healthy table", e);
    }
  }

  void runWriter(SimulatedProcess process, Table table) {
    int dice = random.nextInt(20);
    Operation operation =
        dice < 10
            ? Operation.UPSERT
            : dice < 16
                ? Operation.INSERT
                : dice < 18
                    ? Operation.DELETE
                    : dice < 19 ? Operation.INSERT_OVERWRITE : Operation.DELETE_PARTITION;
    SortedMap<String, String> rows = new TreeMap<>();
    for (int i = operation == Operation.DELETE_PARTITION ? 0 : 1 + random.nextInt(2); i > 0; i--) {
      rows.put(
          operation == Operation.INSERT ? "n" + ++counter : "k" + random.nextInt(KEYS),
          "v" + ++counter);
    }
    commitChange(process, table, new Change(operation, pickPartition(), rows));
  }

  void commitChange(SimulatedProcess process, Table table, Change change) {
    process.intent = change;
    context.format.commit(table, change, checker).ifPresent(checker::onCommitAcknowledged);
  }

  void runClustering(SimulatedProcess process, Table table) {
    Clustering clustering = Clustering.on(table).using(context.format.rewriter());
    int dice = random.nextInt(10);
    if (dice < 3) {
      clustering.newPlan().run().outcomes().forEach(this::recordOutcome);
    } else if (dice < 7) {
      (dice == 4 && !context.faultConfig.parquet()
              ? clustering.newPlan().notCancellable()
              : clustering.newPlan())
          .schedule();
    } else {
      clustering.recover();
      pickPendingPlan(table)
          .ifPresent(plan -> recordOutcome(clustering.run(clustering.plan(plan))));
    }
  }

  void recordOutcome(Outcome outcome) {
    if (outcome instanceof Outcome.Completed) {
      checker.onCommitAcknowledged(outcome.time());
    } else if (!context.archivedByHudi.contains(outcome.time().value())) {
      checker.expectNeverCompleted(outcome.time().value());
    }
  }

  void runOperator(SimulatedProcess process, Table table) {
    pickPendingPlan(table)
        .ifPresent(plan -> {
          if (random.nextBoolean()) {
            table.cancel(plan, "an operator asked");
          } else {
            table.abort(plan, "an operator asked", Progress.NONE);
          }
          checker.expectNeverCompleted(plan.value());
          requireReadable(table, plan);
        });
  }

  void requireReadable(Table table, InstantTime plan) {
    TableInstant instant =
        table
            .timeline()
            .find(plan)
            .or(() -> table.store().loadAbortedTimeline().find(plan))
            .orElse(null);
    checker.require(
        instant != null
            && table
                .store()
                .getInstantReader()
                .readPlan(instant)
                .filter(content -> !content.getInputs().isEmpty())
                .isPresent()
            && table
                .store()
                .getInstantReader()
                .readCancelRequest(instant)
                .filter(request -> !request.reason().isEmpty())
                .isPresent(),
        () -> "P4: the cancelled plan " + plan + " or its reason cannot be read");
  }

  void runMaintenance(SimulatedProcess process, Table table) {
    if (random.nextInt(context.faultConfig.hudiWriters() ? 6 : 1) == 0) {
      Maintenance.on(table).run();
    } else {
      Recovery.on(table).runSteps(step -> true);
    }
  }

  void runReader(SimulatedProcess process, Table table) {
    int version = checker.getVersion();
    List<StoragePath> files = table.snapshot().files().stream().map(BaseFile::path).toList();
    checker.checkRead(
        version, checker.collectRows(files, file -> context.format.read(table.storage(), file)));
  }

  private Optional<InstantTime> pickPendingPlan(Table table) {
    List<InstantTime> plans =
        table.timeline().pending().stream()
            .filter(instant -> instant.action().equals(Action.CLUSTERING))
            .map(TableInstant::time)
            .toList();
    return plans.isEmpty()
        ? Optional.empty()
        : Optional.of(plans.get(random.nextInt(plans.size())));
  }

  private String pickPartition() {
    return SimulationContext.PARTITIONS.get(random.nextInt(SimulationContext.PARTITIONS.size()));
  }
}
