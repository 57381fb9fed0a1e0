package dev.giveway.maintenance;

import dev.giveway.files.DataFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.format.ClusteringExecutor;
import dev.giveway.format.Retention;
import dev.giveway.format.Setting;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.Durations;
import dev.giveway.internal.view.PartitionView;
import dev.giveway.maintenance.internal.archive.ArchivePlan;
import dev.giveway.maintenance.internal.clean.OrphanFiles;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds unbounded growth: orphan files, active instants and small files. */
final class GrowthChecks {
  private static final int MAX_REPORTED_ORPHANS = 20;
  private static final int MIN_SMALL_FILE_COUNT = 100;
  private static final long SMALL_FILE_BYTES = 16 << 20;
  private static final int STARVATION_ABORT_COUNT = 5;

  /** Hudi's default cleaner retention, which is assumed for a table that sets none. */
  private static final Retention.Commits HUDI_RETENTION = new Retention.Commits(10);

  private GrowthChecks() {}

  static void checkOrphanFilesAndArchival(DiagnosticContext context) {
    OrphanFiles orphans = OrphanFiles.find(context.store, context.listing);
    String exposed =
        "Hudi counts a file as committed once archival passes its time, and rows are then doubled.";
    orphans.rolledBack().stream()
        // A cancelled executor's last files are deleted when its plan is retired.
        .filter(file ->
            context.timeline.find(file.time()).filter(TableInstant::awaitsRetirement).isEmpty())
        .collect(Collectors.groupingBy(DataFile::time, TreeMap::new, Collectors.toList()))
        .forEach((time, files) ->
            context.addFinding(
                Finding.Kind.STRAY_FILES,
                time,
                "The instant "
                    + time
                    + " was rolled back and left "
                    + files.get(0).path()
                    + (files.size() == 1 ? "." : " and " + (files.size() - 1) + " more."),
                exposed,
                context.createMaintainRemedy()));
    List<DataFile> unexplained = orphans.unexplained();
    unexplained.stream()
        .limit(MAX_REPORTED_ORPHANS)
        .forEach(file ->
            context.addFinding(
                Finding.Kind.STRAY_FILES,
                file.time(),
                "The file "
                    + file.path()
                    + " belongs to no instant"
                    + (unexplained.size() > MAX_REPORTED_ORPHANS
                        ? ", one of " + unexplained.size() + "."
                        : "."),
                exposed,
                new Remedy.MoveAway(file.path())));
    checkArchival(context, unexplained);
  }

  private static void checkArchival(DiagnosticContext context, List<DataFile> unexplained) {
    TableStore store = context.store;
    Timeline timeline = context.timeline;
    Retention retention = store.getSettings().get(Setting.RETENTION);
    boolean unset = retention instanceof Retention.Forever;
    ArchivePlan plan =
        ArchivePlan.of(
            store, timeline, unset ? HUDI_RETENTION : retention, timeline, Set.of(), unexplained);
    int maxCommitCount = 2 * store.getSettings().archiveThreshold();
    long due = plan.instants().stream().filter(TableInstant::isCommit).count();
    String effect =
        "The active timeline has "
            + timeline.commits().size()
            + " commits, and every reader and writer lists them all.";
    if (due > maxCommitCount) {
      String problem =
          "Nothing has archived for "
              + Durations.formatDuration(context.getAge(timeline.start().orElseThrow()))
              + ", although "
              + due
              + " commits could go.";
      boolean maintainedByHudi = !context.isAdopted() || store.getConfig().isMergeOnRead();
      Remedy remedy =
          maintainedByHudi
              ? new Remedy.Manual(
                  "Check that the table's jobs have hoodie.clean.automatic and hoodie.archive.automatic on.")
              : unset
                  ? new Remedy.Repairs(
                      List.of(
                          new Remedy.RetainCommits(HUDI_RETENTION.count()), new Remedy.Maintain()),
                      false)
                  : context.createMaintainRemedy();
      context.addFinding(Finding.Kind.ARCHIVAL_BLOCKED, null, problem, effect, remedy);
    }
    plan.blocker()
        .filter(blocker ->
            !context.isReported(blocker.since())
                && timeline.commits().size() - due > maxCommitCount)
        .ifPresent(blocker ->
            context.addFinding(
                Finding.Kind.ARCHIVAL_BLOCKED,
                blocker.since(),
                "Archival stops because " + blocker.reason() + ".",
                context.describeArchivalDelay(blocker.since()),
                createRemedy(context, blocker.since())));
  }

