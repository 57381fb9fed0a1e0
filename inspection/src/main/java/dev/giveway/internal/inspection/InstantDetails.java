package dev.giveway.internal.inspection;

import dev.giveway.files.FileGroupId;
import dev.giveway.format.CancelRequest;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.metadata.AbortRecord;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.timeline.HeartbeatManager;
import dev.giveway.internal.util.Durations;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The decoded metadata of one instant.
 *
 * @param commit its commit metadata or, if it has not completed, its declared file groups
 * @param corruptFiles its files that could not be decoded
 */
public record InstantDetails(
    InstantTime time,
    Action action,
    State state,
    Optional<InstantTime> completionTime,
    boolean cancelRequested,
    boolean archived,
    ZoneId zone,
    Optional<Duration> age,
    Optional<HeartbeatManager.Heartbeat> heartbeat,
    Optional<CommitMetadata> commit,
    Optional<Plan> plan,
    Optional<CancelRequest> cancelRequest,
    Optional<AbortRecord> abort,
    Optional<Deletion> deletion,
    List<DamagedMetadataException> corruptFiles) {

  /** A clustering plan, and whether writers may cancel it. */
  public record Plan(ClusteringPlanMetadata content, boolean cancellable) {}

  /**
   * Why a write could not commit. {@code rival} is the conflicting instant, and is empty if there
   * is none, as when the snapshot was cleaned.
   */
  public record Conflict(String write, Optional<InstantTime> rival, String reason) {}

  /** The conflict that aborted this write, or the write that this rollback targets. */
  public Optional<Conflict> findConflict() {
    String write =
        deletion.flatMap(found -> found.targets().stream().findFirst()).orElse(time.value());
    return cancelRequest
        .or(() -> deletion.flatMap(Deletion::cause))
        .filter(cause -> cause.rival().isPresent())
        .map(cause ->
            new Conflict(
                write,
                cause.rival().filter(rival -> !rival.value().equals(write)),
                cause.reason()));
  }

  /** The action of the requested file, which for a table service differs from the completed one. */
  public Action getRequestedAction() {
    return plan.isPresent()
        ? Action.CLUSTERING
        : switch (commit.map(CommitMetadata::operation).orElse("")) {
          case "CLUSTER" -> Action.CLUSTERING;
          case "COMPACT" -> Action.COMPACTION;
          case "LOG_COMPACT" -> Action.LOG_COMPACTION;
          default -> action;
        };
  }

  /** The completion time, or the instant time of the rollback that aborted it. */
  public Optional<InstantTime> getEndTime() {
    return completionTime.or(() -> abort.map(AbortRecord::rollback));
  }

  /** Returns empty if the instant has no heartbeat. */
  public Optional<Boolean> isHeartbeatAlive() {
    return heartbeat.map(HeartbeatManager.Heartbeat::alive);
  }

  /** Such as "3s ago", "2m ago, expired" or "none". */
  public String formatHeartbeat() {
    return heartbeat
        .map(last ->
            Durations.formatDuration(last.age()) + (last.alive() ? " ago" : " ago, expired"))
        .orElse("none");
  }

  public Optional<Instant> toTimestamp(InstantTime instantTime) {
    return instantTime.moment(zone);
  }

  /**
   * The process that holds the heartbeat, or else the one that committed or planned the instant.
   */
  public Optional<String> findOwner() {
    return Stream.of(
            heartbeat.map(HeartbeatManager.Heartbeat::owner),
            commit.map(metadata -> metadata.extra().get(CommitMetadata.OWNER)),
            plan.map(metadata -> metadata.content().extra().get(CommitMetadata.OWNER)))
        .flatMap(Optional::stream)
        .filter(name -> !name.isEmpty())
        .findFirst();
  }

  /** The operation and its outcome, in one line. */
  public String formatSummary() {
    List<String> parts = new ArrayList<>();
    corruptFiles.forEach(file -> parts.add("DAMAGED " + file.path().name()));
    if (state == State.COMPLETED && commit.isPresent()) {
      parts.add(
          commit.get().operation().toLowerCase(Locale.ROOT)
              + ": "
              + CommitReport.of(commit.get()).formatChanges());
    } else if (plan.isPresent()) {
      List<String> partitions =
          plan.get().content().getFileGroups().stream()
              .map(FileGroupId::partition)
              .filter(name -> !name.isEmpty())
              .distinct()
              .toList();
      parts.add(
          (!state.isPending() || cancelRequested
                  ? ""
                  : plan.get().cancellable() ? "cancellable " : "non-cancellable ")
              + "plan for "
              + TextFormatter.formatCount(plan.get().content().getInputs().size(), "file")
              + (partitions.isEmpty()
                  ? ""
                  : " in "
                      + (partitions.size() == 1
                          ? partitions.get(0)
                          : TextFormatter.formatCount(partitions.size(), "partition"))));
    } else {
      commit.ifPresent(declared -> parts.add(declared.operation().toLowerCase(Locale.ROOT)));
    }
    deletion.ifPresent(deleted ->
        parts.add(
            (deleted.targets().isEmpty()
                    ? ""
                    : "of " + TextFormatter.formatList(deleted.targets()) + ", ")
                + (state.isPending() ? "deleting " : "deleted ")
                + TextFormatter.formatCount(deleted.files().size(), "file")));
    if (findConflict().isPresent()) {
      Conflict conflict = findConflict().get();
      parts.add(
          conflict.rival().map(rival -> "lost a conflict to " + rival).orElse(conflict.reason()));
    } else {
      cancelRequest.ifPresent(cancellation ->
          parts.add(
              (state.isPending() ? "cancel requested " : "cancelled ")
                  + TextFormatter.formatCancelRequest(cancellation)));
    }
    return String.join("; ", parts);
  }
}
