package dev.giveway.service.jobs;

import static java.util.Objects.requireNonNull;

import dev.giveway.format.Setting;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.internal.util.Json;
import dev.giveway.service.events.Event;
import dev.giveway.service.events.EventType;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * The transitions of a job's run, within one transaction. Each change is stored atomically with its
 * events.
 *
 * <pre>
 * idle -> unplanned -> ready -> running -> ready ... -> idle
 *                                  \-> backing off -> ready
 * </pre>
 */
final class JobStateMachine {
  private static final int MAX_CORRUPT_FILES = 100;

  final JobState state;
  final JobSettings settings;
  final Instant now;

  private final Table table;
  private final Transaction transaction;
  private final Consumer<Event.Draft> events;

  JobStateMachine(Table table, Transaction transaction, Consumer<Event.Draft> events, Job job) {
    this.table = table;
    this.transaction = transaction;
    this.events = events;
    this.state = job.state();
    this.settings = job.settings();
    this.now = table.environment().now().truncatedTo(ChronoUnit.MILLIS);
  }

  JobState.Run getRun() {
    return requireNonNull(state.run);
  }

  /** Stores the job, and increments its revision, which invalidates earlier snapshots. */
  void save() {
    state.revision++;
    saveWithoutRevision();
  }

  /** Stores a change that leaves the next step as it was. */
  void saveWithoutRevision() {
    transaction.publishFile(JobFiles.Key.of(state).getJobPath(), Json.encode(state));
  }

  void emitEvent(EventType type, Map<String, String> details) {
    events.accept(new Event.Draft(now, type, Optional.empty(), Optional.of(state.name), details));
  }

  void openRun(Instant due) {
    JobState.Run run = new JobState.Run();
    run.due = due;
    run.opened = now;
    run.ready = now;
    state.run = run;
    state.runs++;
    state.requested = null;
    emitEvent(
        EventType.JOB_RUN_STARTED, Map.of("run", Long.toString(state.runs), "due", due.toString()));
    resetTasks();
    reportOverdueSlas();
  }

  /** Clears the tasks. Maintenance needs no planning: it is one pass. */
  void resetTasks() {
    getRun().planned = settings.kind() == JobSetting.Kind.MAINTENANCE;
    getRun().tasks =
        new ArrayList<>(getRun().planned ? List.of(new Task("", Optional.empty(), 0)) : List.of());
  }

  Attempt newAttempt(Duration waitTime) {
    Optional<Task> task = getRun().tasks.stream().findFirst();
    return new Attempt(
        state.attempts + 1,
        state.runs,
        task.flatMap(Task::plan),
        table.environment().owner(),
        now,
        waitTime.truncatedTo(ChronoUnit.MILLIS),
        Duration.ZERO,
        task.map(Task::bytes).orElse(0L),
        Attempt.Result.RUNNING,
        Optional.empty(),
        Optional.empty());
  }

  void setHolder(UUID token, boolean planning, Attempt attempt) {
    getRun().holder =
        new JobState.Holder(
            token,
            now.plus(table.serviceStore().getCachedSettings().get(Setting.HEARTBEAT_TIMEOUT)),
            planning,
            attempt);
  }

  void startAttempt(Attempt attempt) {
    emitEvent(EventType.ATTEMPT_STARTED, attempt);
    markRunStarted();
  }

  /** Stores an attempt that has ended. A transaction stores at most one. */
  void recordAttempt(Attempt attempt) {
    state.attempts = attempt.number();
    getRun().holder = null;
    new JobFiles(table).addAttempt(transaction, JobFiles.Key.of(state), attempt);
    emitEvent(EventType.valueOf("ATTEMPT_" + attempt.outcome()), attempt);
  }

  /** Advances to the next task, or ends the run after the last. */
  void completeTask() {
    getRun().failures.clear();
    getRun().retry = false;
    getRun().ready = now;
    if (getRun().planned) {
      if (!getRun().tasks.isEmpty()) {
        getRun().tasks.removeFirst();
      }
      closeRunIfDone();
    }
  }

