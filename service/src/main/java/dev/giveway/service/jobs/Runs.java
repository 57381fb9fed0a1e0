package dev.giveway.service.jobs;

import static java.util.Objects.requireNonNull;

import dev.giveway.GivewayException;
import dev.giveway.Progress;
import dev.giveway.format.Setting;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Outcome;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/**
 * Moves jobs through their runs, for the server and for programs that do the work themselves. Each
 * method takes the caller's snapshot of the job, and does nothing if that is stale. Thread-safe.
 *
 * <pre>{@code
 * runs.open(job, now).flatMap(opened -> runs.claim(opened, Duration.ZERO)).ifPresent(claim -> {
 *   try (claim) {
 *     claim.complete(work(claim.job().settings()));
 *   }
 * });
 * }</pre>
 */
public final class Runs {
  private final Table table;
  private final Jobs jobs;
  private final RetryDecider decider;

  private Runs(Table table, RetryDecider decider) {
    this.table = table;
    this.jobs = Jobs.on(table);
    this.decider = decider;
  }

  public static Runs on(Table table) {
    return new Runs(table, RetryDecider.DEFAULT);
  }

  /** Replaces {@link RetryDecider#DEFAULT}. */
  public Runs deciding(RetryDecider other) {
    return new Runs(table, other);
  }

  /** Opens a run of an idle job. SLAs count from {@code due}. */
  public Optional<Job> open(Job job, Instant due) {
    return applyTransition(
        job,
        "a run of",
        Set.of(Job.Phase.IDLE),
        machine -> {
          machine.openRun(due);
          machine.save();
          return new Job(machine.state, machine.settings);
        });
  }

  /**
   * Takes the run's next step for this process alone: its planning, or else its first task.
   *
   * @param waited how long the caller waited for a slot
   */
  public Optional<Claim> claim(Job job, Duration waited) {
    JobSettings settings = jobs.withValidSort(job).settings();
    UUID token = table.environment().randomUuid();
    return applyTransition(
            job,
            "an attempt of",
            Set.of(Job.Phase.UNPLANNED, Job.Phase.READY),
            machine -> {
              boolean planning = machine.getRun().tasks.isEmpty();
              Attempt attempt = machine.newAttempt(waited);
              machine.setHolder(token, planning, attempt);
              if (!planning) {
                machine.startAttempt(attempt);
              }
              machine.save();
              return new Job(machine.state, settings);
            })
        .map(claimed -> new Claim(table, jobs, decider, claimed, token));
  }

  /** Stores that the next task got no slot, as an attempt that failed. */
  public void timeOut(Job job, Duration waited, GivewayException failure) {
    applyTransition(
        job,
        "a timeout of",
        Set.of(Job.Phase.READY),
        machine -> {
          machine.recordAttempt(
              machine
                  .newAttempt(waited)
                  .withOutcome(machine.now, Attempt.Result.TIMED_OUT, Optional.of(failure)));
          machine.failTask(failure, decider);
          machine.save();
          return true;
        });
  }

  /** Reports the SLAs of the open run whose deadlines have passed. */
  public void judge(Job job) {
    jobs.transact(
        JobFiles.Key.of(job.state()),
        "the SLAs of",
        machine -> {
          if (new Job(machine.state, machine.settings)
              .slaDeadline()
              .filter(machine.now::isAfter)
              .isPresent()) {
            machine.reportOverdueSlas();
            machine.saveWithoutRevision();
          }
          return Optional.empty();
        });
  }

  /**
   * Ends an attempt whose claim has expired, and aborts its pending plan. The timeline determines
   * the outcome.
   */
  public void takeOver(Job job) {
    ClusteringPlans plans = ClusteringPlans.on(table);
    Optional<InstantTime> plan = job.attempt().flatMap(Attempt::plan);
    Optional<TableInstant> pending =
        plan.flatMap(table.timeline()::find).filter(TableInstant::isPending);
    if (pending
        .filter(instant ->
            instant.state() == State.INFLIGHT
                && table.serviceStore().hasLiveHeartbeat(instant.time()))
        .isPresent()) {
      return;
    }
    pending.ifPresent(instant ->
        table.abort(
            instant.time(), "the server that was running its job went silent", Progress.NONE));
    boolean completed =
        plan.flatMap(plans::findOutcome).filter(Outcome.Completed.class::isInstance).isPresent();
    applyTransition(
        job,
        "the takeover of",
        Set.of(Job.Phase.ABANDONED),
        machine -> {
          JobState.Holder holder = requireNonNull(machine.getRun().holder);
          Instant lastSeen =
              holder
                  .expires()
                  .minus(table.serviceStore().getCachedSettings().get(Setting.HEARTBEAT_TIMEOUT));
          if (completed) {
            machine.recordAttempt(
                holder.attempt().withOutcome(lastSeen, Attempt.Result.COMPLETED, Optional.empty()));
            machine.completeTask();
          } else {
            GivewayException failure =
                new GivewayException(
                    GivewayException.Code.FAILED,
                    "The server "
                        + holder.attempt().server()
                        + " was silent for longer than heartbeat.timeout.");
            machine.recordAttempt(
                holder.attempt().withOutcome(lastSeen, Attempt.Result.LOST, Optional.of(failure)));
            machine.failTask(failure, decider);
          }
          machine.save();
          return true;
        });
  }

  private <T> Optional<T> applyTransition(
      Job job, String operation, Set<Job.Phase> sourcePhases, Function<JobStateMachine, T> change) {
    return jobs.transact(
        JobFiles.Key.of(job.state()),
        operation,
        machine ->
            machine.state.revision == job.revision()
                    && sourcePhases.contains(
                        new Job(machine.state, machine.settings).phase(machine.now))
                ? Optional.of(change.apply(machine))
                : Optional.empty());
  }
}
