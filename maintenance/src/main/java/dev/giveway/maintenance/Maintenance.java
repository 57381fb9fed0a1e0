package dev.giveway.maintenance;

import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.LogFile;
import dev.giveway.format.Retention;
import dev.giveway.format.Setting;
import dev.giveway.internal.Internal;
import dev.giveway.internal.checkpoint.WriterCheckpoints;
import dev.giveway.internal.metadata.PathSet;
import dev.giveway.internal.rollback.AbortHistory;
import dev.giveway.internal.rollback.TemporaryFileCleaner;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.internal.util.CancellationToken;
import dev.giveway.internal.util.Durations;
import dev.giveway.internal.util.Retries;
import dev.giveway.internal.view.FileAudit;
import dev.giveway.maintenance.internal.archive.ArchivePlan;
import dev.giveway.maintenance.internal.archive.Archiver;
import dev.giveway.maintenance.internal.clean.AbandonedUploads;
import dev.giveway.maintenance.internal.clean.AuditedListing;
import dev.giveway.maintenance.internal.clean.CleanPlanner;
import dev.giveway.maintenance.internal.clean.Cleaner;
import dev.giveway.maintenance.internal.clean.OrphanFiles;
import dev.giveway.maintenance.internal.clean.TableListing;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Recovery;
import dev.giveway.table.Table;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One pass over a table: finish aborts, roll back dead writers, retire, delete orphan files, clean,
 * archive and trim the journal. It is safe to run concurrently with writers, clustering and other
 * passes, and can be killed at any point.
 */
public final class Maintenance {
  private final Table table;
  private final TableStore store;
  private final Progress progress;
  private final Optional<Duration> minAge;
  private final CancellationToken cancellation;

  private Maintenance(
      Table table, Progress progress, Optional<Duration> minAge, CancellationToken cancellation) {
    this.table = table;
    this.store = table.store();
    this.progress = progress;
    this.minAge = minAge;
    this.cancellation = cancellation;
  }

  public static Maintenance on(Table table) {
    return new Maintenance(table, Progress.NONE, Optional.empty(), CancellationToken.NONE);
  }

  public Maintenance progress(Progress listener) {
    return new Maintenance(table, listener, minAge, cancellation);
  }

  /** Polls {@code token} between batches. The next pass resumes what a cancelled one left. */
  @Internal
  public Maintenance withCancellation(CancellationToken token) {
    return new Maintenance(table, progress, minAge, cancellation.or(token));
  }

  /**
   * Keeps every file version that was live within {@code age}, whatever the retention. The default
   * is the table's {@code housekeeping.min-age}.
   */
  public Maintenance sparing(Duration age) {
    return new Maintenance(table, progress, Optional.of(age), cancellation);
  }

  public Report run() {
    Report report = store.getEmergencySpace().runReleasingIfFull(this::runPass);
    store.getEmergencySpace().allocateSpace();
    return report;
  }

  private Report runPass() {
    store.refresh();
    store.requireChangeable();
    store.getJournal().replayPendingEntry();
    requireIntactCommits();
    List<Recovery.Step> recovered = new ArrayList<>(Recovery.on(table).runSteps(step -> true));
    for (Recovery.Step step : listUnfinishedCleans()) {
      new Cleaner(store).resumeClean(step.instant(), table::snapshot);
      recovered.add(step);
    }
    TemporaryFileCleaner.deleteObsolete(store);
    WriterCheckpoints.repeatDisplaced(store);
    AbandonedUploads.abortAll(store);
    if (store.getConfig().hasMetadataTable()) {
      store
          .getMetadataTable()
          .rollBackOrphanedCommits(OrphanFiles.listNeverCommitted(store, table.timeline()));
    }
    return cleanAndArchive(recovered, true);
  }

  /**
   * Lists what {@link #run} would do now, and writes nothing. A real pass can clean and archive
   * more, once its recovery has ended the pending instants.
   */
  public Report dryRun() {
    store.refresh();
    store.requireChangeable();
    requireIntactCommits();
    return cleanAndArchive(
        Stream.concat(Recovery.on(table).findDueSteps().stream(), listUnfinishedCleans().stream())
            .toList(),
        false);
  }

  private void requireIntactCommits() {
    store.getInstantReader().requireIntactCommits(table.timeline());
  }

  private List<Recovery.Step> listUnfinishedCleans() {
    return store.getConfig().isMergeOnRead()
        ? List.of()
        : Cleaner.listPendingCleans(table.timeline()).stream()
            .map(clean -> new Recovery.Step(Recovery.Kind.FINISH_CLEAN, clean))
            .toList();
  }

  private Report cleanAndArchive(List<Recovery.Step> recovered, boolean apply) {
    // A concurrent pass can archive what this one is reading.
    return Retries.retryIfStale(
        () -> table.timeline().start(),
        start -> {
          List<String> notes = new ArrayList<>();
          Retention retention = resolveRetention(notes);
          Supplier<Timeline> timelines =
              apply
                  ? () ->
                      store
                          .getTransactionManager()
                          .runTransaction("a survey", Transaction::getTimeline)
                  : store::loadTimeline;
          AuditedListing scan =
              retention instanceof Retention.Forever
                  ? AuditedListing.scanUncommittedFiles(store, timelines, progress, cancellation)
                  : AuditedListing.scanAllFiles(store, timelines, progress, cancellation);
          return cleanAndArchive(scan, retention, recovered, notes, apply);
        });
  }

