package dev.giveway.simulator;

import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Runs writers, planners, executors, operators, maintenance and readers over faulty storage, and
 * checks the guarantees after every step. A seed fixes the whole run.
 */
public final class Simulation {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "lock.lease",
          FaultConfig.LEASE.toSeconds() + "s",
          "heartbeat.timeout",
          FaultConfig.HEARTBEAT.toSeconds() + "s",
          "abort.grace",
          FaultConfig.GRACE.toSeconds() + "s",
          "plan.expiry",
          "1m",
          "plan.writer-wait",
          "2s",
          "archive.keep",
          "2",
          "housekeeping.min-age",
          "0",
          "retention",
          "2commits");

  private Simulation() {}

  /** Event counts of one or more runs. */
  public record Statistics(
      long seeds,
      long steps,
      long faults,
      long writes,
      long cancelledPlans,
      long archivedCommits,
      long fingerprint) {
    Statistics plus(Statistics other) {
      return new Statistics(
          seeds + other.seeds,
          steps + other.steps,
          faults + other.faults,
          writes + other.writes,
          cancelledPlans + other.cancelledPlans,
          archivedCommits + other.archivedCommits,
          fingerprint * 31 + other.fingerprint);
    }
  }

  /**
   * Runs consecutive seeds.
   *
   * @throws AssertionError naming the first seed that violates a guarantee, and its last steps
   */
  public static Statistics run(long firstSeed, long count) {
    return LongStream.range(firstSeed, firstSeed + count)
        .mapToObj(Simulation::run)
        .reduce(Statistics::plus)
        .orElseThrow();
  }

  private static Statistics run(long seed) {
    RandomGenerator random = new SplittableRandom(seed);
    SimulationContext context = new SimulationContext(random, FaultConfig.of(seed, random));
    Actors actorFactory = new Actors(context);
    Duration pause = Duration.ofMillis(List.of(100, 1000, 10_000).get(random.nextInt(3)));
    List<Runnable> actors = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      actors.add(actorFactory.createActor("writer", 5, pause, actorFactory::runWriter));
    }
    for (int i = 0; i < 2; i++) {
      actors.add(
          actorFactory.createActor(
              "clusterer", 4, pause.multipliedBy(3).dividedBy(2), actorFactory::runClustering));
      actors.add(
          actorFactory.createActor(
              "maintainer",
              2,
              pause.multipliedBy(2).plus(FaultConfig.HEARTBEAT.multipliedBy(2L * i)),
              actorFactory::runMaintenance));
    }
    actors.add(
        actorFactory.createActor("operator", 2, pause.multipliedBy(3), actorFactory::runOperator));
    actors.add(
        actorFactory.createActor("reader", 3, pause.multipliedBy(2), actorFactory::runReader));
    if (seed % 4 == 1) {
      actors.add(
          actorFactory.createActor("query", 3, pause, new LongRunningReader(context)::runQuery));
    }
    if (context.faultConfig.hudiWriters()) {
      SimulatedHudiWriter hudiWriter = new SimulatedHudiWriter(context);
      actors.add(
          actorFactory.createActor("stock", 2, pause.multipliedBy(2), hudiWriter::runWriter));
      actors.add(
          actorFactory.createActor("archiver", 30, pause.plusSeconds(3), hudiWriter::runArchiver));
      actors.add(
          actorFactory.createActor(
              "recoverer", 3, FaultConfig.GRACE.plusSeconds(10), actorFactory::runMaintenance));
    }
    // Small files from the start give the planners something to race over, except on every fifth
    // table.
    List<Change> load =
        seed % 5 == 4
            ? List.of()
            : IntStream.range(0, 4)
                .mapToObj(key ->
                    new Change(
                        Operation.UPSERT,
                        SimulationContext.PARTITIONS.get(key % 2),
                        new TreeMap<>(Map.of("k" + key, "v0"))))
                .toList();
    return run(
        context,
        actorFactory,
        load,
        context.faultConfig.createFaultSource(random),
        actors,
        "Seed " + seed + " (replay with -Dgiveway.seed=" + seed + " -Dgiveway.seeds=1)");
  }

  /** Creates the table, runs the actors under the faults, then checks what is left. */
  static Statistics run(
      SimulationContext context,
      Actors actorFactory,
      List<Change> load,
      Fault.Source faults,
      List<Runnable> actors,
      String name) {
    Runnable create =
        () -> {
          SimulatedProcess creator = context.newProcess("creator");
          Table table =
              context
                  .createTableBuilder(creator)
                  .create(
                      TableDefinition.keyedBy("id")
                          .partitionedBy("part")
                          .withSchema(RowFormat.SCHEMA));
          table.configure(SETTINGS);
          load.forEach(change -> actorFactory.commitChange(creator, table, change));
          context.startFaults(faults);
        };
    Optional<Throwable> failure =
        context
            .scheduler
            .run(List.of(create))
            .or(() -> context.scheduler.run(actors))
            .or(() ->
                context.scheduler.run(
                    List.of(new FinalStateVerifier(context, actorFactory)::verifyFinalState)));
    if (failure.isPresent()) {
      throw new AssertionError(
          name
              + ": "
              + failure.get().getMessage()
              + "\n"
              + context.faultConfig
              + "\n"
              + context.formatTrace(),
          failure.get());
    }
    InvariantChecker checker = context.checker;
    return new Statistics(
        1,
        context.steps,
        context.faultCount,
        checker.getVersion(),
        checker.getCancelledPlans().size(),
        checker.getArchivedCount(),
        context.fingerprint);
  }
}
