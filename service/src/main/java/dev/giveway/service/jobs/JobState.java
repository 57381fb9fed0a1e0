package dev.giveway.service.jobs;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A job's file, serialized by field name: renaming a field changes the format. Each transaction
 * decodes its own copy, and is the only one to change it.
 */
final class JobState {
  String name = "";
  String id = "";
  Map<String, String> settings = new TreeMap<>();
  boolean paused;

  /** Changes with the work that is to be done next, so that a stale view cannot start any. */
  long revision;

  /** When it was created, altered or resumed. No run is due earlier. */
  Instant awake = Instant.EPOCH;

  @Nullable Instant requested;
  long runs;
  long attempts;
  @Nullable RunSummary lastRun;
  @Nullable Run run;

  /** What the planner last skipped. */
  List<String> notes = new ArrayList<>();

  /** The files that a rewrite could not read, with their modification times in milliseconds. */
  Map<String, Long> damaged = new LinkedHashMap<>();

  /** The run that is open. */
  static final class Run {
    Instant due = Instant.EPOCH;
    Instant opened = Instant.EPOCH;
    @Nullable Instant started;
    Instant ready = Instant.EPOCH;
    boolean retry;
    boolean planned;
    List<Task> tasks = new ArrayList<>();
    Map<Fault, Integer> failures = new EnumMap<>(Fault.class);
    Set<Sla> judged = EnumSet.noneOf(Sla.class);
    @Nullable Fault fault;
    @Nullable String error;
    @Nullable Holder holder;
  }

  /** The process that is planning the run or making an attempt. */
  record Holder(UUID token, Instant expires, boolean planning, Attempt attempt) {
    Holder {
      requireNonNull(token);
      requireNonNull(expires);
      requireNonNull(attempt);
    }
  }
}
