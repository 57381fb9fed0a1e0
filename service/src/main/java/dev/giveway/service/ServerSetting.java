package dev.giveway.service;

import dev.giveway.format.Setting;
import java.time.Duration;
import java.util.List;

/** The settings of one server process, other than those of its publishers. */
final class ServerSetting {
  static final Setting<Duration> POLL =
      Setting.duration("poll", "5s", "100ms", "How often an idle table's journal is polled.");
  static final Setting<Duration> LISTING =
      Setting.duration(
          "poll.timeline",
          "30s",
          "100ms",
          "How often an idle table's timeline is listed, for writers that leave no journal entry.");
  static final Setting<Duration> SCAN =
      Setting.duration(
          "poll.warehouse",
          "1m",
          "100ms",
          "How often a warehouse directory is scanned for tables.");
  static final Setting<Duration> TRIGGER =
      Setting.duration(
          "poll.small-files",
          "30s",
          "100ms",
          "The minimum time between two counts of a job's small files.");
  static final Setting<Duration> EVENTS =
      Setting.duration(
          "events.interval",
          "5s",
          "100ms",
          "How often events are sent, and a failed publisher is retried.");
  static final Setting<Boolean> DEFAULT_JOBS =
      new Setting<>(
          "default-jobs",
          "on",
          Setting::onOrOff,
          "Whether a table that has never had a job is given one of each kind.");
  static final Setting<Duration> ADOPTION_DELAY =
      Setting.duration(
          "default-jobs.adoption-delay",
          "10m",
          "0",
          "How long default jobs wait on a table that is adopted while the server watches it.");
  static final Setting<Duration> SESSION =
      Setting.duration(
          "coordinator.session",
          "15s",
          "1s",
          "How long a dead server keeps its slots in ZooKeeper.");

  /** Every setting, in the order that they are shown. */
  static final List<Setting<?>> ALL =
      List.of(POLL, LISTING, SCAN, TRIGGER, EVENTS, DEFAULT_JOBS, ADOPTION_DELAY, SESSION);

  private ServerSetting() {}
}
