package dev.giveway.service.jobs;

import static java.util.Objects.requireNonNull;

import dev.giveway.internal.text.Texts;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One execution of a plan, or of a maintenance pass.
 *
 * @param number counts the job's attempts from one
 * @param run the number of the run that it belongs to
 * @param waited in the queue
 * @param bytes the plan's input, or what maintenance deleted
 */
public record Attempt(
    long number,
    long run,
    Optional<InstantTime> plan,
    String server,
    Instant started,
    Duration waited,
    Duration ran,
    long bytes,
    Result outcome,
    Optional<Fault> fault,
    Optional<String> error) {

  /** How an attempt ended. */
  public enum Result {
    RUNNING,
    COMPLETED,
    NOTHING_TO_DO,
    GAVE_WAY,
    FAILED,
    /** No slot was granted within the queue's timeout. */
    TIMED_OUT,
    /**
     * Its server stopped it: on a signal, a pause or the loss of its slot. It counts as no failure.
     */
    STOPPED,
    /** Its server died or stalled. */
    LOST
  }

  public Attempt {
    requireNonNull(started);
    requireNonNull(outcome);
  }

  Attempt withPlan(Optional<InstantTime> newPlan, long newBytes) {
    return new Attempt(
        number, run, newPlan, server, started, waited, ran, newBytes, outcome, fault, error);
  }

  Attempt withOutcome(Instant at, Result result, Optional<Throwable> failure) {
    return new Attempt(
        number,
        run,
        plan,
        server,
        started,
        waited,
        Duration.ofMillis(Math.max(0, Duration.between(started, at).toMillis())),
        bytes,
        result,
        failure.filter(any -> result != Result.STOPPED).map(Fault::of),
        failure.map(Texts::formatError));
  }

  Map<String, String> getEventDetails() {
    Map<String, String> details =
        new TreeMap<>(
            Map.of(
                "attempt",
                Long.toString(number),
                "run",
                Long.toString(run),
                "server",
                server,
                "waitMillis",
                Long.toString(waited.toMillis()),
                "bytes",
                Long.toString(bytes)));
    if (outcome != Result.RUNNING) {
      details.put("runMillis", Long.toString(ran.toMillis()));
    }
    fault.ifPresent(kind -> details.put("fault", Texts.formatEnum(kind)));
    error.ifPresent(text -> details.put("error", text));
    return details;
  }
}
