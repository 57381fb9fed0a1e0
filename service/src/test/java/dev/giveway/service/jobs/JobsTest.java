package dev.giveway.service.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.format.Setting;
import dev.giveway.service.ServiceScenario;
import dev.giveway.service.Trips;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import dev.giveway.testkit.Race;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;

class JobsTest extends ServiceScenario {
  /** A value other than the default for every setting but the kind. */
  private static final Map<String, String> UNUSUAL =
      parseSettings(
          "every=7m",
          "cron=30 2 * * *",
          "cron.zone=Europe/Paris",
          "small-files=9",
          "priority=-3",
          "sort=fare,id",
          "layout=zorder",
          "target-size=3MB",
          "inherit-layout=on",
          "max-plan-size=9MB",
          "partitions=ams,ber",
          "cancellable=off",
          "insist-after=4",
          "retry.policy=fixed",
          "retry.max-attempts=2",
          "retry.delay=7s",
          "retry.max-delay=8s",
          "retry.jitter=5%",
          "gave-way.max-attempts=3",
          "gave-way.delay=9s",
          "sla.start=1m",
          "sla.end=2m",
          "sla.duration=3m");

  @Test
  void everySettingSurvivesCreationAlterationAndRecreation() {
    Jobs elsewhere = Jobs.on(openTable(clock.createProcess("other")));
    jobs.create("made", UNUSUAL);
    jobs.create("altered", Map.of());
    for (Setting<?> setting : JobSetting.ALL) {
      if (setting != JobSetting.KIND) {
        assertThat(UNUSUAL.get(setting.key()))
            .as(setting.key())
            .isNotNull()
            .isNotEqualTo(setting.defaultValue());
        jobs.alter("altered", Map.of(setting.key(), UNUSUAL.get(setting.key())));
      }
    }
    jobs.create("copy", elsewhere.get("made").settings().texts());
    for (String name : List.of("made", "altered", "copy")) {
      assertThat(elsewhere.get(name).settings().texts())
          .containsAllEntriesOf(UNUSUAL)
          .hasSameSizeAs(JobSetting.ALL);
    }
  }

  @Test
  void defaultsAreStoredSoThatLaterOnesCannotChangeAJob() {
    Job job = jobs.create("plain", Map.of());
    assertThat(Jobs.on(table).get("plain").state().settings)
        .hasSameSizeAs(JobSetting.ALL)
        .containsEntry("target-size", "128MB");
    replaceInJobFile(job, "128MB", "64MB");
    assertThat(jobs.get("plain").settings().get(JobSetting.TARGET_SIZE)).isEqualTo(64L << 20);
  }

  @ParameterizedTest
  @org.junit.jupiter.params.provider.CsvSource(
      delimiter = '|',
      value = {
        "taget-size=1MB|Did you mean target-size?",
        "max-attempts=3|Did you mean retry.max-attempts?",
        "target-size=1|between 1KB and 1TB",
        "every=soon|not a duration",
        "every=0|not between",
        "cron=61 * * * *|not a cron",
        "cron=0 0 30 2 *|not a cron",
        "sort=nope|nope",
        "sort=id,,fare|empty name",
        "retry.max-attempts=0|whole number",
        "partitions=../up|../up",
        "layout=spiral|linear, zorder, hilbert"
      })
  void createAndAlterRejectTheSameSettings(String assignment, String cause) {
    Map<String, String> before = jobs.create("job", Map.of()).settings().texts();
    assertThatThrownBy(() -> jobs.create("other", parseSettings(assignment)))
        .hasMessageContaining(cause);
    assertThatThrownBy(() -> jobs.alter("job", parseSettings(assignment, "priority=5")))
        .hasMessageContaining(cause);
    assertThat(jobs.list(damaged -> {}))
        .singleElement()
        .satisfies(job -> assertThat(job.settings().texts()).isEqualTo(before));
  }

  @Test
  void namesAndKindsAreChecked() {
    jobs.create("tidy", parseSettings("kind=maintenance"));
    assertThatThrownBy(() -> jobs.create("tidy", Map.of())).hasMessageContaining("exists already");
    assertThatThrownBy(() -> jobs.create("../x", Map.of()))
        .hasMessageContaining("cannot name a job");
    assertThatThrownBy(() -> jobs.get("tidi")).hasMessageContaining("Did you mean tidy?");
    assertThatThrownBy(() -> jobs.alter("tidy", parseSettings("sort=id")))
        .hasMessageContaining("maintenance job has no setting sort");
    assertThatThrownBy(() -> jobs.alter("tidy", parseSettings("kind=clustering")))
        .hasMessageContaining("keeps its kind");
  }

  @Test
  void concurrentAltersLoseNothing() {
    Storage shared = new MemoryStorage(Environment.system());
    Jobs.on(Trips.create(Table.builder(shared))).create("job", Map.of());
    List<Map.Entry<String, String>> changes = List.copyOf(UNUSUAL.entrySet()).subList(0, 8);
    Race.runConcurrently(
        changes.size(),
        i -> Jobs.on(Table.builder(shared).open()).alter("job", Map.ofEntries(changes.get(i))));
    assertThat(Jobs.on(Table.builder(shared).open()).get("job").settings().texts().entrySet())
        .containsAll(changes);
  }

