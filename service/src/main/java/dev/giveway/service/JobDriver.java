package dev.giveway.service;

import dev.giveway.GivewayException;
import dev.giveway.service.admission.Lease;
import dev.giveway.service.admission.QueueTimeoutException;
import dev.giveway.service.admission.Request;
import dev.giveway.service.admission.Ticket;
import dev.giveway.service.jobs.Claim;
import dev.giveway.service.jobs.Fault;
import dev.giveway.service.jobs.Job;
import dev.giveway.service.jobs.JobSetting;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.service.jobs.RunSummary;
import dev.giveway.service.jobs.Runs;
import dev.giveway.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.slf4j.LoggerFactory;

/**
 * Starts one job's next step when it is due. The step follows from the stored {@link Job.Phase}, so
 * any server can run it. A waiting job holds no thread and no slot.
 *
 * <pre>
 * Idle      -> Queued     the job is READY
 * Queued    -> Idle       the lease is granted, the wait times out, or the job changes
 * Idle      -> Executing  a step claims the planning or, with its lease, a task
 * Executing -> Saving     the work ends
 * Saving    -> Idle       the result is stored; until then each step retries it
 * </pre>
 */
final class JobDriver {
  /** The delay after a step that failed or did not change the job. */
  private static final Duration STEP_BACKOFF = Duration.ofSeconds(1);

  /** {@link Server#runOnce} waits for a retry that is due within this time. */
  private static final Duration MAX_SINGLE_PASS_WAIT = Duration.ofMinutes(1);

  /**
   * What this server holds for the job. The scheduler enters and leaves {@code Queued}, and only
   * while no step is running. The step makes every other transition.
   */
  private sealed interface State {}

  private record Idle() implements State {}

  private record Queued(Ticket ticket, long jobRevision) implements State {}

  private record Executing(Claim claim) implements State {}

  private record Saving(Runnable endClaim) implements State {}

  private final ServedTable servedTable;
  private final Table table;
  private final ServerContext context;
  private final Runs runs;
  private final BackgroundTask step;
  private final BackgroundTask slaCheck;
  private final long initialRunCount;
  private volatile State state = new Idle();
  private volatile Duration nextStepTime;
  private volatile Duration nextTriggerCheckTime;
  private volatile long checkedCommitsVersion = -1;
  private volatile boolean executed;
  private Duration nextSlaCheckTime;

  JobDriver(ServedTable servedTable, Table table, ServerContext context, Job job) {
    this.servedTable = servedTable;
    this.table = table;
    this.context = context;
    this.runs = Runs.on(table).deciding(context.retryDecider);
    this.step = new BackgroundTask(servedTable.getLocation() + ", job " + job.name());
    this.slaCheck = new BackgroundTask(servedTable.getLocation() + ", job " + job.name());
    this.initialRunCount = job.runs();
    this.nextStepTime = context.environment.elapsed();
    this.nextTriggerCheckTime = nextStepTime;
    this.nextSlaCheckTime = nextStepTime;
  }

  boolean isBusy() {
    return step.isBusy() || slaCheck.isBusy();
  }

  /** Whether this server has run a planning step or an attempt of the job. */
  boolean hasExecuted() {
    return executed;
  }

  Optional<String> getProblem() {
    return step.getProblem();
  }

  void checkRevocation(List<Job> jobs) {
    if (state instanceof Executing(Claim claim)) {
      claim.checkRevocation(jobs);
    }
  }

  /** Starts the next step, if any. Returns whether {@link Server#runOnce} must keep waiting. */
  boolean advance(Job job, Instant now) {
    if (job.slaDeadline().filter(now::isAfter).isPresent() && context.isExpired(nextSlaCheckTime)) {
      nextSlaCheckTime = context.getDeadlineAfter(STEP_BACKOFF);
      slaCheck.tryStart(
          context.executors.polls(), () -> servedTable.runAndReloadJobs(() -> runs.judge(job)));
    }
    Job.Phase phase = job.phase(now);
    if (state instanceof Queued(_, long jobRevision)
        && (phase != Job.Phase.READY || job.revision() != jobRevision)) {
      leaveQueue();
    }
    if (step.isBusy()) {
      return true;
    } else if (context.dueBy.isPresent() && step.getFailure().isPresent()) {
      return false;
    } else if (!context.isExpired(nextStepTime)) {
      return true;
    }
    return switch (state) {
      case Idle _ -> advanceIdle(job, phase, now);
      case Queued(Ticket ticket, _) -> pollTicket(job, ticket);
      case Executing _ -> true;
      case Saving saving -> startStep(job, context.executors.polls(), () -> saveResult(saving));
    };
  }

