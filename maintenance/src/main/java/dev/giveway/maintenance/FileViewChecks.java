package dev.giveway.maintenance;

import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.LogFile;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.view.FileAudit;
import dev.giveway.internal.view.PartitionListing;
import dev.giveway.internal.view.PartitionView;
import dev.giveway.maintenance.internal.clean.TableListing;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds where the commits, the metadata table and the directories disagree about data files. */
final class FileViewChecks {
  private static final int MAX_NAMED_FILES = 20;

  private static final String REBUILD =
      "rebuild the metadata table: write once with hoodie.metadata.enable=false, then once with it on";

  private static final Remedy CLEAN =
      new Remedy.Manual(
          "The next clean that passes its file slice removes it. With a retention set, `giveway maintain` runs one.");

  private FileViewChecks() {}

  static void checkUnrecordedFiles(DiagnosticContext context) {
    TableListing listing = context.listing;
    FileAudit audit = context.getView().auditListings(listing.directories());
    List<DataFile> files =
        listing.directories().stream()
            .filter(PartitionListing::isReachable)
            .flatMap(PartitionListing::streamFiles)
            .filter(file ->
                audit.unrecorded().contains(file) || audit.onlyInMetadataTable().contains(file))
            .toList();
    for (DataFile file : files.subList(0, Math.min(files.size(), MAX_NAMED_FILES))) {
      boolean listed = listing.isInMetadataTable(file);
      context.addFinding(
          Finding.Kind.UNRECORDED_FILE,
          file.time(),
          "No commit records the file "
              + file.path()
              + (files.size() > MAX_NAMED_FILES ? ", one of " + files.size() + "." : "."),
          listed
              ? "The metadata table lists it, so any query can fail or return duplicate rows."
              : "Giveway ignores it. Hudi reads it when it lists directories, and can then fail or return wrong rows.",
          listed
              ? new Remedy.Manual("Move " + file.path() + " out of the table, and " + REBUILD + ".")
              : new Remedy.MoveAway(file.path()));
    }
  }

  static void checkNestedPartitions(DiagnosticContext context) {
    List<PartitionListing> nested =
        context.listing.directories().stream().filter(PartitionListing::nested).toList();
    List<String> partitions =
        context.getView().resolveListings(nested).entrySet().stream()
            .filter(partition -> partition.getValue().hasLiveFiles())
            .map(Map.Entry::getKey)
            .toList();
    if (!partitions.isEmpty()) {
      context.addFinding(
          Finding.Kind.NESTED_PARTITION,
          null,
          "The partition "
              + partitions.get(0)
              + describeOthers(partitions)
              + " is inside another partition.",
          "Hudi omits its rows when it lists directories, and so does a rebuilt metadata table.",
          new Remedy.Manual(
              "Write its rows again under a partition value with as many slashes as the others, then drop it."));
    }
  }

  /** Finds files that are live again, because their replacecommit was archived before a clean. */
  static void checkReplacedFiles(DiagnosticContext context) {
    Map<FileGroupId, BaseFile> live =
        context.getLiveFiles().values().stream()
            .flatMap(partition -> partition.getBaseFiles().stream())
            .collect(Collectors.toMap(BaseFile::group, file -> file));
    Optional<InstantTime> oldest =
        live.values().stream().map(BaseFile::time).min(Comparator.naturalOrder());
    if (oldest.isEmpty() || !context.store.getLayout().hasReadableHistory()) {
      return;
    }
    List<ArchivedInstant> replaceCommits;
    try {
      replaceCommits =
          new ArchivedTimeline(context.store)
              .readInstantsSince(oldest.get(), Set.of(Action.REPLACE_COMMIT));
    } catch (DamagedFileException | MissingFileException reportedAsCorrupt) {
      return;
    }
    List<BaseFile> files = new ArrayList<>();
    for (ArchivedInstant commit : replaceCommits) {
      if (context.listing.before().isCommitted(commit.time())) {
        commit.decodeCommit().stream()
            .flatMap(content -> content.getReplacedGroups().stream())
            .flatMap(group -> Stream.ofNullable(live.get(group)))
            .filter(file -> file.time().isBefore(commit.time()))
            .forEach(files::add);
      }
    }
    reportFiles(
        context,
        Finding.Kind.REPLACED_FILE_LIVE,
        files,
        "is live again: its replacecommit was archived before it was cleaned.",
        "Queries return rows that were overwritten, or duplicate those that were clustered.",
        new Remedy.Manual(
            "Write its partition again, with the right rows, using `giveway ingest --op overwrite`."));
  }

