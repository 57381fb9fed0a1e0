package dev.giveway.service.jobs;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.internal.Internal;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/**
 * One process's lease on a run's next step, renewed in the background. End it with one call;
 * closing it before that stores it as stopped. An ending that storage fails can be repeated. Once
 * another process has taken over, no call on this claim is stored.
 */
public final class Claim implements AutoCloseable {
  /**
   * Keeps a job's file small. Further tasks are planned by another run, which is due immediately.
   */
  private static final int MAX_TASKS = 1000;

  private static final int MAX_NOTES = 20;

  private final Jobs jobs;
  private final RetryDecider decider;
  private final Job job;
  private final UUID token;
  private final Environment.Timer renewal;
  private volatile boolean revoked;
  private volatile boolean ended;

  Claim(Table table, Jobs jobs, RetryDecider decider, Job job, UUID token) {
    this.jobs = jobs;
    this.decider = decider;
    this.job = job;
    this.token = token;
    this.renewal =
        table
            .environment()
            .every(
                table
                    .serviceStore()
                    .getCachedSettings()
                    .get(Setting.HEARTBEAT_TIMEOUT)
                    .dividedBy(4),
                () -> renewLease(attempt -> attempt));
  }

  /** The job as it was claimed, with the settings to use. */
  public Job job() {
    return job;
  }

  /** What to do, or nothing if the run is still to be planned. */
  public Optional<Task> task() {
    return job.tasks().stream().findFirst();
  }

  /**
   * Whether the job has been paused, dropped or taken over. Poll it often, and stop once it is
   * true.
   */
  public boolean isRevoked() {
    return revoked;
  }

  /** Checks the {@code current} jobs, to detect a pause before the next renewal. */
  @Internal
  public void checkRevocation(List<Job> current) {
    Optional<Job> now = current.stream().filter(other -> other.id().equals(job.id())).findFirst();
    if (now.isEmpty()
        || (now.get().revision() > job.revision()
            && (now.get().paused() || findOwnHolder(now.get().state()).isEmpty()))) {
      revoked = true;
    }
  }

  /** Stores the attempt's plan, so that whoever takes over can tell how it ended. */
  public void running(InstantTime plan, long bytes) {
    renewLease(attempt -> attempt.withPlan(Optional.of(plan), bytes));
  }

  /**
   * Ends the planning. Each task becomes an attempt of its own.
   *
   * @param notes what the planner skipped, and why
   * @param planningFailure a fault that makes the run fail, although the tasks can be done
   */
  public void plan(List<Task> tasks, List<String> notes, Optional<Throwable> planningFailure) {
    endClaim((machine, attempt) -> {
      machine.getRun().holder = null;
      if (!machine.state.settings.equals(job.state().settings)) {
        return;
      }
      machine.state.notes = notes.stream().limit(MAX_NOTES).toList();
      machine.getRun().planned = true;
      machine.getRun().tasks = tasks.stream().limit(MAX_TASKS).toList();
      if (tasks.size() > MAX_TASKS && machine.state.requested == null) {
        machine.state.requested = machine.now;
      }
      planningFailure.ifPresent(machine::markRunFailed);
      if (planningFailure.isPresent() || tasks.isEmpty()) {
        machine.recordAttempt(
            attempt.withOutcome(
                machine.now,
                planningFailure.isPresent() ? Attempt.Result.FAILED : Attempt.Result.NOTHING_TO_DO,
                planningFailure));
      }
      machine.closeRunIfDone();
    });
  }

  /** The work is done. For a run that was never planned, that is all of its work. */
  public void complete(long bytes) {
    endSuccessfully(Attempt.Result.COMPLETED, bytes);
  }

  public void nothingToDo() {
    endSuccessfully(Attempt.Result.NOTHING_TO_DO, 0);
  }

  /** The decider says whether and when it is tried again. */
  public void fail(Throwable failure) {
    endClaim((machine, attempt) -> {
      Attempt.Result result =
          Fault.of(failure) == Fault.GAVE_WAY ? Attempt.Result.GAVE_WAY : Attempt.Result.FAILED;
      machine.recordAttempt(attempt.withOutcome(machine.now, result, Optional.of(failure)));
      machine.failTask(failure, decider);
    });
  }

  /** Releases the step without counting a failure. */
  public void stop(String reason) {
    endClaim((machine, attempt) -> {
      machine.getRun().holder = null;
      if (task().isPresent()) {
        machine.recordAttempt(
            attempt.withOutcome(
                machine.now,
                Attempt.Result.STOPPED,
                Optional.of(new GivewayException(GivewayException.Code.FAILED, reason))));
      }
    });
  }

  @Override
  public void close() {
    if (!ended) {
      stop("The process closed it before it had ended.");
    }
  }

  private void endSuccessfully(Attempt.Result result, long bytes) {
    endClaim((machine, attempt) -> {
      machine.recordAttempt(
          attempt
              .withPlan(attempt.plan(), bytes)
              .withOutcome(machine.now, result, Optional.empty()));
      machine.getRun().planned |= task().isEmpty();
      machine.completeTask();
    });
  }

  private void renewLease(UnaryOperator<Attempt> change) {
    Optional<Boolean> paused =
        jobs.transact(
            JobFiles.Key.of(job.state()),
            "a renewal of",
            machine ->
                findOwnHolder(machine.state)
                    .map(holder -> {
                      machine.setHolder(token, holder.planning(), change.apply(holder.attempt()));
                      machine.saveWithoutRevision();
                      return machine.state.paused;
                    }));
    if (paused.orElse(true)) {
      revoked = true;
    }
  }

  private void endClaim(BiConsumer<JobStateMachine, Attempt> change) {
    ended = true;
    renewal.close();
    jobs.transact(
        JobFiles.Key.of(job.state()),
        "the end of an attempt of",
        machine ->
            findOwnHolder(machine.state)
                .map(holder -> {
                  change.accept(machine, holder.attempt());
                  machine.save();
                  return true;
                }));
  }

  private Optional<JobState.Holder> findOwnHolder(JobState state) {
    return Optional.ofNullable(state.run)
        .map(run -> run.holder)
        .filter(holder -> holder.token().equals(token));
  }
}
