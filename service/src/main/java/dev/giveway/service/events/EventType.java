package dev.giveway.service.events;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.giveway.internal.text.Texts;

/** Every kind of event. The part of its word before the dot is its entity. */
public enum EventType {
  INSTANT_REQUESTED,
  INSTANT_INFLIGHT,
  INSTANT_COMPLETED,
  INSTANT_ABORTED,
  /** A pending instant left the timeline with no record. */
  INSTANT_ROLLED_BACK,
  CANCEL_REQUESTED,
  JOB_CREATED,
  JOB_ALTERED,
  JOB_PAUSED,
  JOB_RESUMED,
  JOB_DROPPED,
  JOB_RUN_REQUESTED,
  JOB_RUN_STARTED,
  JOB_RUN_COMPLETED,
  JOB_RUN_FAILED,
  ATTEMPT_STARTED,
  ATTEMPT_COMPLETED,
  ATTEMPT_NOTHING_TO_DO,
  ATTEMPT_GAVE_WAY,
  ATTEMPT_FAILED,
  ATTEMPT_TIMED_OUT,
  ATTEMPT_STOPPED,
  ATTEMPT_LOST,
  SLA_START_MET,
  SLA_START_MISSED,
  SLA_END_MET,
  SLA_END_MISSED,
  SLA_DURATION_MET,
  SLA_DURATION_MISSED,
  /** Journal entries or history could not be read, so instants' events may be missing. */
  LOG_GAP;

  /** The serialized name, such as {@code attempt.gave-way}. */
  @JsonValue
  public String word() {
    return Texts.formatEnum(this).replaceFirst("-", ".");
  }

  /** Such as {@code attempt}. */
  public String entity() {
    return word().substring(0, word().indexOf('.'));
  }

  /** Whether it reports an attempt's outcome. */
  public boolean endsAttempt() {
    return this != ATTEMPT_STARTED && entity().equals(ATTEMPT_STARTED.entity());
  }
}
