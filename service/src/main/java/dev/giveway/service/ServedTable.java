package dev.giveway.service;

import static java.util.Objects.requireNonNull;

import dev.giveway.GivewayException;
import dev.giveway.clustering.LayoutHistory;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.format.Settings;
import dev.giveway.internal.journal.JournalReader;
import dev.giveway.internal.service.ServiceStore;
import dev.giveway.internal.util.Durations;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.service.events.EventLog;
import dev.giveway.service.jobs.Fault;
import dev.giveway.service.jobs.Job;
import dev.giveway.service.jobs.JobSetting;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.table.Recovery;
import dev.giveway.table.Table;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One table of a server: polls it, and advances a {@link JobDriver} for each of its jobs. While the
 * table is idle, a poll is one storage call, which tests for the next journal entry.
 */
final class ServedTable {
  private static final Duration ACTIVE_POLL_INTERVAL = Duration.ofSeconds(1);
  private static final Duration ACTIVE_DURATION = Duration.ofSeconds(30);

  /**
   * The result of the last poll. Only {@link #transitionTo} changes it, on the polling thread. Each
   * poll can lead to any state but {@code OPENING}, and nothing leaves {@code REPLACED}.
   */
  private enum State {
    /** No poll has finished. */
    OPENING,
    /** The poll succeeded. Job steps start only in this state. */
    SERVING,
    /** The poll met a transient failure or corrupt metadata. */
    UNAVAILABLE,
    /** The table is missing, unsupported or not adopted. */
    REJECTED,
    /** The opened table was deleted. {@link #createSuccessor} serves its location. */
    REPLACED;

    static State fromFailure(Throwable failure) {
      return Fault.of(failure) == Fault.PERMANENT && !(failure instanceof DamagedMetadataException)
          ? REJECTED
          : UNAVAILABLE;
    }
  }

  private final String location;
  private final Supplier<Table> opener;
  private final ServerContext context;
  private final BackgroundTask pollTask;
  private final BackgroundTask recoveryTask;
  private final Map<String, JobDriver> drivers = new ConcurrentHashMap<>();
  private final Object reloadLock = new Object();
  private volatile @Nullable OpenTable opened;
  private volatile List<Job> jobs = List.of();
  private volatile JobPrecedence precedence = new JobPrecedence(List.of());
  private volatile List<String> corruptJobErrors = List.of();
  private volatile Duration nextPoll;
  private volatile long commitsVersion;
  private volatile State state = State.OPENING;
  private volatile boolean flushRequested;
  private volatile Duration defaultJobsStart;

  // Confined to the poll task.
  private long slot = -1;
  private Optional<JournalReader.Decision> lastEntry = Optional.empty();
  private boolean awaitsAdoption;
  private boolean needsDefaultJobs;
  private long timelineFingerprint;
  private long commitsFingerprint;
  private long notifiedSequence = -1;
  private boolean needsRecovery;
  private boolean hasUncollectedEvents;
  private Duration activeUntil;
  private Duration nextListing;
  private Duration nextCollection;
  private Duration nextRecovery;

  private record OpenTable(
      Table table, JournalReader journal, EventLog log, LayoutHistory layoutHistory) {}

  ServedTable(String location, Supplier<Table> opener, ServerContext context) {
    this.location = location;
    this.opener = opener;
    this.context = context;
    this.pollTask = new BackgroundTask(location);
    this.recoveryTask = new BackgroundTask(location);
    Duration now = context.environment.elapsed();
    this.nextPoll = now;
    this.defaultJobsStart = now;
    this.activeUntil = now;
    this.nextListing = now;
    this.nextCollection = now;
    this.nextRecovery = now;
  }

  String getLocation() {
    return location;
  }

  Optional<Table> findTable() {
    return Optional.ofNullable(opened).map(OpenTable::table);
  }

  List<Job> getJobs() {
    return jobs;
  }

  JobPrecedence getPrecedence() {
    return precedence;
  }

  LayoutHistory getLayoutHistory() {
    return requireNonNull(opened).layoutHistory();
  }

  boolean isReplaced() {
    return state == State.REPLACED;
  }

  /** Returns an instance for the table that is now at the location, with no state from this one. */
  ServedTable createSuccessor() {
    ServedTable successor = new ServedTable(location, opener, context);
    successor.notifiedSequence = 0;
    return successor;
  }

  /** The jobs for which this server has run a planning step or an attempt. */
  List<Job> getExecutedJobs() {
    return jobs.stream()
        .filter(job ->
            Optional.ofNullable(drivers.get(job.id())).filter(JobDriver::hasExecuted).isPresent())
        .toList();
  }

  /** Increments whenever the table's set of commits changes. */
  long getCommitsVersion() {
    return commitsVersion;
  }

  boolean isRejected() {
    return state == State.REJECTED;
  }

  boolean isPolling() {
    return pollTask.isBusy();
  }

  boolean isBusy() {
    return pollTask.isBusy()
        || recoveryTask.isBusy()
        || drivers.values().stream().anyMatch(JobDriver::isBusy);
  }