  /**
   * Backs off. After the last retry, skips the task if the fault is local to it, or ends the run.
   */
  void failTask(Throwable failure, RetryDecider decider) {
    JobState.Run run = getRun();
    Fault fault = Fault.of(failure);
    double draw =
        (table.environment().randomUuid().getLeastSignificantBits() & 0xFFFFFF)
            / (double) 0x1000000;
    RetryPolicy.Failures failures =
        new RetryPolicy.Failures(run.failures.merge(fault, 1, Integer::sum), now, draw);
    RetryPolicy policy = decider.policyFor(settings, failure);
    run.retry = !policy.isUsedUp(failures);
    run.ready = run.retry ? policy.nextRun(failures) : now;
    if (run.retry) {
      // A plan gets one attempt, so the retry makes a new one for its partition.
      run.tasks.replaceAll(task ->
          task.equals(run.tasks.getFirst())
              ? new Task(task.partition(), Optional.empty(), task.bytes())
              : task);
      return;
    }
    markRunFailed(failure);
    run.failures.clear();
    Optional<StoragePath> corruptFile = Fault.findCorruptFile(failure);
    corruptFile.ifPresent(this::recordCorruptFile);
    if ((fault == Fault.GAVE_WAY || corruptFile.isPresent()) && !run.tasks.isEmpty()) {
      String partition = run.tasks.removeFirst().partition();
      run.tasks.removeIf(task -> fault == Fault.GAVE_WAY && task.partition().equals(partition));
      closeRunIfDone();
    } else {
      closeRun();
    }
  }

  /** Makes the run end as failed, even if its other tasks succeed. */
  void markRunFailed(Throwable failure) {
    if (getRun().fault == null) {
      getRun().fault = Fault.of(failure);
      getRun().error = Texts.formatError(failure);
    }
  }

  void closeRunIfDone() {
    if (getRun().tasks.isEmpty()) {
      closeRun();
    }
  }

  /** Reports each SLA whose deadline has passed. */
  void reportOverdueSlas() {
    for (Sla sla : Sla.values()) {
      if (sla.getDeadline(settings, getRun()).filter(now::isAfter).isPresent()) {
        reportSla(sla, false);
      }
    }
  }

  private void closeRun() {
    JobState.Run run = getRun();
    markRunStarted();
    reportSla(Sla.END, run.fault == null);
    reportSla(Sla.DURATION, true);
    state.lastRun =
        new RunSummary(
            state.runs,
            run.opened,
            now,
            Optional.ofNullable(run.fault),
            Optional.ofNullable(run.error));
    state.run = null;
    Map<String, String> details = new TreeMap<>(Map.of("run", Long.toString(state.runs)));
    state.lastRun.error().ifPresent(error -> details.put("error", error));
    emitEvent(run.fault == null ? EventType.JOB_RUN_COMPLETED : EventType.JOB_RUN_FAILED, details);
  }

  private void markRunStarted() {
    getRun().started = Objects.requireNonNullElse(getRun().started, now);
    reportSla(Sla.START, true);
  }

  private void reportSla(Sla sla, boolean achieved) {
    sla.getDeadline(settings, getRun())
        .ifPresent(deadline -> {
          getRun().judged.add(sla);
          emitEvent(
              sla.getEventType(achieved && !now.isAfter(deadline)),
              Map.of("run", Long.toString(state.runs), "deadline", deadline.toString()));
        });
  }

  private void recordCorruptFile(StoragePath path) {
    table
        .storage()
        .stat(path)
        .ifPresent(file -> {
          // An evicted entry costs at most one more failed attempt.
          state.damaged.keySet().removeIf(other -> state.damaged.size() >= MAX_CORRUPT_FILES);
          state.damaged.put(path.value(), file.modified().toEpochMilli());
        });
  }

  private void emitEvent(EventType type, Attempt attempt) {
    events.accept(
        new Event.Draft(
            now, type, attempt.plan(), Optional.of(state.name), attempt.getEventDetails()));
  }
}
