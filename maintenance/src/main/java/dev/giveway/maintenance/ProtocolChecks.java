package dev.giveway.maintenance;

import dev.giveway.format.Setting;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.internal.timeline.MetadataTable;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.timeline.TimeZoneAudit;
import dev.giveway.internal.util.Durations;
import dev.giveway.lock.LockChoice;
import dev.giveway.lock.StorageLeaseLock;
import dev.giveway.maintenance.internal.clean.RetentionBoundary;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** Finds processes that do not follow the protocol, and wrong clocks. */
final class ProtocolChecks {
  /** A time in an unknown zone can be this far ahead of any other zone's. */
  private static final Duration ACROSS_ZONES = Duration.ofHours(26);

  private static final List<StoragePath> HUDI_LOCKS =
      List.of(TablePaths.META.resolve("lock"), TablePaths.META.resolve(".aux/lock"));

  private ProtocolChecks() {}

  /** Instants that are too far in the future, and then those that were dated in another zone. */
  static void checkFutureTimes(DiagnosticContext context) {
    reportFutureTime(context);
    if (context.isAdopted() || context.store.getConfig().keepsUtcTimes()) {
      reportMisdated(
          context,
          context.store.getLayout().getTimelineDirectory(),
          "Its rows can be hidden by older versions, and archival can remove it too early.",
          "Give the job that made it Giveway's bundle and the table's zone. Compare the rows that it wrote with their source, and write any that differ again.");
      if (context.store.getConfig().hasMetadataTable()) {
        reportMisdated(
            context,
            MetadataTable.TIMELINE,
            "Readers that use the metadata table can miss committed rows, and an upsert can erase them.",
            "Stop the table's jobs. In Spark SQL, CALL delete_metadata_table for this table; Hudi's next write builds it again. Then check the rows of the writes since that instant.");
      }
    }
  }

  private static void reportMisdated(
      DiagnosticContext context, StoragePath directory, String effect, String steps) {
    ZoneId zone = context.store.getZone();
    List<TimeZoneAudit.DatedFile> misdated =
        TimeZoneAudit.findMisdated(context.store.getStorage(), directory, zone);
    if (!misdated.isEmpty()) {
      TimeZoneAudit.DatedFile first = misdated.get(0);
      context.addFinding(
          Finding.Kind.TIME_ZONE_MISMATCH,
          first.file().time(),
          first.file().path()
              + " is dated "
              + TimeZoneAudit.describeOffset(first.offset().orElseThrow())
              + " the table's zone, "
              + zone
              + (misdated.size() == 1
                  ? "."
                  : ", and " + (misdated.size() - 1) + " later instants are misdated too."),
          effect,
          new Remedy.Manual(steps));
    }
  }

  private static void reportFutureTime(DiagnosticContext context) {
    boolean zoneIsKnown = context.isAdopted() || context.store.getConfig().keepsUtcTimes();
    Duration allowed = zoneIsKnown ? InstantTime.MAX_LEAD : ACROSS_ZONES;
    context.timeline.commits().stream()
        .filter(instant ->
            context
                    .getAge(RetentionBoundary.getCompletionTime(instant))
                    .negated()
                    .compareTo(allowed)
                > 0)
        .reduce((earlier, later) -> later)
        .ifPresent(instant ->
            context.addFinding(
                Finding.Kind.FUTURE_TIME,
                instant.time(),
                "The "
                    + instant
                    + " is dated "
                    + Durations.formatDuration(
                        context.getAge(RetentionBoundary.getCompletionTime(instant)).negated())
                    + " ahead of this clock, read in "
                    + context.store.getZone()
                    + ".",
                "Giveway refuses to change the table, and a Hudi write to the same file groups would never be seen.",
                new Remedy.Manual(
                    "Correct this machine's clock or the table's timeline.zone. If the writer's clock was wrong, roll the commit back with `giveway abort` and write its rows again, or stop the writers until that time.")));
  }

  static void checkUncoordinatedWriters(DiagnosticContext context) {
    if (!context.isAdopted()) {
      return;
    }
    TableStore store = context.store;
    if (!HudiWriterProperties.hasEntries(store.getConfig(), store.getSettings())) {
      context.addFinding(
          Finding.Kind.OUTSIDE_PROTOCOL,
          null,
          "Giveway's entries in " + TablePaths.PROPERTIES + " have been changed or removed.",
          "Stock writers take no part in the protocol, and can lose updates.",
          context.createRemedy(new Remedy.Adopt(false), true));
    }
    InstantTime since = store.getSettings().originTime();
    List<TableInstant> outside =
        // The adapter has no chance to mark a table's first commit.
        context.timeline.commits().stream()
            .skip(1)
            .filter(commit ->
                RetentionBoundary.getCompletionTime(commit).isAfter(since)
                    && !usedProtocol(store, commit))
            .toList();
    if (!outside.isEmpty()) {
      TableInstant last = outside.get(outside.size() - 1);
      context.addFinding(
          Finding.Kind.OUTSIDE_PROTOCOL,
          last.time(),
          "The "
              + last
              + (outside.size() == 1
                  ? " was"
                  : " and " + (outside.size() - 1) + " earlier commits were")
              + " made by a job that bypassed Giveway's lock and conflict check.",
          "Such a job can lose its own updates or another writer's.",
          new Remedy.Manual(
              "Give that job Giveway's bundle, and the properties that `giveway config --hudi-properties` prints."));
    }
  }

  /**
   * Hudi runs no conflict check for a compaction, and a Hudi plan that was not cancellable has no
   * mark.
   */
  private static boolean usedProtocol(TableStore store, TableInstant instant) {
    CommitMetadata commit = store.getInstantReader().readCommit(instant);
    return commit.extra().containsKey(CommitMetadata.OWNER)
        || commit.operation().endsWith("COMPACT")
        || store.getSettings().wasAdoptedWith(instant.time())
        || store
            .getInstantReader()
            .readPlan(instant)
            .filter(plan -> plan.resizesBuckets() || plan.extra().containsKey(CommitMetadata.OWNER))
            .isPresent();
  }

  static void checkLocks(DiagnosticContext context) {
    Storage storage = context.store.getStorage();
    Duration expired = context.store.getSettings().get(Setting.LOCK_LEASE).multipliedBy(2);
    for (FileStatus file : storage.list(TablePaths.LOCK)) {
      Duration age = context.getAge(file.modified());
      Optional<String> holder = StorageLeaseLock.holderOf(file.path());
      if (holder.isPresent()
          && age.compareTo(expired) > 0
          && context.store.getSettings().get(Setting.LOCK_PROVIDER).equals(LockChoice.STORAGE)
          && context.isAdopted()) {
        context.addFinding(
            Finding.Kind.STALE_LOCK,
            null,
            "The lock was left by " + holder.get() + ", " + Durations.formatDuration(age) + " ago.",
            "That process died in a transaction, which the next one finishes.",
            context.createMaintainRemedy());
      }
    }
    HUDI_LOCKS.stream()
        .flatMap(path -> storage.stat(path).stream())
        .filter(file ->
            !file.folder()
                && context.getAge(file.modified()).compareTo(DiagnosticContext.TIMEOUT) > 0)
        .forEach(file ->
            context.addFinding(
                Finding.Kind.STALE_LOCK,
                null,
                "Hudi's lock file "
                    + file.path()
                    + " is "
                    + Durations.formatDuration(context.getAge(file.modified()))
                    + " old.",
                "Jobs that use Hudi's file lock time out, since it never expires by default.",
                new Remedy.MoveAway(file.path())));
  }
}