  ServerView.TableView getView() {
    return new ServerView.TableView(
        location,
        findTable(),
        jobs,
        Stream.of(
                pollTask.getProblem().stream(),
                recoveryTask.getProblem().stream(),
                corruptJobErrors.stream(),
                drivers.values().stream().flatMap(driver -> driver.getProblem().stream()))
            .flatMap(problems -> problems)
            .toList());
  }

  /**
   * Starts the due poll and job steps. Returns whether {@link Server#runOnce} must keep waiting.
   */
  boolean advance(Instant now, Duration elapsed) {
    if (state == State.REPLACED) {
      return true;
    } else if (elapsed.compareTo(nextPoll) >= 0) {
      pollTask.tryStart(context.executors.polls(), this::poll);
    }
    State observed = state;
    List<Job> current = observed == State.SERVING ? jobs : List.of();
    boolean defaultJobsMayRun = context.isExpired(defaultJobsStart);
    boolean hasPendingWork = observed == State.OPENING || recoveryTask.isBusy();
    for (Job job : current) {
      hasPendingWork |=
          (defaultJobsMayRun || !DefaultJobs.isDefault(job))
              && drivers
                  .computeIfAbsent(
                      job.id(), id -> new JobDriver(this, findTable().orElseThrow(), context, job))
                  .advance(job, now);
    }
    if (drivers.size() > current.size()) {
      drivers.forEach((id, driver) -> {
        if (current.stream().noneMatch(job -> job.id().equals(id))) {
          driver.leaveQueue();
          if (!driver.isBusy() && jobs.stream().noneMatch(job -> job.id().equals(id))) {
            drivers.remove(id);
          }
        }
      });
    }
    // A step that ended during this call can have reloaded the jobs.
    return hasPendingWork || (!current.isEmpty() && !current.equals(jobs));
  }

  /** Starts a poll that stores all uncollected events. Returns false if a poll is running. */
  boolean flush() {
    flushRequested = true;
    return pollTask.tryStart(context.executors.polls(), this::poll);
  }

  /** Runs a step that can change a job, then reloads the jobs. After a failure, a poll does so. */
  void runAndReloadJobs(Runnable step) {
    try {
      step.run();
    } finally {
      nextPoll = Collections.min(List.of(nextPoll, context.getDeadlineAfter(ACTIVE_POLL_INTERVAL)));
    }
    reloadJobs();
  }

  void releaseResources() {
    drivers.values().forEach(JobDriver::leaveQueue);
    Optional.ofNullable(opened)
        .ifPresent(
            open -> context.dispatchers.forEach(dispatcher -> dispatcher.removeLog(open.log())));
  }

  private void reloadJobs() {
    synchronized (reloadLock) {
      List<String> errors = new ArrayList<>();
      jobs =
          Jobs.on(findTable().orElseThrow())
              .list(failure -> errors.add(location + ": " + failure.getMessage()));
      errors.stream()
          .filter(problem -> !corruptJobErrors.contains(problem))
          .forEach(problem -> LoggerFactory.getLogger(ServedTable.class).warn("{}", problem));
      corruptJobErrors = errors;
      precedence = new JobPrecedence(jobs);
      drivers.values().forEach(driver -> driver.checkRevocation(jobs));
    }
  }

  private void poll() {
    Duration pollInterval = context.settings.get(ServerSetting.POLL);
    try {
      OpenTable open = openTable();
      boolean active = !context.isExpired(activeUntil);
      boolean journalAdvanced = slot < 0 || open.journal().hasEntry(slot + 1);
      if (journalAdvanced || active || flushRequested || context.isExpired(nextListing)) {
        refreshState(open, journalAdvanced);
      }
      if (state == State.REPLACED) {
        return;
      }
      if (!context.stopping
          && context.isExpired(nextRecovery)
          && needsEmergencyMaintenance(open.table())) {
        nextRecovery = context.getDeadlineAfter(pollInterval);
        recoveryTask.tryStart(
            context.executors.planning(), () -> Maintenance.on(open.table()).run());
      }
      if (needsDefaultJobs && context.isExpired(defaultJobsStart)) {
        Jobs.on(open.table()).createIfFirst(() -> DefaultJobs.buildSettings(open.table()));
        needsDefaultJobs = false;
        refreshState(open, true);
      }
      if (hasUncollectedEvents && (flushRequested || context.isExpired(nextCollection))) {
        nextCollection = context.getDeadlineAfter(context.settings.get(ServerSetting.EVENTS));
        open.log().collect();
        hasUncollectedEvents = false;
        notifyListeners(open.log());
        context.dispatchers.forEach(dispatcher -> dispatcher.addLog(open.log()));
      }
      if (needsRecovery && !context.stopping && context.isExpired(nextRecovery)) {
        nextRecovery = context.getDeadlineAfter(pollInterval);
        recoveryTask.tryStart(context.executors.planning(), () -> recover(open.table()));
      }
      transitionTo(State.SERVING);
    } catch (RuntimeException | OutOfMemoryError | LinkageError e) {
      slot = -1;
      transitionTo(State.fromFailure(e));
      throw e;
    } finally {
      nextPoll =
          context.getDeadlineAfter(
              context.isExpired(activeUntil)
                  ? pollInterval
                  : Collections.min(List.of(pollInterval, ACTIVE_POLL_INTERVAL)));
    }
  }