  @Test
  void anInvalidStoredValueIsReportedAndIgnored() {
    Trips.writeFiles(table, "ams", 3);
    Job job = jobs.create("job", parseSettings("sort=fare", "target-size=5MB", "priority=7"));
    replaceInJobFile(job, "5MB", "huge\",\"later\":\"x");
    replaceInJobFile(job, "\"fare\"", "\"gone\"");
    assertThat(jobs.get("job").settings().problems())
        .hasSize(3)
        .allMatch(problem -> problem.contains("is ignored"));
    assertThat(jobs.get("job").settings().texts())
        .containsAllEntriesOf(parseSettings("sort=", "target-size=128MB", "priority=7"));
    startServer();
    assertThat(countFiles()).isEqualTo(1);
    assertThat(
            jobs.alter("job", parseSettings("sort=id", "target-size=", "later="))
                .settings()
                .problems())
        .isEmpty();
  }

  @Test
  void aCorruptJobStopsNoOtherAndCanBeDropped() {
    Trips.writeFiles(table, "ams", 3);
    replaceInJobFile(jobs.create("broken", Map.of()), "{", "[");
    jobs.create("sound", Map.of());
    assertThat(startServer().view().tables().get(0).problems())
        .singleElement()
        .asString()
        .contains("drop the job broken");
    assertThat(countFiles()).isEqualTo(1);
    jobs.drop("broken");
    assertThat(
            jobs.list(damaged -> {
              throw damaged;
            }))
        .hasSize(1);
  }

  @Test
  void attemptsAreBoundedAndSuccessesEvictNoFailure() {
    jobs.create("own", parseSettings("kind=maintenance", "retry.policy=none"));
    Runs runs = Runs.on(table);
    for (int i = 0; i < 105; i++) {
      try (Claim claim =
          runs.claim(runs.open(jobs.get("own"), clock.now()).orElseThrow(), Duration.ZERO)
              .orElseThrow()) {
        if (i == 0) {
          claim.fail(new IllegalStateException("first"));
        } else {
          claim.complete(i);
        }
      }
    }
    assertThat(getOutcomes("own")).hasSize(101).startsWith("FAILED", "COMPLETED");
    assertThat(getAttempt("own", 100).number()).isEqualTo(105);
  }

  @Test
  void oneProcessHoldsAStepAndAStalledOneIsFenced() {
    ManualEnvironment stalled = clock.createProcess("stalled");
    Runs runs = Runs.on(table);
    Job job =
        runs.open(jobs.create("own", parseSettings("kind=maintenance")), clock.now()).orElseThrow();
    Claim first = Runs.on(openTable(stalled)).claim(job, Duration.ZERO).orElseThrow();
    advanceTime("10m");
    assertThat(runs.claim(job, Duration.ZERO)).isEmpty();
    runs.takeOver(jobs.get("own"));
    assertThat(getOutcomes("own")).containsExactly("RUNNING");

    stalled.pause();
    advanceTime("3m");
    runs.takeOver(jobs.get("own"));
    advanceTime("10s");
    assertThat(runs.claim(job, Duration.ZERO)).as("a stale view").isEmpty();
    assertThat(runs.claim(jobs.get("own"), Duration.ZERO)).isPresent();
    stalled.resume();
    advanceTime("1s");
    assertThat(first.isRevoked()).isTrue();
    first.complete(1);
    assertThat(getOutcomes("own")).containsExactly("LOST", "RUNNING");
  }

  @Test
  void retryPoliciesComputeDelaysAndLimits() {
    Instant at = clock.now();
    RetryPolicy doubling =
        RetryPolicy.exponential(5000, Duration.ofSeconds(2), Duration.ofSeconds(7), 0.5);
    assertThat(
            IntStream.of(1, 2, 3, 4000)
                .mapToObj(count -> doubling.nextRun(new RetryPolicy.Failures(count, at, 0))))
        .containsExactly(
            at.plusSeconds(2), at.plusSeconds(4), at.plusSeconds(7), at.plusSeconds(7));
    RetryPolicy.Failures twice = new RetryPolicy.Failures(2, at, 0.5);
    assertThat(doubling.mayRun(twice, at.plusMillis(4999))).isFalse();
    assertThat(doubling.mayRun(twice, at.plusMillis(5000))).isTrue();
    assertThat(RetryPolicy.fixed(3, Duration.ofSeconds(2), 0).nextRun(twice))
        .isEqualTo(at.plusSeconds(2));
    assertThat(RetryPolicy.fixed(2, Duration.ofSeconds(2), 0).isUsedUp(twice)).isTrue();
    assertThat(RetryPolicy.NONE.mayRun(new RetryPolicy.Failures(1, at, 0), Instant.MAX)).isFalse();
  }

  private void replaceInJobFile(Job job, String text, String replacement) {
    StoragePath path = JobFiles.Key.of(job.state()).getJobPath();
    storage.put(
        path,
        new String(storage.read(path).orElseThrow(), UTF_8)
            .replace(text, replacement)
            .getBytes(UTF_8));
  }
}
