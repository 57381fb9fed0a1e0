package dev.giveway.maintenance;

import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.InstantMetadataReader;
import dev.giveway.internal.util.Fields;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.TableInstant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds metadata and data files that are empty, corrupt or missing. */
final class CorruptionChecks {
  private CorruptionChecks() {}

  static void checkTimelineFiles(DiagnosticContext context) {
    InstantMetadataReader contents = context.store.getInstantReader();
    for (TableInstant instant : context.timeline.instants()) {
      try {
        if (instant.isCommit()) {
          contents.readCommit(instant);
        } else if (instant.action().writesData()) {
          if (!context.store.isPlan(instant)) {
            contents.readDeclaration(instant);
          }
          contents.readPlan(instant);
          contents.readAbortRecord(instant);
        } else if (instant.action().equals(Action.ROLLBACK)) {
          contents.readRollbackPlan(instant);
        } else if (instant.action().equals(Action.CLEAN)) {
          contents.readCleanPlan(instant);
        }
        if (!instant.isPending() && !instant.action().writesData()) {
          StoragePath path = instant.latestFile().path();
          context
              .store
              .getStorage()
              .read(path)
              .ifPresent(content -> DamagedMetadataException.decode(path, content, Fields::ofAvro));
        }
      } catch (DamagedMetadataException e) {
        reportCorruption(
            context,
            instant,
            e,
            instant.isCommit()
                ? "Readers can fail or double rows, and clustering, cleaning and archival have stopped."
                : "Writers and maintenance can fail on it.");
      }
    }
  }

  static void checkArchivedTimeline(DiagnosticContext context) {
    try {
      if (context.store.getLayout().hasReadableHistory()) {
        new ArchivedTimeline(context.store).readInstants();
      }
    } catch (DamagedFileException | MissingFileException e) {
      context.addFinding(
          Finding.Kind.DAMAGED_FILE,
          null,
          "The archived timeline cannot be read. " + e.getMessage(),
          "Archival can fail. The rows are not affected.",
          createRestoreRemedy(context.store.getLayout().getHistoryDirectory()));
    }
  }

  static void reportCorruption(
      DiagnosticContext context,
      @Nullable TableInstant instant,
      DamagedMetadataException corruption,
      String effect) {
    String problem = "The file " + corruption.path() + " is " + corruption.problem() + ".";
    if (context.findings.stream().noneMatch(finding -> finding.problem().equals(problem))) {
      boolean abortable =
          instant != null && instant.isPending() && instant.action().equals(Action.CLUSTERING);
      context.addFinding(
          Finding.Kind.DAMAGED_FILE,
          instant == null ? null : instant.time(),
          problem,
          effect,
          instant != null && abortable
              ? context.createRemedy(new Remedy.Abort(instant.time()), false)
              : createRestoreRemedy(corruption.path()));
    }
  }

  /** The active commits and the metadata table say which files should exist. */
  static void checkLiveFiles(DiagnosticContext context) {
    Map<StoragePath, Long> sizes =
        context
            .listing
            .streamBaseFiles()
            .collect(Collectors.toMap(BaseFile::path, BaseFile::bytes));
    Map<FileGroupId, DataFile> newest = new TreeMap<>();
    Set<FileGroupId> replaced = new HashSet<>();
    for (TableInstant instant : context.timeline.commits()) {
      CommitMetadata commit = context.store.getInstantReader().readCommit(instant);
      replaced.addAll(commit.getReplacedGroups());
      commit.stats().stream()
          .flatMap(stat -> stat.findBaseFile().stream())
          .forEach(written -> newest.put(written.file().group(), written.file()));
    }
    newest.keySet().removeAll(replaced);
    Set<DataFile> expected = new TreeSet<>(Comparator.comparing(DataFile::path));
    expected.addAll(newest.values());
    // A clean during the listing deletes files that were live at its start.
    if (!context.store.hasCleanedSince(context.listing.before())) {
      context.listing.missingFiles().stream()
          .filter(context::isLiveInMetadataTable)
          .forEach(expected::add);
    }
    for (DataFile file : expected) {
      Long bytes = sizes.get(file.path());
      // A file that was committed during the listing may have been missed, or seen in part.
      if (context.listing.before().isCommitted(file.time())
          && (bytes == null || bytes < file.bytes())) {
        context.addFinding(
            Finding.Kind.MISSING_FILE,
            file.time(),
            "The live file "
                + file.path()
                + (bytes == null
                    ? " is missing."
                    : " has " + bytes + " of its " + file.bytes() + " bytes."),
            "Queries fail, or silently miss its rows or read an older version of them.",
            new Remedy.Manual(
                "Restore "
                    + file.path()
                    + " from a backup, or write its partition again with `giveway ingest --op overwrite`."));
      }
    }
  }

  private static Remedy createRestoreRemedy(StoragePath path) {
    return new Remedy.Manual("Restore " + path + " from a backup or an earlier object version.");
  }
}