  private void transitionTo(State next) {
    if (state != State.REPLACED) {
      state = next;
    }
  }

  private OpenTable openTable() {
    OpenTable open = opened;
    if (open == null) {
      Table table = opener.get();
      open =
          new OpenTable(
              table,
              new JournalReader(table.storage()),
              EventLog.on(table),
              new LayoutHistory(table));
      opened = open;
    }
    return open;
  }

  private void refreshState(OpenTable open, boolean journalAdvanced) {
    Table table = open.table();
    ServiceStore store = table.serviceStore();
    nextListing = context.getDeadlineAfter(context.settings.get(ServerSetting.LISTING));
    long last = journalAdvanced ? open.journal().findLastSlot() : slot;
    // Read before the check, so that an entry of a new table is never attributed to the old one.
    Optional<JournalReader.Decision> entry =
        journalAdvanced ? open.journal().readEntry(last) : lastEntry;
    if (lastEntry.filter(seen -> !isInJournal(open.journal(), seen)).isPresent()) {
      transitionTo(State.REPLACED);
      drivers.values().forEach(driver -> driver.checkRevocation(List.of()));
      return;
    }
    lastEntry = entry;
    boolean changed = last != slot;
    if (changed) {
      store.refresh();
      requireServable(store);
      store.replayPendingEntry();
      if (notifiedSequence < 0) {
        notifiedSequence = open.log().last();
      }
      needsDefaultJobs |= slot < 0 && context.settings.get(ServerSetting.DEFAULT_JOBS);
      reloadJobs();
      notifyListeners(open.log());
    }
    long fingerprint =
        computeFingerprint(
            table.storage().names(table.config().getLayout().getTimelineDirectory()).stream());
    if (changed || fingerprint != timelineFingerprint) {
      Timeline timeline = table.timeline();
      needsRecovery =
          timeline.instants().stream()
              .anyMatch(instant -> instant.isPending() || instant.awaitsRetirement());
      long commits =
          computeFingerprint(timeline.commits().stream().map(commit -> commit.time().value()));
      commitsVersion = commits == commitsFingerprint ? commitsVersion : commitsVersion + 1;
      commitsFingerprint = commits;
      hasUncollectedEvents = true;
      activeUntil =
          state == State.OPENING ? activeUntil : context.getDeadlineAfter(ACTIVE_DURATION);
    }
    slot = last;
    timelineFingerprint = fingerprint;
  }

  /**
   * A journal entry identifies its table: it never changes, and a table that is created again at
   * the same location has another in that slot, or none.
   */
  private static boolean isInJournal(JournalReader journal, JournalReader.Decision entry) {
    try {
      return journal.readEntry(entry.slot()).equals(Optional.of(entry));
    } catch (DamagedMetadataException e) {
      return false;
    }
  }

  /** Also delays the default jobs after an adoption, which may only be for a few commands. */
  private void requireServable(ServiceStore store) {
    awaitsAdoption |= store.getCachedSettings().origin() == Settings.Origin.NONE;
    store.requireChangeable();
    if (store.getCachedSettings().isAdoptedForRepair()) {
      awaitsAdoption = false;
      throw GivewayException.refused(
          "The table is adopted only for a repair, so it is not served. Run `giveway release` after"
              + " the repair, or `giveway adopt` to keep it.");
    } else if (awaitsAdoption) {
      awaitsAdoption = false;
      Duration delay = context.settings.get(ServerSetting.ADOPTION_DELAY);
      defaultJobsStart = context.getDeadlineAfter(delay);
      LoggerFactory.getLogger(ServedTable.class)
          .warn(
              "{} has been adopted. No default job runs on it for {} ({}).",
              location,
              Durations.formatDuration(delay),
              ServerSetting.ADOPTION_DELAY.key());
    }
  }

  /** On a full disk a maintenance job cannot record its claim, so its pass runs without one. */
  private boolean needsEmergencyMaintenance(Table table) {
    return jobs.stream()
            .anyMatch(job -> !job.paused() && job.settings().kind() == JobSetting.Kind.MAINTENANCE)
        && table.serviceStore().isDiskFull();
  }

  /** Recovers the pending instants of dead processes, even if every job is paused. */
  private static void recover(Table table) {
    if (!Recovery.on(table).findDueSteps().isEmpty()) {
      Recovery.on(table).runSteps(step -> true);
    }
  }

  private void notifyListeners(EventLog log) {
    if (!context.listeners.isEmpty()) {
      log.after(log.last() < notifiedSequence ? 0 : notifiedSequence)
          .forEach(event -> {
            notifiedSequence = event.sequence();
            context.notifyListeners(location, event);
          });
    }
  }

  /** Hashes {@code names}, independently of their order. */
  private static long computeFingerprint(Stream<String> names) {
    return names
        .mapToLong(name ->
            Long.rotateLeft(name.hashCode() * 0x9E3779B97F4A7C15L, 29) * 0xBF58476D1CE4E5B9L)
        .sum();
  }
}
