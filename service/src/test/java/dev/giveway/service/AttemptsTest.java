package dev.giveway.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.files.BaseFile;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.service.jobs.Attempt;
import dev.giveway.service.jobs.Fault;
import dev.giveway.service.jobs.RetryPolicy;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ConflictException;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AttemptsTest extends ServiceScenario {
  @BeforeEach
  void populateTable() {
    Trips.writeFiles(table, "ams", 4);
  }

  @Test
  void eachPlanIsAnAttemptWithTheLeasesMemory() {
    Trips.writeFiles(table, "ber", 3);
    queues.configure(parseSettings("small.memory=200MB", "small.limit=2"));
    Map<String, Long> fares = Trips.readFares(table);
    long bytes = table.snapshot().files().stream().mapToLong(BaseFile::bytes).sum();
    jobs.create("job", parseSettings("sort=fare"));
    startServer();
    assertThat(getOutcomes("job")).containsExactly("COMPLETED", "COMPLETED");
    assertThat(jobs.attempts("job"))
        .allSatisfy(attempt -> {
          assertThat(table.timeline().isCommitted(attempt.plan().orElseThrow())).isTrue();
          assertThat(attempt.server()).isEqualTo(clock.owner());
        });
    assertThat(jobs.attempts("job").stream().mapToLong(Attempt::bytes).sum()).isEqualTo(bytes);
    assertThat(rewrites).extracting(RewriteSettings::memoryBytes).containsOnly(100L << 20);
    assertThat(countFiles()).isEqualTo(2);
    assertThat(Trips.readFares(table)).isEqualTo(fares);
  }

  @Test
  void backOffHoldsNoSlotBlocksNoJobAndWakesOnTime() {
    queues.configure(parseSettings("small.limit=1"));
    jobs.create("job", parseSettings("retry.delay=1m", "retry.jitter=0"));
    failRewrites(2);
    startServer();
    assertThat(queues.queues())
        .allMatch(queue -> queue.holders().isEmpty() && queue.waiters().isEmpty());
    assertThat(table.timeline().pending()).isEmpty();
    jobs.create("tidy", parseSettings("kind=maintenance"));
    advanceTime("50s");
    assertThat(getOutcomes("tidy")).hasSize(1);
    advanceTime("5m");
    assertThat(getOutcomes("job")).containsExactly("FAILED", "FAILED", "COMPLETED");
    assertThat(getAttempt("job", 0).fault()).contains(Fault.PASSING);
    assertThat(getAttempt("job", 0).error()).contains("The disk is away.");
    for (int retry = 1; retry <= 2; retry++) {
      assertThat(
              Duration.between(
                  getAttempt("job", retry - 1).started(), getAttempt("job", retry).started()))
          .isBetween(Duration.ofMinutes(retry), Duration.ofMinutes(retry).plusSeconds(1));
    }
  }

  @Test
  void countsSurviveRestartsAndRetriesEnd() {
    jobs.create(
        "job", parseSettings("retry.policy=fixed", "retry.delay=1m", "retry.max-attempts=3"));
    failRewrites(99);
    for (int restart = 0; restart < 5; restart++) {
      ManualEnvironment process = clock.createProcess("server" + restart);
      startServer(newServerBuilder(process));
      process.kill();
      advanceTime("2m");
    }
    assertThat(jobs.attempts("job"))
        .extracting(Attempt::server)
        .containsExactly("server0", "server1", "server2");
    assertThat(jobs.get("job").lastRun().orElseThrow().fault()).contains(Fault.PASSING);
  }

  @Test
  void anAlteredValueReachesTheNextAttempt() {
    jobs.create("job", parseSettings("retry.delay=5m"));
    failRewrites(1);
    startServer();
    jobs.alter("job", parseSettings("sort=fare", "target-size=7MB"));
    advanceTime("6s");
    ClusteringPlan plan = Clustering.on(table).plan(getAttempt("job", 1).plan().orElseThrow());
    assertThat(plan.order().columns()).containsExactly("fare");
    assertThat(plan.targetFileBytes()).isEqualTo(7L << 20);
  }

  @Test
  void aTableThatHudiClustersIsAPermanentFault() {
    table.configure(parseSettings("clustering.executor=hudi"));
    jobs.create("job", Map.of());
    startServer();
    advanceTime("30m");
    assertThat(getOutcomes("job")).containsExactly("FAILED");
    assertThat(getAttempt("job", 0).fault()).contains(Fault.PERMANENT);
    assertThat(getAttempt("job", 0).error().orElseThrow()).contains("clustering.executor is hudi");
    assertThat(countFiles()).isEqualTo(4);
  }

  @Test
  void aDeciderReplacesThePolicy() {
    jobs.create("job", Map.of());
    failRewrites(1);
    startServer(newServerBuilder(clock).deciding((settings, failure) -> RetryPolicy.NONE));
    advanceTime("10m");
    assertThat(getOutcomes("job")).containsExactly("FAILED");
  }

  @Test
  void oneHotFileGroupLeavesTheOthersClustered() {
    Trips.writeFiles(table, "ber", 20);
    jobs.create("job", parseSettings("partitions=ber", "retry.policy=none", "every=20s"));
    AtomicLong fare = new AtomicLong(100);
    beforeRewrite = task -> Trips.upsert(table, "ber0", fare.incrementAndGet());
    startServer();
    advanceTime("30s");
    assertThat(getOutcomes("job")).startsWith("GAVE_WAY", "GAVE_WAY", "COMPLETED");
    assertThat(table.snapshot().files("ber")).hasSize(2);
    assertThat(Trips.readFares(table)).containsEntry("ber0", fare.get());
    assertThat(jobs.get("job").notes()).anyMatch(note -> note.contains("has cancelled 2 plans"));
  }

  @Test
  void aJobThatInsistsClustersTheHotFileGroupToo() {
    Trips.writeFiles(table, "ber", 5);
    jobs.create("job", parseSettings("partitions=ber", "insist-after=1"));
    List<Boolean> refused = new ArrayList<>();
    beforeRewrite =
        task ->
            refused.add(
                catchThrowable(() -> Trips.upsert(table, "ber0", 7)) instanceof ConflictException);
    startServer();
    advanceTime("30s");
    assertThat(getOutcomes("job")).containsExactly("GAVE_WAY", "COMPLETED");
    assertThat(refused).containsExactly(false, true);
    assertThat(table.snapshot().files("ber")).hasSize(1);
  }

  @Test
  void anInputCorruptAfterPlanningIsPermanentAndStopsNothingElse() {
    Trips.writeFiles(table, "ber", 3);
    List<BaseFile> before = table.snapshot().files("ams");
    StoragePath damaged = before.get(0).path();
    InstantTime plan =
        Clustering.on(table).newPlan().partitions(List.of("ams")).schedule().orElseThrow().time();
    storage.put(damaged, new byte[0]);
    jobs.create("job", Map.of());
    startServer();
    advanceTime("30m");
    assertThat(getOutcomes("job")).containsExactly("FAILED", "COMPLETED");
    assertThat(getAttempt("job", 0).fault()).contains(Fault.PERMANENT);
    assertThat(getAttempt("job", 0).error().orElseThrow()).contains(damaged.value());
    assertThat(table.timeline().find(plan).orElseThrow().state()).isEqualTo(State.ABORTED);
    assertThat(table.snapshot().files("ams"))
        .extracting(BaseFile::path)
        .containsExactlyInAnyOrderElementsOf(before.stream().map(BaseFile::path).toList());
  }

  @Test
  void fileWithCorruptPagesIsExcludedUntilItIsReplaced() {
    StoragePath damaged = table.snapshot().files().get(0).path();
    beforeRewrite =
        task -> {
          if (task.inputs().stream().anyMatch(file -> file.path().equals(damaged))) {
            throw new DamagedFileException(damaged, "a page is corrupt", null);
          }
        };
    jobs.create("job", parseSettings("every=1m"));
    startServer();
    advanceTime("70s");
    assertThat(countFiles()).isEqualTo(2);
    assertThat(jobs.get("job").lastRun().orElseThrow().error().orElseThrow())
        .contains(damaged.value());
    beforeRewrite = task -> {};
    storage.put(damaged, storage.read(damaged).orElseThrow());
    advanceTime("1m");
    assertThat(countFiles()).isEqualTo(1);
  }

  @Test
  void waitingHoldsNoPlanAndTimesOutWithItsOwnError() {
    queues.configure(parseSettings("small.limit=0", "small.timeout=1m"));
    jobs.create("job", Map.of());
    Server server = startServer();
    assertThat(server.view().queues().get(0).waiters()).hasSize(1);
    assertThat(table.timeline().pending()).isEmpty();
    advanceTime("80s");
    assertThat(getAttempt("job", 0).error().orElseThrow())
        .contains("No slot came free in the small queue");
    queues.configure(parseSettings("small.limit=1"));
    advanceTime("2s");
    assertThat(getOutcomes("job")).containsExactly("TIMED_OUT", "COMPLETED");
    assertThat(getAttempt("job", 1).waited())
        .isBetween(Duration.ofSeconds(10), Duration.ofSeconds(20));
  }

  @Test
  void aPauseStopsTheRewriteAndCountsAsNoFailure() {
    jobs.create("job", parseSettings("retry.policy=none"));
    beforeRewrite =
        task -> {
          jobs.pause("job");
          advanceTime("31s");
        };
    startServer();
    assertThat(countFiles()).isEqualTo(4);
    assertThat(table.timeline().pending()).isEmpty();
    beforeRewrite = task -> {};
    jobs.resume("job");
    advanceTime("6s");
    assertThat(getOutcomes("job")).containsExactly("STOPPED", "COMPLETED");
  }

  @Test
  void aPlanLeftBehindExpiresAlthoughItsJobIsPaused() {
    jobs.create("job", Map.of());
    jobs.pause("job");
    table.configure(parseSettings("plan.expiry=10m"));
    Clustering.on(table).newPlan().schedule().orElseThrow();
    startServer();
    advanceTime("9m");
    assertThat(table.timeline().pending()).hasSize(1);
    advanceTime("13m");
    assertThat(table.timeline().instants())
        .noneMatch(instant -> instant.isPending() || instant.awaitsRetirement());
    assertThat(countFiles()).isEqualTo(4);
  }

  @Test
  void schedulesAndTriggersOpenRuns() {
    jobs.create(
        "cron", parseSettings("kind=maintenance", "cron=10 2 * * *", "cron.zone=Europe/Paris"));
    jobs.create("small", parseSettings("small-files=6"));
    startServer();
    advanceTime("9m");
    assertThat(jobs.attempts("cron")).isEmpty();
    assertThat(countFiles()).isEqualTo(4);
    Trips.writeFiles(table, "ber", 2);
    advanceTime("5m");
    assertThat(jobs.get("cron").lastRun().orElseThrow().opened())
        .isBetween(
            ManualEnvironment.START.plusSeconds(600), ManualEnvironment.START.plusSeconds(601));
    assertThat(jobs.get("cron").nextDue())
        .contains(ManualEnvironment.START.plusSeconds(86_400 + 600));
    assertThat(jobs.get("small").runs()).isEqualTo(1);
    assertThat(countFiles()).isEqualTo(2);
  }

  @Test
  void slasAreMissedAtTheirDeadlinesAndReportedOnce() {
    queues.configure(parseSettings("small.limit=0"));
    jobs.create("job", parseSettings("every=10m", "sla.start=1m", "sla.end=2m", "sla.duration=1m"));
    startServer();
    advanceTime("70s");
    assertThat(getEventTypes("sla")).containsExactly("sla.start-missed");
    advanceTime("1m");
    queues.configure(parseSettings("small.limit=1"));
    advanceTime("10m");
    assertThat(getEventTypes("sla"))
        .containsExactly(
            "sla.start-missed",
            "sla.end-missed",
            "sla.duration-met",
            "sla.start-met",
            "sla.end-met",
            "sla.duration-met");
  }

  @Test
  void aLongRunMissesItsDuration() {
    jobs.create("job", parseSettings("sla.duration=1m"));
    beforeRewrite = task -> advanceTime("5m");
    startServer();
    assertThat(getOutcomes("job")).containsExactly("COMPLETED");
    assertThat(getAttempt("job", 0).ran()).isGreaterThanOrEqualTo(Duration.ofMinutes(5));
    assertThat(getEventTypes("sla")).containsExactly("sla.duration-missed");
  }
}