  private static Remedy createRemedy(DiagnosticContext context, InstantTime blocker) {
    Optional<TableInstant> pending = context.timeline.find(blocker).filter(TableInstant::isPending);
    if (context.timeline.savepoints().contains(blocker)) {
      return new Remedy.Manual(
          "Once it is not needed, delete the savepoint "
              + blocker
              + " with Hudi's delete_savepoint.");
    } else if (pending.filter(context.store::isPlan).isPresent()) {
      return context.createRemedy(new Remedy.Abort(blocker), false);
    }
    return pending.isPresent()
        ? new Remedy.Manual("Wait for " + blocker + " to end, or stop its process.")
        : context.createMaintainRemedy();
  }

  static void checkPartitions(DiagnosticContext context) {
    if (context.store.getConfig().isMergeOnRead()) {
      return;
    }
    Map<String, List<InstantTime>> aborts = new TreeMap<>();
    for (TableInstant instant : context.timeline.instants()) {
      if (instant.isCommit()) {
        List<FileGroupId> groups =
            context.store.getInstantReader().readCommit(instant).getReplacedGroups();
        groups.forEach(group -> aborts.remove(group.partition()));
      } else if (instant.state() == State.ABORTED) {
        context.store.getInstantReader().readPlan(instant).stream()
            .flatMap(plan -> plan.getFileGroups().stream())
            .map(FileGroupId::partition)
            .distinct()
            .forEach(partition ->
                aborts.computeIfAbsent(partition, key -> new ArrayList<>()).add(instant.time()));
      }
    }
    aborts.values().removeIf(plans -> plans.size() < STARVATION_ABORT_COUNT);
    aborts.forEach((partition, plans) ->
        context.addFinding(
            Finding.Kind.STARVED_PARTITION,
            plans.get(plans.size() - 1),
            "The last "
                + plans.size()
                + " plans for "
                + describePartition(partition)
                + " were all aborted.",
            "Its files are not being clustered, and the work is thrown away. The remedy makes writers to it fail while it runs.",
            createClusterRemedy(context, partition, false)));
    for (Map.Entry<String, PartitionView> live : context.getLiveFiles().entrySet()) {
      long small =
          live.getValue().getBaseFiles().stream()
              .filter(file -> file.bytes() < SMALL_FILE_BYTES)
              .count();
      String partition = live.getKey();
      if (small >= MIN_SMALL_FILE_COUNT && !aborts.containsKey(partition)) {
        context.addFinding(
            Finding.Kind.SMALL_FILES,
            null,
            "There are "
                + small
                + " files under "
                + (SMALL_FILE_BYTES >> 20)
                + " MB in "
                + describePartition(partition)
                + ".",
            "Queries and upserts open every one.",
            createClusterRemedy(context, partition, true));
      }
    }
  }

  private static String describePartition(String partition) {
    return partition.isEmpty() ? "the table" : "the partition " + partition;
  }

  private static Remedy createClusterRemedy(
      DiagnosticContext context, String partition, boolean cancellable) {
    if (context.store.getSettings().get(Setting.CLUSTERING_EXECUTOR) == ClusteringExecutor.HUDI) {
      return new Remedy.Manual("Run Hudi's clustering on it while no writer is changing it.");
    }
    return context.createRemedy(new Remedy.Cluster(partition, cancellable), false);
  }
}