  private boolean advanceIdle(Job job, Job.Phase phase, Instant now) {
    return switch (phase) {
      case PAUSED, RUNNING -> false;
      case BACKING_OFF -> job.readyAt().orElseThrow().isBefore(now.plus(MAX_SINGLE_PASS_WAIT));
      case IDLE -> openIfDue(job, now);
      case UNPLANNED ->
          !servedTable.getPrecedence().awaitsYield(job, now)
              && startStep(
                  job, context.executors.planning(), () -> executeClaim(job, Optional.empty()));
      case READY -> joinQueue(job);
      case ABANDONED -> startStep(job, context.executors.planning(), () -> runs.takeOver(job));
    };
  }

  void leaveQueue() {
    if (state instanceof Queued(Ticket ticket, _)) {
      ticket.close();
      state = new Idle();
    }
  }

  private boolean openIfDue(Job job, Instant now) {
    if (context.dueBy.isPresent() && job.runs() > initialRunCount) {
      return false;
    }
    Optional<Instant> due = job.nextDue().filter(time -> !time.isAfter(context.dueBy.orElse(now)));
    if (due.isPresent()) {
      return startStep(job, context.executors.polls(), () -> runs.open(job, due.get()));
    }
    long commits = servedTable.getCommitsVersion() + job.revision();
    if (job.smallFiles().isEmpty()
        || commits == checkedCommitsVersion
        || !context.isExpired(nextTriggerCheckTime)) {
      return false;
    }
    nextTriggerCheckTime = context.getDeadlineAfter(context.settings.get(ServerSetting.TRIGGER));
    step.tryStart(
        context.executors.planning(),
        () -> {
          if (isTriggered(job)) {
            servedTable.runAndReloadJobs(() -> runs.open(job, now));
          }
          checkedCommitsVersion = commits;
        },
        context.wakeScheduler);
    return true;
  }

  /** After a permanent fault, only a new commit triggers a run. This prevents an endless loop. */
  private boolean isTriggered(Job job) {
    Optional<Instant> failureTime =
        job.lastRun()
            .filter(last -> last.fault().equals(Optional.of(Fault.PERMANENT)))
            .map(RunSummary::ended);
    if (failureTime.isPresent()
        && table.timeline().commits().stream()
            .flatMap(commit ->
                commit.completionTime().flatMap(time -> time.moment(table.zone())).stream())
            .noneMatch(failureTime.get()::isBefore)) {
      return false;
    }
    try {
      return AttemptExecutor.hasSmallFiles(servedTable, context, Jobs.on(table).get(job.name()));
    } catch (GivewayException e) {
      // The run fails the same way, and stores the error where `job attempts` shows it.
      return true;
    }
  }

  private boolean joinQueue(Job job) {
    Ticket ticket =
        context.admission.enqueue(
            new Request(
                servedTable.getLocation(),
                job.name(),
                job.tasks().getFirst().bytes(),
                job.settings().get(JobSetting.PRIORITY),
                job.isRetrying(),
                job.readyAt().orElseThrow()));
    state = new Queued(ticket, job.revision());
    return pollTicket(job, ticket);
  }

  private boolean pollTicket(Job job, Ticket ticket) {
    Optional<Lease> lease;
    try {
      lease = ticket.pollLease();
    } catch (QueueTimeoutException e) {
      state = new Idle();
      executed = true;
      return startStep(
          job, context.executors.polls(), () -> runs.timeOut(job, ticket.getWaitTime(), e));
    }
    if (lease.isPresent()) {
      state = new Idle();
      startStep(
          job,
          context.executors.unbounded(),
          () -> {
            try (Lease _ = lease.get()) {
              executeClaim(job, lease);
            }
          });
    }
    return true;
  }

  private void executeClaim(Job job, Optional<Lease> lease) {
    if (!context.stopping) {
      runs.claim(job, lease.map(Lease::waited).orElse(Duration.ZERO))
          .ifPresent(claim -> saveResult(runClaim(claim, lease)));
    }
  }

  private Saving runClaim(Claim claim, Optional<Lease> lease) {
    state = new Executing(claim);
    executed = true;
    try {
      if (claim.task().isEmpty()) {
        for (String problem : claim.job().settings().problems()) {
          LoggerFactory.getLogger(JobDriver.class)
              .warn("{}, job {}: {}", servedTable.getLocation(), claim.job().name(), problem);
        }
      }
      return new Saving(new AttemptExecutor(servedTable, context, claim, lease).run());
    } finally {
      state = new Idle();
    }
  }

  /** A storage failure leaves the state at {@code saving}, so that the next step retries. */
  private void saveResult(Saving saving) {
    state = saving;
    saving.endClaim().run();
    state = new Idle();
  }

  private boolean startStep(Job job, Executor executor, Runnable body) {
    step.tryStart(
        executor,
        () -> {
          nextStepTime = context.getDeadlineAfter(STEP_BACKOFF);
          servedTable.runAndReloadJobs(body);
          if (servedTable.getJobs().stream()
              .noneMatch(
                  latest -> latest.id().equals(job.id()) && latest.revision() == job.revision())) {
            nextStepTime = context.environment.elapsed();
          }
        },
        context.wakeScheduler);
    return true;
  }
}
