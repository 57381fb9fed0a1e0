package dev.giveway.maintenance;

import dev.giveway.GivewayException;
import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFile;
import dev.giveway.files.LogFile;
import dev.giveway.format.Settings;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.CancellationToken;
import dev.giveway.internal.util.Durations;
import dev.giveway.internal.view.FileSystemView;
import dev.giveway.internal.view.PartitionView;
import dev.giveway.maintenance.internal.clean.TableListing;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The state of one run of {@link Doctor}: the table's listing, and the findings so far. */
final class DiagnosticContext {
  /** On a table that is not adopted, a live job may have no heartbeat. */
  static final Duration TIMEOUT = Duration.ofHours(1);

  final Table table;
  final TableStore store;
  final TableListing listing;
  final Timeline timeline;
  final List<Finding> findings = new ArrayList<>();

  /** Why the metadata table could not be listed. */
  Optional<GivewayException> metadataFailure = Optional.empty();

  private @Nullable FileSystemView view;
  private @Nullable Map<String, PartitionView> liveFiles;

  DiagnosticContext(Table table, Progress progress) {
    this.table = table;
    this.store = table.store();
    this.listing =
        TableListing.listTable(
            store,
            store::loadTimeline,
            () -> listMetadataTable(table.store()),
            progress,
            CancellationToken.NONE);
    this.timeline = listing.after();
  }

  private Optional<Map<StoragePath, Long>> listMetadataTable(TableStore source) {
    try {
      return source.getMetadataTable().listAllFiles();
    } catch (GivewayException e) {
      metadataFailure = Optional.of(e);
      return Optional.empty();
    }
  }

  /** The view of the timeline that was loaded before the listing, so all its files were listed. */
  FileSystemView getView() {
    if (view == null) {
      view = new FileSystemView(store, listing.before());
    }
    return view;
  }

  /** The live files of {@link #getView}, by partition. */
  Map<String, PartitionView> getLiveFiles() {
    if (liveFiles == null) {
      liveFiles = getView().resolveListings(listing.directories());
    }
    return liveFiles;
  }

  /** Whether {@code file}, which the metadata table lists, is one that its readers would open. */
  boolean isLiveInMetadataTable(DataFile file) {
    PartitionView partition = getLiveFiles().get(file.group().partition());
    Optional<BaseFile> live =
        Optional.ofNullable(partition).flatMap(files -> files.findBaseFile(file.group()));
    return listing.before().isCommitted(file.time())
        && !getView().isReplaced(file.group())
        && live.filter(newer -> newer.time().isAfter(file.time())).isEmpty()
        && (file instanceof BaseFile
            || (store.getConfig().isMergeOnRead() && !((LogFile) file).isChangeData()));
  }

  void addFinding(
      Finding.Kind kind,
      @Nullable InstantTime instant,
      String problem,
      String effect,
      Remedy remedy) {
    findings.add(new Finding(kind, Optional.ofNullable(instant), problem, effect, remedy));
  }

  boolean isReported(InstantTime instant) {
    return findings.stream().anyMatch(finding -> finding.instant().equals(Optional.of(instant)));
  }

  boolean isAdopted() {
    return store.getSettings().origin() != Settings.Origin.NONE;
  }

  Duration getAge(InstantTime time) {
    return time.moment(store.getZone()).map(this::getAge).orElse(Duration.ZERO);
  }

  Duration getAge(Instant moment) {
    return Duration.between(moment, store.getEnvironment().now());
  }

  Remedy createMaintainRemedy() {
    return createRemedy(new Remedy.Maintain(), true);
  }

  /**
   * Wraps {@code repair}. A table that is not adopted is adopted first and released afterwards, so
   * that its jobs need no Giveway jar.
   */
  Remedy createRemedy(Remedy.Repair repair, boolean safe) {
    if (!store.getLayout().isWritable()) {
      return new Remedy.Manual(
          "Giveway only reads table version 6. Upgrade the table with one write by Hudi 1.x, then run doctor again.");
    }
    return isAdopted()
        ? new Remedy.Repairs(List.of(repair), safe)
        : new Remedy.Repairs(List.of(new Remedy.Adopt(true), repair, new Remedy.Release()), false);
  }

  /** Describes how long the pending instant {@code time} has blocked cleaning and archival. */
  String describeArchivalDelay(InstantTime time) {
    long later = timeline.commits().stream().filter(commit -> commit.time().isAfter(time)).count();
    return "Cleaning and archival cannot pass it: it has held them back for "
        + Durations.formatDuration(getAge(time))
        + (later == 0
            ? "."
            : ", and " + later + (later == 1 ? " commit waits" : " commits wait") + " behind it.");
  }
}
