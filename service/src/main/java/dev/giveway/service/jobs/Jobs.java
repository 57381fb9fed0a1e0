package dev.giveway.service.jobs;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.service.events.Event;
import dev.giveway.service.events.EventLog;
import dev.giveway.service.events.EventType;
import dev.giveway.table.Table;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/**
 * The jobs that are stored with one table. Each change is one transaction, so changes from any
 * number of processes lose nothing. Thread-safe.
 *
 * <pre>{@code
 * Jobs.on(table).create("nightly", Map.of("sort", "city", "cron", "30 2 * * *"));
 * }</pre>
 */
public final class Jobs {
  /** The name of the clustering job that a server gives a table. */
  @Internal public static final String DEFAULT_CLUSTERING = "default-clustering";

  private static final int MAX_JOBS = 100;

  private final Table table;
  private final JobFiles files;
  private final EventLog log;

  private Jobs(Table table) {
    this.table = table;
    this.files = new JobFiles(table);
    this.log = EventLog.on(table);
  }

  public static Jobs on(Table table) {
    return new Jobs(table);
  }

  /** Stores a job with these settings, and with the present default of every other. */
  public Job create(String name, Map<String, String> settings) {
    Texts.requireName("job", name);
    Map<String, String> values = JobSettings.createValues(settings, table);
    requireCreatable(name);
    return log.transact(
        "the creation of the job " + name,
        (transaction, events) -> {
          requireCreatable(name);
          return addJob(transaction, events, name, values);
        });
  }

  /** Creates these jobs, unless the table has ever had one. */
  @Internal
  public void createIfFirst(Supplier<Map<String, Map<String, String>>> jobs) {
    BooleanSupplier isFirst = () -> table.storage().names(JobFiles.DIRECTORY).isEmpty();
    if (isFirst.getAsBoolean()) {
      Map<String, Map<String, String>> values = new TreeMap<>();
      jobs.get()
          .forEach((name, settings) ->
              values.put(
                  Texts.requireName("job", name), JobSettings.createValues(settings, table)));
      log.transact(
          "the first jobs",
          (transaction, events) -> {
            if (isFirst.getAsBoolean()) {
              values.forEach((name, settings) -> addJob(transaction, events, name, settings));
            }
            return true;
          });
    }
  }

  /**
   * Changes settings, all or none. An empty value is the default. An open run is planned again with
   * no further back-off, and a job whose last run failed becomes due.
   */
  public Job alter(String name, Map<String, String> changes) {
    Optional<Schema> schema = table.snapshot().schema();
    Job job = readJob(name);
    Map<String, String> allChanges = job.settings().completeLayoutChange(changes, table);
    JobSettings.applyChanges(job.state().settings, allChanges, schema);
    return updateJob(
        name,
        "a change to",
        machine -> {
          Map<String, String> before = machine.state.settings;
          machine.state.settings = JobSettings.applyChanges(before, allChanges, schema);
          Map<String, String> changed = new TreeMap<>(machine.state.settings);
          changed.entrySet().removeAll(before.entrySet());
          if (machine.state.settings.equals(before)) {
            return;
          }
          if (machine.state.run != null) {
            machine.resetTasks();
            machine.getRun().ready = machine.now;
          } else if (machine.state.lastRun != null && machine.state.lastRun.fault().isPresent()) {
            machine.state.requested = machine.now;
          }
          if (changed.containsKey(JobSetting.EVERY.key())
              || changed.keySet().stream().anyMatch(key -> key.startsWith(JobSetting.CRON.key()))) {
            machine.state.awake = machine.now;
          }
          machine.emitEvent(EventType.JOB_ALTERED, changed);
          machine.save();
        });
  }

  /** Stops a running attempt, and starts none until {@link #resume}. */
  public Job pause(String name) {
    return setPaused(name, true);
  }

  public Job resume(String name) {
    return setPaused(name, false);
  }

  /** Makes a run due now, or once the open one has ended. */
  public Job requestRun(String name) {
    return updateJob(
        name,
        "a request to run",
        machine -> {
          if (machine.state.requested == null) {
            machine.state.requested = machine.now;
            machine.emitEvent(EventType.JOB_RUN_REQUESTED, Map.of());
            machine.saveWithoutRevision();
          }
        });
  }

