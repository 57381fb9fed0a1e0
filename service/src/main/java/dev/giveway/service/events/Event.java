package dev.giveway.service.events;

import static java.util.Objects.requireNonNull;

import dev.giveway.internal.Internal;
import dev.giveway.internal.util.Json;
import dev.giveway.timeline.InstantTime;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One thing that happened to a table.
 *
 * @param id the same at every delivery, and no other table's event has it
 * @param sequence counts the table's events from one
 * @param time when it happened; for a Hudi writer's instants, when it was detected
 */
public record Event(
    String id,
    long sequence,
    String table,
    Instant time,
    String entity,
    EventType type,
    Optional<InstantTime> instant,
    Optional<String> job,
    Map<String, String> details) {

  /** An event that the log has yet to number. */
  @Internal
  public record Draft(
      Instant time,
      EventType type,
      Optional<InstantTime> instant,
      Optional<String> job,
      Map<String, String> details) {}

  public Event {
    requireNonNull(id);
    requireNonNull(type);
    details = Collections.unmodifiableMap(new TreeMap<>(details));
  }

  /** The event as every publisher sends it, on one line. */
  public String toJson() {
    return Json.toText(this);
  }

  /** A human-readable summary on one line. */
  public String summary() {
    return Stream.of(
            Stream.of(type.word()),
            job.stream(),
            instant.stream().map(InstantTime::value),
            details.entrySet().stream().map(Object::toString))
        .flatMap(words -> words)
        .collect(Collectors.joining(" "));
  }
}
