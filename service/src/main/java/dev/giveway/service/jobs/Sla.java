package dev.giveway.service.jobs;

import dev.giveway.format.Setting;
import dev.giveway.service.events.EventType;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The three SLAs that a job can set for each run. */
enum Sla {
  START(JobSetting.SLA_START),
  END(JobSetting.SLA_END),
  DURATION(JobSetting.SLA_DURATION);

  @SuppressWarnings("ImmutableEnumChecker")
  private final Setting<Optional<Duration>> setting;

  Sla(Setting<Optional<Duration>> setting) {
    this.setting = setting;
  }

  /** Empty if the SLA is not set, its interval has not started, or it has been reported. */
  Optional<Instant> getDeadline(JobSettings settings, JobState.Run run) {
    return Optional.ofNullable(this == DURATION ? run.started : run.due)
        .filter(from -> !run.judged.contains(this))
        .flatMap(from -> settings.get(setting).map(from::plus));
  }

  EventType getEventType(boolean met) {
    return EventType.valueOf("SLA_" + name() + (met ? "_MET" : "_MISSED"));
  }
}