  private Report cleanAndArchive(
      AuditedListing scan,
      Retention retention,
      List<Recovery.Step> recovered,
      List<String> notes,
      boolean apply) {
    TableListing listing = scan.listing();
    FileAudit audit = scan.audit();
    OrphanFiles orphans = OrphanFiles.find(store, listing);
    if (apply) {
      List<StoragePath> orphanPaths = orphans.rolledBack().stream().map(DataFile::path).toList();
      store.getStorage().deleteAll(orphanPaths);
      store.getStorage().sync(orphanPaths);
    }
    Duration age = minAge.orElseGet(() -> store.getSettings().get(Setting.HOUSEKEEPING_MIN_AGE));
    CleanPlanner planner = new CleanPlanner(store, listing, orphans, audit.unrecorded());
    Optional<Cleaner.Plan> due = planner.createPlan(retention, age);
    int retainedCount =
        age.isZero()
            ? 0
            : countFiles(planner.createPlan(retention, Duration.ZERO)) - countFiles(due);
    if (retainedCount > 0) {
      notes.add(
          "Old files kept for running queries, since they were live within housekeeping.min-age (%s): %s."
              .formatted(Durations.formatDuration(age), retainedCount));
    }
    List<DataFile> cleaned =
        due.map(plan ->
                apply ? new Cleaner(store).executePlan(plan, progress, cancellation) : plan.files())
            .orElse(List.of());
    if (apply) {
      store
          .getInstantReader()
          .getRecordedFileCache()
          .replaceAll(audit.recorded().minus(toPathSet(cleaned)));
      store.getMetadataTable().compactTable();
    }
    List<TableInstant> archived =
        archiveAborts(
            archiveInstants(listing, orphans, cleaned, retention, notes, apply), listing, apply);
    long trimmed =
        apply ? store.getJournal().trimEntries() : store.getJournal().countTrimmableEntries();
    return new Report(
        List.copyOf(recovered),
        filterByType(orphans.rolledBack().stream(), BaseFile.class),
        filterByType(cleaned.stream(), BaseFile.class),
        filterByType(Stream.concat(orphans.rolledBack().stream(), cleaned.stream()), LogFile.class),
        archived,
        trimmed,
        notes);
  }

  private List<TableInstant> archiveInstants(
      TableListing listing,
      OrphanFiles orphans,
      List<DataFile> cleaned,
      Retention retention,
      List<String> notes,
      boolean apply) {
    Set<DataFile> deleted = new HashSet<>(cleaned);
    List<DataFile> uncommitted = new ArrayList<>(orphans.unexplained());
    orphans.danglingEntries().stream()
        .filter(file -> !deleted.contains(file))
        .forEach(uncommitted::add);
    deleted.addAll(orphans.rolledBack());
    Set<FileGroupId> groups =
        listing
            .streamAllFiles()
            .filter(file -> !deleted.contains(file))
            .map(DataFile::group)
            .collect(Collectors.toSet());
    Function<Timeline, ArchivePlan> planner =
        timeline ->
            ArchivePlan.of(store, timeline, retention, listing.before(), groups, uncommitted);
    ArchivePlan plan = planner.apply(listing.after());
    if (apply && plan.isBlockedByCheckpoint()) {
      WriterCheckpoints.advanceArchivalBarrier(store);
      plan = planner.apply(store.loadTimeline());
    }
    plan.blocker()
        .ifPresent(blocker -> notes.add("Archival stops because " + blocker.reason() + "."));
    return apply && !plan.instants().isEmpty()
        ? new Archiver(store).archiveInstants(plan.instants(), planner, progress, cancellation)
        : plan.instants();
  }

  /** Adds the aborted instants that leave the timeline although no commit does. */
  private List<TableInstant> archiveAborts(
      List<TableInstant> archived, TableListing listing, boolean apply) {
    AbortHistory history = table.context().abortHistory();
    List<TableInstant> aborts =
        apply ? history.archiveAborts() : history.findArchivable(listing.after());
    if (apply) {
      history.trimHistory();
    }
    return Stream.concat(archived.stream(), aborts.stream())
        .distinct()
        .sorted(Comparator.comparing(TableInstant::time))
        .toList();
  }

  private static PathSet toPathSet(List<DataFile> files) {
    return PathSet.of(files.stream().map(DataFile::path));
  }

  private static <T extends DataFile> List<T> filterByType(Stream<DataFile> files, Class<T> type) {
    return files.filter(type::isInstance).map(type::cast).distinct().toList();
  }

  private static int countFiles(Optional<Cleaner.Plan> plan) {
    return plan.map(found -> found.files().size()).orElse(0);
  }

  private Retention resolveRetention(List<String> notes) {
    if (store.getConfig().isMergeOnRead()) {
      notes.add("The table is merge-on-read, so cleaning and archival stay with Hudi.");
      return new Retention.Forever();
    }
    Retention retention = store.getSettings().get(Setting.RETENTION);
    if (retention instanceof Retention.Forever) {
      notes.add(
          "Nothing is cleaned or archived until a retention is set, such as retention=10commits or retention=7d.");
    }
    return retention;
  }
}