  /** Removes a job, corrupt or not, with its attempts. A running attempt stops. */
  public void drop(String name) {
    files.getKey(name);
    log.transact(
        "the removal of the job " + name,
        (transaction, events) -> {
          JobFiles.Key key = files.getKey(name);
          transaction.deleteFile(key.getJobPath());
          transaction.deleteFile(key.getAttemptsPath());
          events.accept(
              new Event.Draft(
                  table.environment().now(),
                  EventType.JOB_DROPPED,
                  Optional.empty(),
                  Optional.of(name),
                  Map.of()));
          return true;
        });
  }

  /** A job, with the settings that its next attempt would use on the table's present columns. */
  public Job get(String name) {
    return withValidSort(readJob(name));
  }

  /** Every job by name, as stored: unlike {@link #get}, it does not look at the table's columns. */
  public List<Job> list(Consumer<GivewayException> onCorrupt) {
    List<Job> jobs = new ArrayList<>();
    for (JobFiles.Key key : files.listKeys()) {
      try {
        files.readJob(key).ifPresent(jobs::add);
      } catch (GivewayException e) {
        if (e.code() != GivewayException.Code.REFUSED) {
          throw e;
        }
        onCorrupt.accept(e);
      }
    }
    return jobs;
  }

  /** The stored attempts, oldest first, and then the one that is under way. */
  public List<Attempt> attempts(String name) {
    Job job = readJob(name);
    List<Attempt> ended = files.readAttempts(JobFiles.Key.of(job.state()));
    return Stream.concat(
            ended.stream(),
            job
                .attempt()
                .filter(
                    running -> ended.stream().allMatch(other -> other.number() < running.number()))
                .stream())
        .toList();
  }

  /** The same job, without a sort that the table's columns no longer allow. */
  @Internal
  public Job withValidSort(Job job) {
    return job.settings().order().columns().isEmpty()
        ? job
        : new Job(job.state(), job.settings().withValidSort(table.snapshot().schema()));
  }

  /** Applies {@code change} to the stored job. Returns empty if the job has been dropped. */
  <T> Optional<T> transact(
      JobFiles.Key key, String operation, Function<JobStateMachine, Optional<T>> change) {
    return log.transact(
        operation + " the job " + key.name(),
        (transaction, events) ->
            files
                .readJob(key)
                .flatMap(
                    job -> change.apply(new JobStateMachine(table, transaction, events, job))));
  }

  private Job setPaused(String name, boolean paused) {
    return updateJob(
        name,
        paused ? "the pause of" : "the resumption of",
        machine -> {
          if (machine.state.paused != paused) {
            machine.state.paused = paused;
            machine.state.awake = paused ? machine.state.awake : machine.now;
            machine.emitEvent(paused ? EventType.JOB_PAUSED : EventType.JOB_RESUMED, Map.of());
            machine.save();
          }
        });
  }

  private Job updateJob(String name, String operation, Consumer<JobStateMachine> change) {
    return transact(
            files.getKey(name),
            operation,
            machine -> {
              change.accept(machine);
              return Optional.of(new Job(machine.state, JobSettings.load(machine.state.settings)));
            })
        .map(this::withValidSort)
        .orElseThrow(() -> Texts.createUnknownNameException("job", name, List.of()));
  }

  private Job readJob(String name) {
    return files
        .readJob(files.getKey(name))
        .orElseThrow(() -> Texts.createUnknownNameException("job", name, List.of()));
  }

  private Job addJob(
      Transaction transaction,
      Consumer<Event.Draft> events,
      String name,
      Map<String, String> values) {
    JobState state = new JobState();
    state.name = name;
    state.id =
        HexFormat.of().toHexDigits(table.environment().randomUuid().getLeastSignificantBits());
    state.settings = values;
    JobStateMachine machine =
        new JobStateMachine(table, transaction, events, new Job(state, JobSettings.load(values)));
    state.awake = machine.now;
    machine.emitEvent(
        EventType.JOB_CREATED,
        Map.of(JobSetting.KIND.key(), Texts.formatEnum(machine.settings.kind())));
    machine.save();
    transaction.publishFile(JobFiles.USED_MARKER, new byte[0]);
    return new Job(state, machine.settings);
  }

  private void requireCreatable(String name) {
    List<JobFiles.Key> keys = files.listKeys();
    if (keys.stream().anyMatch(key -> key.name().equals(name))) {
      throw GivewayException.refused(
          "The job "
              + name
              + " exists already in "
              + table.storage().location()
              + ". Change it with `giveway job alter`.");
    } else if (keys.size() >= MAX_JOBS) {
      throw GivewayException.refused(
          "Cannot create job "
              + name
              + " in "
              + table.storage().location()
              + ": a table has at most "
              + MAX_JOBS
              + " jobs. Drop one first.");
    }
  }
}