  static void checkLeftoverLogs(DiagnosticContext context) {
    if (context.store.getConfig().isMergeOnRead()) {
      return;
    }
    Set<LogFile> unmerged =
        context.getLiveFiles().values().stream()
            .flatMap(partition -> partition.getLogFiles().stream())
            .collect(Collectors.toSet());
    context.listing.directories().stream()
        .filter(PartitionListing::partition)
        .flatMap(directory -> directory.logFiles().stream())
        .filter(log -> !log.isChangeData() && context.timeline.isCommitted(log.time()))
        .collect(Collectors.partitioningBy(unmerged::contains))
        .forEach((live, logs) ->
            reportFiles(
                context,
                Finding.Kind.LEFTOVER_LOG_FILE,
                logs,
                "is a log file, and the table is copy-on-write.",
                live
                    ? "It was never compacted, so queries omit its updates."
                    : "If it outlives its base file, it duplicates rows once the table is merge-on-read again.",
                live
                    ? new Remedy.Manual(
                        "Change the table back to merge-on-read and compact it with Hudi, before its file group is written again.")
                    : CLEAN));
  }

  static void checkMetadataTable(DiagnosticContext context) {
    context.metadataFailure.ifPresent(failure ->
        context.addFinding(
            Finding.Kind.DAMAGED_FILE,
            null,
            String.valueOf(failure.getMessage()),
            "Hudi's readers and writers can fail, and cleaning and archival have stopped.",
            new Remedy.Manual("To replace it, " + REBUILD + ".")));
    TableListing listing = context.listing;
    // A clean or rollback changes storage and the metadata table at different moments.
    if (listing.metadataListing().isEmpty()
        || context.store.hasCleanedSince(listing.before())
        || !listing.before().commits().stream()
            .allMatch(commit -> listing.after().isCommitted(commit.time()))) {
      return;
    }
    Map<String, PartitionView> live = context.getLiveFiles();
    List<DataFile> unlisted = new ArrayList<>();
    for (PartitionView partition : live.values()) {
      partition.getBaseFiles().stream()
          .filter(file -> listing.before().isCommitted(file.time()))
          .filter(listing::isOmittedByMetadataTable)
          .forEach(unlisted::add);
    }
    reportFiles(
        context,
        Finding.Kind.UNLISTED_FILE,
        unlisted,
        "is live, but the metadata table does not list it.",
        "Queries that use the metadata table omit its rows or return older ones, and an upsert can lose them.",
        new Remedy.Manual("Stop the writers, and " + REBUILD + "."));
    reportFiles(
        context,
        Finding.Kind.STALE_METADATA_ENTRY,
        listing.missingFiles().stream()
            .filter(
                file -> listing.after().find(file.time()).filter(it -> it.isPending()).isEmpty())
            .filter(file -> !context.isLiveInMetadataTable(file))
            .toList(),
        "does not exist, but the metadata table lists it.",
        "Time travel to it fails. So does every query, if archival passes it before a clean.",
        CLEAN);
  }

  /** Makes one finding for all {@code files}, if there are any. */
  private static void reportFiles(
      DiagnosticContext context,
      Finding.Kind kind,
      List<? extends DataFile> files,
      String predicate,
      String effect,
      Remedy remedy) {
    if (!files.isEmpty()) {
      DataFile first = files.get(0);
      context.addFinding(
          kind,
          first.time(),
          "The file " + first.path() + describeOthers(files) + " " + predicate,
          effect,
          remedy);
    }
  }

  private static String describeOthers(List<?> all) {
    return all.size() == 1 ? "" : ", like " + (all.size() - 1) + " more,";
  }
}
