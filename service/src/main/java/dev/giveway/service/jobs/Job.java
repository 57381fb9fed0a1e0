package dev.giveway.service.jobs;

import dev.giveway.internal.Internal;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An immutable snapshot of a stored job. */
public final class Job {
  /** The state of a job. */
  public enum Phase {
    PAUSED,
    /** No run is open. */
    IDLE,
    /** A retry is not due yet. */
    BACKING_OFF,
    /** The run's work is still to be chosen. */
    UNPLANNED,
    /** A task needs a slot. */
    READY,
    RUNNING,
    /** The process that was running it has not renewed its claim. */
    ABANDONED
  }

  private final JobState state;
  private final JobSettings settings;
  private final Optional<Instant> nextDue;
  private final Optional<Instant> slaDeadline;
  private final Optional<Integer> smallFiles;

  Job(JobState state, JobSettings settings) {
    this.state = state;
    this.settings = settings;
    this.nextDue = state.paused || state.run != null ? Optional.empty() : computeNextDue();
    this.slaDeadline =
        findRun()
            .filter(run -> !state.paused)
            .flatMap(run ->
                Stream.of(Sla.values())
                    .flatMap(sla -> sla.getDeadline(settings, run).stream())
                    .min(Comparator.naturalOrder()));
    this.smallFiles = settings.get(JobSetting.SMALL_FILES);
  }

  public String name() {
    return state.name;
  }

  /** Differs from that of any earlier job of the same name. */
  public String id() {
    return state.id;
  }

  /** Changes whenever the work that is to be done next may have. */
  @Internal
  public long revision() {
    return state.revision;
  }

  public JobSettings settings() {
    return settings;
  }

  public boolean paused() {
    return state.paused;
  }

  public Phase phase(Instant now) {
    JobState.Run run = state.run;
    if (run != null && run.holder != null) {
      return now.isAfter(run.holder.expires()) ? Phase.ABANDONED : Phase.RUNNING;
    } else if (state.paused) {
      return Phase.PAUSED;
    } else if (run == null) {
      return Phase.IDLE;
    } else if (run.retry && now.isBefore(run.ready)) {
      return Phase.BACKING_OFF;
    }
    return run.planned && !run.tasks.isEmpty() ? Phase.READY : Phase.UNPLANNED;
  }

  /** When its schedule or a request next opens a run. Runs that were missed count as one. */
  public Optional<Instant> nextDue() {
    return nextDue;
  }

  /** The number of candidate small files that triggers a run. */
  @Internal
  public Optional<Integer> smallFiles() {
    return smallFiles;
  }

  /** When the open run's next step could start, or can. */
  public Optional<Instant> readyAt() {
    return findRun().map(run -> run.ready);
  }

  /** Whether the next step follows a failure. */
  public boolean isRetrying() {
    return findRun().filter(run -> run.retry).isPresent();
  }

  /** What is left of the open run, the next first. */
  public List<Task> tasks() {
    return findRun().map(run -> List.copyOf(run.tasks)).orElse(List.of());
  }

  /** The open run's earliest unreported SLA deadline. */
  @Internal
  public Optional<Instant> slaDeadline() {
    return slaDeadline;
  }

  /** How many runs have been opened. */
  public long runs() {
    return state.runs;
  }

  public Optional<RunSummary> lastRun() {
    return Optional.ofNullable(state.lastRun);
  }

  /** The attempt that is under way. */
  public Optional<Attempt> attempt() {
    return findRun()
        .map(run -> run.holder)
        .filter(holder -> !holder.planning())
        .map(JobState.Holder::attempt);
  }

  /** What the planner last skipped, and why. */
  public List<String> notes() {
    return List.copyOf(state.notes);
  }

  /** Whether an attempt could not read this file, and it has not been replaced since. */
  @Internal
  public boolean isKnownCorrupt(Storage storage, StoragePath file) {
    Long modified = state.damaged.get(file.value());
    return modified != null
        && storage.stat(file).filter(now -> now.modified().toEpochMilli() == modified).isPresent();
  }

  JobState state() {
    return state;
  }

  private Optional<JobState.Run> findRun() {
    return Optional.ofNullable(state.run);
  }

  private Optional<Instant> computeNextDue() {
    Instant earliest =
        lastRun().map(RunSummary::ended).filter(state.awake::isBefore).orElse(state.awake);
    Optional<Instant> byInterval =
        settings
            .get(JobSetting.EVERY)
            .map(every ->
                lastRun()
                    .map(last -> last.opened().plus(every))
                    .filter(earliest::isBefore)
                    .orElse(earliest));
    Optional<Instant> byCron =
        settings
            .get(JobSetting.CRON)
            .flatMap(cron ->
                cron.findNextTime(earliest, settings.get(JobSetting.ZONE).orElse(ZoneOffset.UTC)));
    return Stream.of(byInterval, byCron, Optional.ofNullable(state.requested))
        .flatMap(Optional::stream)
        .min(Comparator.naturalOrder());
  }
}
